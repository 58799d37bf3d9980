/* The stimuli and responses of a protocol, in words, for the draft of the methods. */
#pragma once

#include "analysis/trial_list.h"

/* Appends a sentence for each item, with its settings and the values that its fields had in
 * `trials`. `degrees_per_px` is NAN unless all were shown at one known distance. */
void stimulus_description_append_items(GString *text, const TrialList *trials,
                                       double degrees_per_px);

/* Appends the duration of the phase at that index in the kind of trial that `trials` have. */
void stimulus_description_append_duration(GString *text, const TrialList *trials, int phase);

/* Appends a sentence on how observers responded. */
void stimulus_description_append_responses(GString *text, const ProtocolOutline *outline);
