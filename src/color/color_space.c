#include "color/color_space.h"

#include "color/observer_tables.h"

#include <math.h>

/* In gun fractions. It admits a limit that was copied from a message. */
static constexpr double GAMUT_TOLERANCE = 1e-4;

/* The circle of COLOR_HUE. It fits the gamut of sRGB and of usual CRTs. */
static constexpr double HUE_LIGHTNESS = 70;
static constexpr double HUE_CHROMA = 32;

const char *const COLOR_SPACE_NAMES[COLOR_SPACE_COUNT + 1] = {
    [COLOR_RGB] = "rgb",
    [COLOR_SRGB] = "srgb",
    [COLOR_HSV] = "hsv",
    [COLOR_HUE] = "hue",
    [COLOR_LAB] = "lab",
    [COLOR_LCH] = "lch",
    [COLOR_XYY] = "xyY",
    [COLOR_LMS] = "lms",
    [COLOR_CONE_CONTRAST] = "cone_contrast",
    [COLOR_DKL] = "dkl",
    [COLOR_DKL_POLAR] = "dkl_polar",
};

const char *color_space_get_name(ColorSpace space)
{
    return COLOR_SPACE_NAMES[space];
}

bool color_space_is_relative(ColorSpace space)
{
    return space == COLOR_CONE_CONTRAST || space == COLOR_DKL || space == COLOR_DKL_POLAR;
}

bool color_space_needs_calibration(ColorSpace space)
{
    return space == COLOR_XYY || space == COLOR_LMS || color_space_is_relative(space);
}

double srgb_decode(double code)
{
    return code <= 0.04045 ? code / 12.92 : pow((code + 0.055) / 1.055, 2.4);
}

double srgb_encode(double linear)
{
    return linear <= 0.0031308 ? linear * 12.92 : 1.055 * pow(linear, 1 / 2.4) - 0.055;
}

static Vector3 convert_srgb(Vector3 codes)
{
    for (int gun = 0; gun < GUN_COUNT; gun++)
        codes.v[gun] = srgb_decode(codes.v[gun] / 255);
    return codes;
}

static Vector3 convert_hsv(Vector3 hsv)
{
    Vector3 codes;
    for (int gun = 0; gun < GUN_COUNT; gun++) {
        double distance_deg = fabs(remainder(hsv.v[0] - 120 * gun, 360));
        codes.v[gun] = 255 * hsv.v[2] * (1 - hsv.v[1] * CLAMP(distance_deg / 60 - 1, 0, 1));
    }
    return convert_srgb(codes);
}

static Vector3 convert_lab(Vector3 lab, const LightModel *model)
{
    Vector3 xyz = light_model_predict(model, (Vector3){{1, 1, 1}});
    double f_y = (lab.v[0] + 16) / 116;
    double f[3] = {f_y + lab.v[1] / 500, f_y, f_y - lab.v[2] / 200};
    for (int i = 0; i < 3; i++)
        xyz.v[i] *= f[i] > 6.0 / 29 ? pow(f[i], 3) : 108.0 / 841 * (f[i] - 4.0 / 29);
    return light_model_invert(model, xyz);
}

static Vector3 convert_lch(Vector3 lch, const LightModel *model)
{
    double hue = lch.v[2] * M_PI / 180;
    return convert_lab((Vector3){{lch.v[0], lch.v[1] * cos(hue), lch.v[1] * sin(hue)}}, model);
}

static Vector3 get_background_lms(const ColorContext *context)
{
    return light_model_predict(&context->colorimetry->lms, vector3_from_rgb(context->background));
}

static Vector3 convert_cone_contrast(Vector3 contrasts, const ColorContext *context)
{
    Vector3 change = get_background_lms(context);
    for (int cone = 0; cone < 3; cone++)
        change.v[cone] *= contrasts.v[cone];
    return vector3_add_scaled(vector3_from_rgb(context->background), 1,
                              matrix3_solve(&context->colorimetry->lms.guns, change));
}

/* Brainard (1996), "Cone contrast and opponent modulation color spaces". */
static Vector3 convert_dkl(Vector3 dkl, const ColorContext *context)
{
    Vector3 background = get_background_lms(context);
    double angle =
        atan2(LUMINANCE_WEIGHT_L * background.v[0], LUMINANCE_WEIGHT_M * background.v[1]);
    Matrix3 axes = {{vector3_scale((Vector3){{1, 1, 1}}, 1 / sqrt(3)),
                     {{cos(angle), -sin(angle), 0}},
                     {{0, 0, 1}}}};
    return convert_cone_contrast(matrix3_apply(&axes, dkl), context);
}

static Vector3 convert_dkl_polar(Vector3 polar, const ColorContext *context)
{
    double elevation = polar.v[0] * M_PI / 180;
    double azimuth = polar.v[1] * M_PI / 180;
    Vector3 unit = {{sin(elevation), cos(elevation) * cos(azimuth), cos(elevation) * sin(azimuth)}};
    return convert_dkl(vector3_scale(unit, polar.v[2]), context);
}

