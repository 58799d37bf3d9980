/* Measures how much of the other eye's view reaches one eye. */
#pragma once

#include "rig/luminance_sampler.h"

/* Luminances through that eye's filter or mirror. */
typedef struct {
    double black_cd_m2; /* both views are black */
    double own_cd_m2;   /* only its own is white */
    double other_cd_m2; /* only the other's is white */
    double fraction;    /* other over own, each less black: the rig file's stereo.crosstalk */
} Crosstalk;

/* The display must have a stereo mode, with no correction of crosstalk. */
bool crosstalk_measure(LuminanceSampler *sampler, Eye eye, int repeat_count, Crosstalk *crosstalk,
                       GError **error);
