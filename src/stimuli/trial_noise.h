/* The noise of a trial's patterns, computed without a display as shaders/composite.frag does. */
#pragma once

#include "protocol/resolver_types.h"

/* In contrast: [height][width], top row first. */
typedef struct {
    int width, height;
    int panel_count;
    int cell_px; /* the side of one value on the screen */
    float *values;
} TrialNoise;

/* The noise of a resolved trial's stimulus phases, clipped to the display's range. Each noise item
 * of each phase is a panel; they lie side by side with a gap of one value, by phase and then from
 * left to right. Dynamic noise is averaged over its phase. Where there would be more than
 * `max_size` values on a panel's side, blocks of cells are averaged. The caller frees `values`,
 * which are NULL if there is no noise. `first_refreshes` has each phase's, from the trial's first.
 */
TrialNoise trial_noise_compute(const Resolver *resolver, uint64_t seed,
                               const int64_t *first_refreshes, int max_size);
