/* Writes a trial's responses, and the inputs from which its frames were drawn. */
#pragma once

#include "store/trial_types.h"

/* Part of run_log_end_trial. */
void response_log_add(Study *study, const TrialMetadata *metadata, const TrialRecord *record);

/* Part of run_log_read_trial: fills in the inputs and texts of its flips. */
void response_log_read_frames(Study *study, StoredTrial *trial);
