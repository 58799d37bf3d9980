/* The light that a display emits for linear RGB. XYZ is CIE 1931, with Y in cd/m². LMS is that of
 * the Stockman-Sharpe 2-degree fundamentals, scaled by the same 683 lm/W. */
#pragma once

#include "color/matrix3.h"

typedef enum {
    COLORIMETRY_ASSUMED,  /* sRGB primaries with a white of Y = 1: the guns were not measured */
    COLORIMETRY_XYZ,      /* LMS is estimated from XYZ */
    COLORIMETRY_SPECTRAL, /* both are integrated from spectra */
} ColorimetrySource;

/* light = black + guns * rgb */
typedef struct {
    Matrix3 guns; /* a column for each gun at its maximum, less black */
    Vector3 black;
} LightModel;

typedef struct {
    ColorimetrySource source;
    LightModel xyz, lms;
} Colorimetry;

Vector3 light_model_predict(const LightModel *model, Vector3 rgb);

/* The linear RGB that gives `light`; it may lie outside the gamut. */
Vector3 light_model_invert(const LightModel *model, Vector3 light);

Colorimetry colorimetry_create_assumed(void);
Colorimetry colorimetry_create_from_xyz(const LightModel *xyz);

/* Approximate: the cone fundamentals are no linear transform of the CIE 1931 functions. */
Vector3 lms_estimate_from_xyz(Vector3 xyz);

/* Chromaticity x and y, and then Y. */
Vector3 xyy_from_xyz(Vector3 xyz);
Vector3 xyz_from_xyy(Vector3 xyy);
