/* The texts with which a preview labels trials and phases. The caller frees each. */
#pragma once

#include "preview/preview.h"

/* "Session main, trial detect". */
char *caption_describe_session(const PreviewSession *session);

/* The columns, the variables and the level of the trial last resolved: "side = 1, level = 0.5". */
char *caption_describe_fields(const ExampleTrial *trial);

/* Lines with the phase's duration, items, sounds, response, fixation window and marker.
 * `phase_index` is as in trial_spec_get_phase. */
char *caption_describe_phase(const ExampleTrial *trial, int phase_index);
