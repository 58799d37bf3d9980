/* From a tracker's units to pixels right of and above the screen's center. */
#pragma once

#include "devices/gaze/config.h"
#include "trial/gaze.h"

enum { GAZE_AFFINE_TERMS = 3, GAZE_QUADRATIC_TERMS = 6, GAZE_MAX_TARGETS = 13 };

/* Each coordinate is a polynomial in 1, u, v, uv, u^2 and v^2, where (u, v) = (raw - origin) /
 * scale. */
typedef struct {
    GazePoint origin, scale;
    double x[GAZE_QUADRATIC_TERMS], y[GAZE_QUADRATIC_TERMS];
} GazeMapping;

GazeMapping gaze_mapping_create_nominal(GazeCoordinates coordinates, int width_px, int height_px);

/* Least squares with the first `term_count` terms, for up to GAZE_MAX_TARGETS points. False, and
 * `mapping` unchanged, if the raw points do not determine them. */
bool gaze_mapping_fit(GazeMapping *mapping, int term_count, const GazePoint *raw,
                      const GazePoint *targets, int point_count);

GazePoint gaze_mapping_apply(const GazeMapping *mapping, GazePoint raw);
