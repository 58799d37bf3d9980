/* The simplified readouts of Fruend (2020): Gaussian blobs fitted to a filter bank model's weights.
 * Each pattern is defined for the response "left". For the other responses, its positions and
 * orientations are rotated about the image's center. */
#pragma once

#include "arcs/arc.h"
#include "observer/samples.h"
#include "observer/simplified_readout.h"

enum {
    ARC_IMAGE_AREA = ARC_IMAGE_SIZE * ARC_IMAGE_SIZE,
    ARC_FEATURE_COUNT = FILTER_BANK_ORIENTATION_COUNT * ARC_IMAGE_AREA, /* of a filter bank */
};

typedef enum {
    PATTERN_PARALLEL,   /* edges along the chord */
    PATTERN_ORTHOGONAL, /* edges across it */
    PATTERN_OBLIQUE,    /* oblique edges at the arcs' ends */
    PATTERN_KIND_COUNT,
} PatternKind;

/* Fits each pattern by least squares, and scores each sum of patterns on `test`. As in the paper,
 * only MODEL_FEATURE_NORM is simplified; for other models the result is empty. */
SimplifiedReadout readout_patterns_fit(const Model *model, SampleInputs features, SampleSpan test);

/* Adds a pattern to `weights`, which is [ARC_LOCATION_COUNT][ARC_FEATURE_COUNT]. `values`
 * are those of its ReadoutPattern. */
void readout_patterns_add(float *weights, PatternKind kind, const double *values);
