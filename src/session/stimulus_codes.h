/* Numbers the combinations of values that a session's stimuli have in some columns. Conditions are
 * numbered in the order of their rows, and images by their values, so every rig has the same
 * numbers. */
#pragma once

#include "session/stimulus_source.h"

typedef struct StimulusCodes StimulusCodes;

/* `columns` ends with NULL. The source's set is in its study. */
StimulusCodes *stimulus_codes_new(const StimulusSource *source, const char *const *columns);
void stimulus_codes_free(StimulusCodes *codes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StimulusCodes, stimulus_codes_free)

int stimulus_codes_count(const StimulusCodes *codes);

/* From 0. */
int stimulus_codes_get(const StimulusCodes *codes, int64_t stimulus);
