/* Writes a stored trial's sounds as WAV files. */
#pragma once

#include "store/run_log.h"

/* For each sound of a phase that was shown, writes sound-POSITION.wav at 48 kHz. */
bool replay_write_sounds(const StoredTrial *trial, const TrialSpec *spec, const char *directory,
                         bool force, GError **error);
