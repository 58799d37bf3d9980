/* The accuracy of a gaze mapping, in degrees of visual angle. */
#pragma once

#include "base/json.h"
#include "devices/gaze/mapping.h"
#include "protocol/geometry.h"

enum { GAZE_VALIDATION_TARGETS = 5 };

typedef struct {
    GazePoint target, gaze; /* gaze is NAN if the eye was missing */
    double error_deg;
} ValidationPoint;

typedef struct {
    ValidationPoint points[GAZE_VALIDATION_TARGETS];
    int missing_count;
    double mean_error_deg, max_error_deg; /* of the other points; NAN if there are none */
    double limit_deg;                     /* of the mean */
    bool passed;
} GazeValidation;

/* Completes a validation whose points have their target and gaze. The eye is taken to be opposite
 * the screen's center. */
void gaze_validation_score(GazeValidation *validation, const DisplayGeometry *geometry,
                           double limit_deg);

/* A sentence or two. The caller frees it. */
char *gaze_validation_describe(const GazeValidation *validation);

/* gaze_calibrations.details: a new object. `validation` may be NULL. */
json_t *gaze_validation_to_json(const GazeValidation *validation, const GazeMapping *mapping);
