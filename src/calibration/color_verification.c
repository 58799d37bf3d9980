#include "calibration/color_verification.h"

#include "calibration/vector_json.h"
#include "color/color_space.h"

static constexpr double MEAN_GRAY = 0.5;
static constexpr double AXIS_GAMUT_FRACTION = 0.8;

enum { QUICK_COLOR_COUNT = 1 + GUN_COUNT };

static const Vector3 UNKNOWN = {{NAN, NAN, NAN}};

static Vector3 compute_contrast(Vector3 lms, Vector3 background)
{
    for (int cone = 0; cone < 3; cone++)
        lms.v[cone] = lms.v[cone] / background.v[cone] - 1;
    return lms;
}

static VerificationColor *add_color(ColorVerification *verification, const Colorimetry *colorimetry,
                                    const char *name, Vector3 rgb)
{
    VerificationColor *color = &verification->colors[verification->count++];
    *color = (VerificationColor){.rgb = rgb,
                                 .expected_xyy =
                                     xyy_from_xyz(light_model_predict(&colorimetry->xyz, rgb)),
                                 .expected_cone_contrast = UNKNOWN};
    g_strlcpy(color->name, name, sizeof color->name);
    return color;
}

static void add_axis_steps(ColorVerification *verification, const Colorimetry *colorimetry)
{
    static const struct {
        const char *name;
        ColorValue direction;
    } steps[] = {
        {"+(L-M)", {COLOR_DKL, {{0, 1, 0}}}},       {"-(L-M)", {COLOR_DKL, {{0, -1, 0}}}},
        {"+S", {COLOR_CONE_CONTRAST, {{0, 0, 1}}}}, {"-S", {COLOR_CONE_CONTRAST, {{0, 0, -1}}}},
        {"+L", {COLOR_CONE_CONTRAST, {{1, 0, 0}}}}, {"+M", {COLOR_CONE_CONTRAST, {{0, 1, 0}}}},
    };
    ColorContext context = {.colorimetry = colorimetry, .background = rgb_from_gray(MEAN_GRAY)};
    Vector3 gray = vector3_from_rgb(context.background);
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        Rgb direction;
        color_resolve_direction(&steps[i].direction, &context, &direction, NULL);
        double contrast =
            AXIS_GAMUT_FRACTION * color_compute_max_contrast(direction, context.background);
        Vector3 rgb = vector3_add_scaled(gray, MEAN_GRAY * contrast, vector3_from_rgb(direction));
        add_color(verification, colorimetry, steps[i].name, rgb)->expected_cone_contrast =
            compute_contrast(light_model_predict(&colorimetry->lms, rgb),
                             light_model_predict(&colorimetry->lms, gray));
    }
}

void color_verification_plan(ColorVerification *verification, const Colorimetry *colorimetry,
                             bool is_quick)
{
    static const struct {
        const char *name;
        Vector3 rgb;
    } colors[] = {
        {"mean gray", {{MEAN_GRAY, MEAN_GRAY, MEAN_GRAY}}},
        {"red", {{1, 0, 0}}},
        {"green", {{0, 1, 0}}},
        {"blue", {{0, 0, 1}}},
        {"yellow", {{1, 1, 0}}},
        {"cyan", {{0, 1, 1}}},
        {"magenta", {{1, 0, 1}}},
        {"white", {{1, 1, 1}}},
    };
    verification->count = 0;
    for (size_t i = 0; i < (is_quick ? QUICK_COLOR_COUNT : G_N_ELEMENTS(colors)); i++)
        add_color(verification, colorimetry, colors[i].name, colors[i].rgb);
    if (!is_quick)
        add_axis_steps(verification, colorimetry);
}

/* Without spectra on both sides, the cones are those of the calibration's own guns at that XYZ. */
static Vector3 get_cones(Light light, const Colorimetry *colorimetry)
{
    if (light_has_cones(light) && colorimetry->source == COLORIMETRY_SPECTRAL)
        return light.lms;
    return light_model_predict(&colorimetry->lms, light_model_invert(&colorimetry->xyz, light.xyz));
}