/* The result may lie outside the gamut. */
static Vector3 convert_to_rgb(const ColorValue *color, const ColorContext *context)
{
    const Colorimetry *colorimetry = context->colorimetry;
    Vector3 coordinates = color->coordinates;
    switch (color->space) {
    case COLOR_SRGB:
        return convert_srgb(coordinates);
    case COLOR_HSV:
        return convert_hsv(coordinates);
    case COLOR_HUE:
        return convert_lch((Vector3){{HUE_LIGHTNESS, HUE_CHROMA, coordinates.v[0]}},
                           &colorimetry->xyz);
    case COLOR_LAB:
        return convert_lab(coordinates, &colorimetry->xyz);
    case COLOR_LCH:
        return convert_lch(coordinates, &colorimetry->xyz);
    case COLOR_XYY:
        return light_model_invert(&colorimetry->xyz, xyz_from_xyy(coordinates));
    case COLOR_LMS:
        return light_model_invert(&colorimetry->lms, coordinates);
    case COLOR_CONE_CONTRAST:
        return convert_cone_contrast(coordinates, context);
    case COLOR_DKL:
        return convert_dkl(coordinates, context);
    case COLOR_DKL_POLAR:
        return convert_dkl_polar(coordinates, context);
    default:
        return coordinates;
    }
}

static bool check_calibration(const ColorValue *color, const ColorContext *context, GError **error)
{
    if (context->colorimetry->source != COLORIMETRY_ASSUMED ||
        !color_space_needs_calibration(color->space))
        return true;
    return fail_with_code(error, ERROR_UNSUPPORTED,
                          "a color in %s needs a color calibration, which measures each gun, and "
                          "this display has none. Run 'tachisto calibrate all --color', or fit "
                          "readings of the guns with 'tachisto calibrate fit FILE'",
                          color_space_get_name(color->space));
}

/* The index of a gun outside the gamut, or -1. */
static int find_clipped_gun(Vector3 rgb)
{
    for (int gun = 0; gun < GUN_COUNT; gun++)
        if (!(rgb.v[gun] >= -GAMUT_TOLERANCE && rgb.v[gun] <= 1 + GAMUT_TOLERANCE))
            return gun;
    return -1;
}

/* Towards zero, to the four digits that a message shows, so that the limit shown is possible. */
static double truncate_limit(double limit)
{
    if (limit == 0)
        return 0;
    double unit = pow(10, floor(log10(fabs(limit))) - 3);
    return trunc(limit / unit * (1 + 1e-9)) * unit;
}

/* The range of k for which origin + k * step is within the gamut; empty if *min > *max. */
static void intersect_gamut(Vector3 origin, Vector3 step, double *min, double *max)
{
    *min = -INFINITY;
    *max = INFINITY;
    for (int gun = 0; gun < GUN_COUNT; gun++) {
        if (step.v[gun] == 0)
            continue;
        double at_zero = -origin.v[gun] / step.v[gun];
        double at_one = (1 - origin.v[gun]) / step.v[gun];
        *min = fmax(*min, fmin(at_zero, at_one));
        *max = fmin(*max, fmax(at_zero, at_one));
    }
}

static void append_contrast_limit(const ColorValue *color, const ColorContext *context,
                                  GError **error)
{
    Vector3 background = vector3_from_rgb(context->background);
    double min = 0;
    double max = 0;
    intersect_gamut(background, vector3_add_scaled(convert_to_rgb(color, context), -1, background),
                    &min, &max);
    Vector3 limit = vector3_scale(color->coordinates, max);
    if (color->space == COLOR_DKL_POLAR)
        error_append(error, "The largest contrast possible in that direction is a radius of %.4g",
                     truncate_limit(limit.v[2]));
    else
        error_append(error, "The largest contrast possible in that direction is [%.4g, %.4g, %.4g]",
                     truncate_limit(limit.v[0]), truncate_limit(limit.v[1]),
                     truncate_limit(limit.v[2]));
}

static void append_luminance_limit(const ColorValue *color, const ColorContext *context,
                                   GError **error)
{
    const LightModel *model = &context->colorimetry->xyz;
    Vector3 unit = xyz_from_xyy((Vector3){{color->coordinates.v[0], color->coordinates.v[1], 1}});
    double min = 0;
    double max = 0;
    intersect_gamut(light_model_invert(model, (Vector3){}), matrix3_solve(&model->guns, unit), &min,
                    &max);
    if (min < max) {
        error_append(error, "That chromaticity is possible from %.4g to %.4g cd/m²", min,
                     truncate_limit(max));
        return;
    }
    error_append(error, "No luminance has that chromaticity; the primaries are at");
    for (int gun = 0; gun < GUN_COUNT; gun++) {
        Vector3 xyy = xyy_from_xyz(model->guns.columns[gun]);
        error_append(error, " (%.3f, %.3f)", xyy.v[0], xyy.v[1]);
    }
}

