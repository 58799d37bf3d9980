/* Measures a display's light at each drive level. */
#pragma once

#include "rig/luminance_sampler.h"

typedef struct {
    int level_count, repeat_count;
    bool with_color; /* each gun and their mixtures, besides gray */
    uint64_t seed;   /* of the order */
    bool restart;    /* archives an unfinished measurement instead of resuming it */
} MeasureOptions;

/* Saves after each reading, in the study's `calibration` directory. Returns the path of the
 * finished file, which the caller frees. */
char *measure_display(LuminanceSampler *sampler, const char *study_directory,
                      const MeasureOptions *options, GError **error);
