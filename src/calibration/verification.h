/* The result of measuring luminance through a calibration's gamma table. Errors are fractions of
 * the calibration's luminance range. */
#pragma once

#include "calibration/color_verification.h"

/* The default tolerances. */
static constexpr double FULL_TOLERANCE = 0.01;
static constexpr double QUICK_TOLERANCE = 0.02;

enum {
    VERIFICATION_MAX_LEVELS = 17,
    UNIFORMITY_GRID_SIZE = 3,
    UNIFORMITY_POSITION_COUNT = UNIFORMITY_GRID_SIZE * UNIFORMITY_GRID_SIZE,
};

typedef struct {
    double level; /* the requested luminance, from 0 to 1 */
    double expected_cd_m2;
    double cd_m2, error; /* NAN if below the photometer's range */
} VerificationLevel;

typedef struct {
    int64_t calibration_id;
    char *instrument;
    char *date;  /* ISO 8601; NULL unless loaded from a study */
    bool merged; /* copied from another study, so it says nothing about this rig */
    bool quick;  /* black, mean gray and white only */
    bool dither;
    int bits;
    bool passed;
    double max_error, tolerance;
    int level_count;
    VerificationLevel levels[VERIFICATION_MAX_LEVELS];
    /* One-pixel gratings minus uniform gray; not measured if `quick`. */
    double horizontal_grating_error, vertical_grating_error;
    bool has_uniformity;
    double uniformity[UNIFORMITY_POSITION_COUNT]; /* row-major, relative to the center */
    ColorVerification color;
} Verification;

void verification_free(Verification *verification);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Verification, verification_free)

/* The stored form, which is also that of --json: a new reference. */
json_t *verification_to_json(const Verification *verification);
Verification *verification_from_json(const json_t *object);