static void append_chroma_limit(const ColorValue *color, const ColorContext *context,
                                GError **error)
{
    const double *given = color->coordinates.v;
    Vector3 lch = color->coordinates;
    if (color->space == COLOR_HUE)
        lch = (Vector3){{HUE_LIGHTNESS, HUE_CHROMA, given[0]}};
    if (color->space == COLOR_LAB)
        lch = (Vector3){
            {given[0], hypot(given[1], given[2]), atan2(given[2], given[1]) * 180 / M_PI}};
    double low = 0;
    double high = lch.v[1];
    while (fabs(high - low) > 1e-4) {
        lch.v[1] = (low + high) / 2;
        if (find_clipped_gun(convert_lch(lch, &context->colorimetry->xyz)) < 0)
            low = lch.v[1];
        else
            high = lch.v[1];
    }
    error_append(error, "At a lightness of %g, the largest chroma possible at that hue is %.4g",
                 lch.v[0], truncate_limit(low));
}

static bool reject_outside_gamut(const ColorValue *color, const ColorContext *context, Vector3 rgb,
                                 GError **error)
{
    const double *given = color->coordinates.v;
    int gun = find_clipped_gun(rgb);
    g_autofree char *text = color->space == COLOR_HUE
                                ? g_strdup_printf("%g", given[0])
                                : g_strdup_printf("[%g, %g, %g]", given[0], given[1], given[2]);
    fail(error, "the color {%s: %s} is outside the display's gamut: the %s gun would be at %.4g. ",
         color_space_get_name(color->space), text, gun_get_name(gun), rgb.v[gun]);
    if (color_space_is_relative(color->space))
        append_contrast_limit(color, context, error);
    else if (color->space == COLOR_XYY)
        append_luminance_limit(color, context, error);
    else if (color->space == COLOR_HUE || color->space == COLOR_LAB || color->space == COLOR_LCH)
        append_chroma_limit(color, context, error);
    else
        error_append(error, "Linear RGB runs from 0 to 1; for codes to 255, write {srgb: [...]}");
    return false;
}

bool color_resolve_ink(const ColorValue *color, const ColorContext *context, Rgb *rgb,
                       GError **error)
{
    *rgb = context->background;
    if (!check_calibration(color, context, error))
        return false;
    Vector3 exact = convert_to_rgb(color, context);
    Vector3 clipped;
    for (int gun = 0; gun < GUN_COUNT; gun++)
        clipped.v[gun] = fmin(fmax(exact.v[gun], 0), 1);
    *rgb = vector3_to_rgb(clipped);
    if (find_clipped_gun(exact) < 0)
        return true;
    return error ? reject_outside_gamut(color, context, exact, error) : false;
}

bool color_resolve_direction(const ColorValue *color, const ColorContext *context, Rgb *direction,
                             GError **error)
{
    *direction = rgb_from_gray(1);
    if (!check_calibration(color, context, error))
        return false;
    Vector3 rgb = convert_to_rgb(color, context);
    if (color->space == COLOR_RGB || color->space == COLOR_SRGB || color->space == COLOR_HSV) {
        *direction = vector3_to_rgb(rgb);
        return true;
    }
    /* In the other spaces, the color is that of the peak at a contrast of 1. */
    for (int gun = 0; gun < GUN_COUNT; gun++) {
        double background = rgb_get_gun(context->background, gun);
        if (background == 0)
            return fail(error, "a pattern in %s modulates each gun, but the background's %s is 0",
                        color_space_get_name(color->space), gun_get_name(gun));
        rgb.v[gun] = rgb.v[gun] / background - 1;
    }
    *direction = vector3_to_rgb(rgb);
    return true;
}

double color_compute_max_contrast(Rgb direction, Rgb background)
{
    Vector3 step = vector3_from_rgb(direction);
    for (int gun = 0; gun < GUN_COUNT; gun++)
        step.v[gun] *= rgb_get_gun(background, gun);
    double min = 0;
    double max = 0;
    intersect_gamut(vector3_from_rgb(background), step, &min, &max);
    return fmin(fabs(min), max);
}

bool color_check_modulation(Rgb direction, Rgb background, double contrast, GError **error)
{
    double max_contrast = color_compute_max_contrast(direction, background);
    if (fabs(contrast) <= max_contrast * (1 + 2 * GAMUT_TOLERANCE))
        return true;
    return fail(error,
                "a contrast of %g is outside the display's gamut. The largest contrast possible "
                "for this color and background is %.4g",
                fabs(contrast), truncate_limit(max_contrast));
}