void color_verification_compute_errors(ColorVerification *verification,
                                       const Colorimetry *colorimetry, const Light *lights)
{
    double range_cd_m2 = matrix3_apply(&colorimetry->xyz.guns, (Vector3){{1, 1, 1}}).v[1];
    Vector3 gray_lms = get_cones(lights[0], colorimetry);
    for (int i = 0; i < verification->count; i++) {
        VerificationColor *color = &verification->colors[i];
        color->xyy = xyy_from_xyz(lights[i].xyz);
        Vector3 difference = vector3_add_scaled(color->xyy, -1, color->expected_xyy);
        color->luminance_error = difference.v[2] / range_cd_m2;
        color->chromaticity_error = hypot(difference.v[0], difference.v[1]);
        Vector3 expected = color->expected_cone_contrast;
        color->cone_contrast = isnan(expected.v[0])
                                   ? UNKNOWN
                                   : compute_contrast(get_cones(lights[i], colorimetry), gray_lms);
        difference = vector3_add_scaled(color->cone_contrast, -1, expected);
        color->cone_contrast_error =
            sqrt(vector3_dot(difference, difference) / vector3_dot(expected, expected));
    }
}

ColorErrors color_verification_find_max_errors(const ColorVerification *verification)
{
    ColorErrors max = {.luminance = NAN, .chromaticity = NAN, .cone_contrast = NAN};
    for (int i = 0; i < verification->count; i++) {
        const VerificationColor *color = &verification->colors[i];
        max.luminance = fmax(max.luminance, fabs(color->luminance_error));
        max.chromaticity = fmax(max.chromaticity, color->chromaticity_error);
        max.cone_contrast = fmax(max.cone_contrast, color->cone_contrast_error);
    }
    return max;
}

bool color_verification_passes(const ColorVerification *verification, double tolerance)
{
    for (int i = 0; i < verification->count; i++) {
        const VerificationColor *color = &verification->colors[i];
        if (!(fabs(color->luminance_error) <= tolerance) ||
            color->chromaticity_error > CHROMATICITY_TOLERANCE_RATIO * tolerance)
            return false;
    }
    return true;
}

void color_verification_to_json(const ColorVerification *verification, json_t *object)
{
    if (verification->count == 0)
        return;
    json_t *rows = json_array();
    for (int i = 0; i < verification->count; i++) {
        const VerificationColor *color = &verification->colors[i];
        json_array_append_new(
            rows,
            json_pack("{ss so so so so so so so so}", "name", color->name, "rgb",
                      vector3_to_json(color->rgb), "expected_xyY",
                      vector3_to_json(color->expected_xyy), "xyY", vector3_to_json(color->xyy),
                      "luminance_error", json_real_or_null(color->luminance_error),
                      "chromaticity_error", json_real_or_null(color->chromaticity_error),
                      "expected_cone_contrast", vector3_to_json(color->expected_cone_contrast),
                      "cone_contrast", vector3_to_json(color->cone_contrast), "cone_contrast_error",
                      json_real_or_null(color->cone_contrast_error)));
    }
    ColorErrors max = color_verification_find_max_errors(verification);
    json_object_set_new(object, "colors", rows);
    json_object_set_new(object, "worst_chromaticity_error", json_real_or_null(max.chromaticity));
    json_object_set_new(object, "worst_cone_contrast_error", json_real_or_null(max.cone_contrast));
}

void color_verification_from_json(ColorVerification *verification, const json_t *object)
{
    const json_t *rows = json_object_get(object, "colors");
    verification->count = (int)MIN(json_array_size(rows), VERIFICATION_MAX_COLORS);
    for (int i = 0; i < verification->count; i++) {
        const json_t *row = json_array_get(rows, (size_t)i);
        VerificationColor *color = &verification->colors[i];
        *color = (VerificationColor){
            .rgb = vector3_from_json(json_object_get(row, "rgb")),
            .expected_xyy = vector3_from_json(json_object_get(row, "expected_xyY")),
            .xyy = vector3_from_json(json_object_get(row, "xyY")),
            .luminance_error = json_get_number(row, "luminance_error"),
            .chromaticity_error = json_get_number(row, "chromaticity_error"),
            .expected_cone_contrast =
                vector3_from_json(json_object_get(row, "expected_cone_contrast")),
            .cone_contrast = vector3_from_json(json_object_get(row, "cone_contrast")),
            .cone_contrast_error = json_get_number(row, "cone_contrast_error"),
        };
        const char *name = json_get_string(row, "name");
        g_strlcpy(color->name, name ? name : "", sizeof color->name);
    }
}
