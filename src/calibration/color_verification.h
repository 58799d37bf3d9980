/* The colors of a verification, and their errors. */
#pragma once

#include "base/json.h"
#include "color/colorimetry.h"
#include "color/spectrum.h"

enum { VERIFICATION_MAX_COLORS = 14 };

/* The allowed distance in CIE 1931 xy, as a multiple of the tolerance of luminance. */
static constexpr double CHROMATICITY_TOLERANCE_RATIO = 0.5;

/* What the instrument did not measure is NAN. */
typedef struct {
    char name[16];
    Vector3 rgb;
    Vector3 expected_xyy, xyy;
    double luminance_error;    /* a fraction of the range */
    double chromaticity_error; /* the distance in xy */
    /* From mean gray; only of the patches along its axes. */
    Vector3 expected_cone_contrast, cone_contrast;
    double cone_contrast_error; /* the length of their difference, over that of the expected */
} VerificationColor;

typedef struct {
    int count; /* 0 for a gray calibration */
    VerificationColor colors[VERIFICATION_MAX_COLORS];
} ColorVerification;

/* Mean gray and the primaries and, unless `is_quick`, their mixtures and steps along the axes of
 * cone contrast and DKL. Sets what is expected. */
void color_verification_plan(ColorVerification *verification, const Colorimetry *colorimetry,
                             bool is_quick);

/* `lights` has the reading of each planned color. */
void color_verification_compute_errors(ColorVerification *verification,
                                       const Colorimetry *colorimetry, const Light *lights);

/* Each is NAN if no color has it. */
typedef struct {
    double luminance, chromaticity, cone_contrast;
} ColorErrors;

ColorErrors color_verification_find_max_errors(const ColorVerification *verification);

/* `tolerance` is that of luminance. A color below the instrument's range fails. */
bool color_verification_passes(const ColorVerification *verification, double tolerance);

/* Adds its keys to a verification's object, unless it has no colors. */
void color_verification_to_json(const ColorVerification *verification, json_t *object);
void color_verification_from_json(ColorVerification *verification, const json_t *object);
