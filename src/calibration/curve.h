/* The models of luminance as a function of drive level. */
#pragma once

#include "calibration/polynomial.h"

#include <glib.h>

typedef enum {
    CURVE_POWER,
    CURVE_MONOTONE, /* isotonic regression, then PCHIP */
    /* For guns only. An L-M contrast is a small difference between two guns, so it needs their
     * slopes, which interpolation of noisy readings gets wrong by a percent or more. */
    CURVE_POLYNOMIAL,
    CURVE_MODEL_COUNT,
} CurveModel;

enum { GRAY_MODEL_COUNT = CURVE_POLYNOMIAL };

/* offset + gain * level^gamma */
typedef struct {
    double offset_cd_m2, gain_cd_m2, gamma;
} PowerLaw;

typedef struct {
    CurveModel model;
    PowerLaw power_law;    /* of CURVE_POWER */
    Polynomial polynomial; /* of CURVE_POLYNOMIAL */
    int count;
    double *levels, *cd_m2; /* [count]: the data or, for CURVE_MONOTONE, the regression */
} Curve;

/* The name in JSON and in messages. */
const char *curve_model_get_name(CurveModel model);

/* Least squares on count >= 3 points, without the one at `excluded_index` (or -1). */
Curve *curve_fit(CurveModel model, const double *levels, const double *cd_m2, int count,
                 int excluded_index);
double curve_evaluate(const Curve *curve, double level);
void curve_free(Curve *curve);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Curve, curve_free)
