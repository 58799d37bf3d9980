/* The spaces in which a protocol gives colors (docs/color.md), and their conversion to linear RGB.
 * The functions are pure, and allocate only to set *error. */
#pragma once

#include "base/error.h"
#include "color/colorimetry.h"

typedef enum {
    COLOR_RGB,           /* linear gun fractions; for a pattern, gun contrasts */
    COLOR_SRGB,          /* codes from 0 to 255 */
    COLOR_HSV,           /* of sRGB codes: degrees, then 0 to 1 */
    COLOR_HUE,           /* degrees on a circle in CIELAB; the other coordinates are unused */
    COLOR_LAB,           /* CIELAB, relative to the display's white */
    COLOR_LCH,           /* the same, as lightness, chroma and degrees of hue */
    COLOR_XYY,           /* CIE 1931 x and y, and cd/m² */
    COLOR_LMS,           /* cone excitations, as in color/colorimetry.h */
    COLOR_CONE_CONTRAST, /* from the background */
    COLOR_DKL,       /* luminance, L-M and S; a unit along each has a pooled cone contrast of 1 */
    COLOR_DKL_POLAR, /* the same, as degrees of elevation and of azimuth, and a radius */
    COLOR_SPACE_COUNT,
} ColorSpace;

extern const char *const COLOR_SPACE_NAMES[]; /* by value; ends with NULL */

typedef struct {
    ColorSpace space;
    Vector3 coordinates;
} ColorValue;

typedef struct {
    const Colorimetry *colorimetry;
    Rgb background;
} ColorContext;

/* The key in a protocol, such as "cone_contrast". */
const char *color_space_get_name(ColorSpace space);

/* Whether its colors are given as a difference from the background. */
bool color_space_is_relative(ColorSpace space);

/* Whether the space is defined only with a color calibration. */
bool color_space_needs_calibration(ColorSpace space);

/* The color of text, a shape or the background. Fails with ERROR_UNSUPPORTED if the space needs a
 * color calibration and there is none, and with ERROR_INVALID_INPUT outside the gamut; in the
 * second case *rgb is clipped. */
bool color_resolve_ink(const ColorValue *color, const ColorContext *context, Rgb *rgb,
                       GError **error);

/* A pattern's direction, in gun contrasts: the pattern adds background * direction * contrast. So
 * {1, 1, 1} is achromatic. The gamut depends on the contrast: see color_check_modulation. */
bool color_resolve_direction(const ColorValue *color, const ColorContext *context, Rgb *direction,
                             GError **error);

/* The largest contrast at which both peaks of a modulation lie within the gamut. */
double color_compute_max_contrast(Rgb direction, Rgb background);

/* Fails, with that largest contrast in the message, if `contrast` exceeds it. */
bool color_check_modulation(Rgb direction, Rgb background, double contrast, GError **error);

/* The sRGB transfer function, between 0 and 1. */
double srgb_decode(double code);
double srgb_encode(double linear);
