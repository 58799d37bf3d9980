/* The properties of binocular components, from the Gabors fitted to their two eyes. A disparity is
 * the right eye's value minus the left's. */
#pragma once

#include "ica/criteria.h"
#include "ica/patch_fit.h"

/* Lengths are pixels, and angles radians counterclockwise from the right. */
typedef enum {
    /* For every component. Ratios are the weaker eye's value over the stronger's. */
    MEASURE_AMPLITUDE_RATIO,
    MEASURE_NORM_RATIO,
    MEASURE_BINOCULARITY, /* one of those two, by the criteria */

    /* For each eye with a usable fit, so a component has two values. */
    MEASURE_EYE_X,
    MEASURE_EYE_Y,
    MEASURE_EYE_WIDTH, /* the envelope's SDs, in cycles */
    MEASURE_EYE_HEIGHT,
    MEASURE_EYE_THETA,
    MEASURE_EYE_PHASE,
    MEASURE_EYE_FREQUENCY,
    MEASURE_EYE_BANDWIDTH,
    MEASURE_EYE_GABOR_ERROR, /* 1 - r2 in the amplitude spectrum */
    MEASURE_EYE_LOG_GABOR_ERROR,
    MEASURE_EYE_COMPARED_GABOR_ERROR, /* the errors that the criteria compare */
    MEASURE_EYE_COMPARED_LOG_GABOR_ERROR,

    /* For the components that are not excluded, unless the criteria say otherwise. */
    MEASURE_LEFT_THETA,
    MEASURE_RIGHT_THETA, /* within pi/2 of the left */
    MEASURE_THETA_DISPARITY,
    MEASURE_LEFT_FREQUENCY,
    MEASURE_RIGHT_FREQUENCY,
    MEASURE_FREQUENCY_RATIO,
    MEASURE_PHASE_DISPARITY,
    MEASURE_SHIFT_X,
    MEASURE_SHIFT_Y, /* upward */
    MEASURE_SHIFT_LENGTH,
    MEASURE_SHIFT_DIRECTION,
    MEASURE_CYCLES_X, /* shifts times the frequency */
    MEASURE_CYCLES_Y,
    MEASURE_CYCLES_ORTHOGONAL, /* to the left eye's bars, and so along its carrier */
    MEASURE_CYCLES_PARALLEL,
    MEASURE_COMBINED_CYCLES, /* the orthogonal shift minus the phase disparity over 2 pi */
    MEASURE_COMBINED_PIXELS,
    MEASURE_COUNT
} Measure;

/* Why a component is excluded from the disparities: the first of these that applies. */
typedef enum {
    EXCLUSION_NONE,
    EXCLUSION_MONOCULAR,          /* a binocularity of 0.5 or less */
    EXCLUSION_POOR_FIT,           /* in either eye */
    EXCLUSION_OUTSIDE_PATCH,      /* a center at its bound, or an SD over the patch's size */
    EXCLUSION_UNEQUAL_AMPLITUDES, /* a ratio of amplitudes of 0.5 or less */
    EXCLUSION_REASON_COUNT
} ExclusionReason;

typedef struct {
    const Criteria *criteria;
    int component_count;
    int exclusion_counts[EXCLUSION_REASON_COUNT];
    double *values[MEASURE_COUNT]; /* [component][width]; NAN where a measure does not apply */
} Measures;

/* The number of values for each component. */
static inline int measure_get_width(Measure measure)
{
    return measure >= MEASURE_EYE_X && measure < MEASURE_LEFT_THETA ? 2 : 1;
}

/* `patches` is [component][eye][size][size], and `fits` is [component][eye]. */
Measures measures_compute(const float *patches, const PatchFit *fits, int component_count, int size,
                          const Criteria *criteria);
void measures_clear(Measures *measures);
