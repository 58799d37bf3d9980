#include "color/colorimetry.h"

#include "color/observer_tables.h"

#include <math.h>

Vector3 light_model_predict(const LightModel *model, Vector3 rgb)
{
    return vector3_add_scaled(model->black, 1, matrix3_apply(&model->guns, rgb));
}

Vector3 light_model_invert(const LightModel *model, Vector3 light)
{
    return matrix3_solve(&model->guns, vector3_add_scaled(light, -1, model->black));
}

/* The cones' response to the metamer that is a mixture of three Gaussian primaries. For a display,
 * that errs a third as much as the least-squares fit of one set of functions to the other. */
Vector3 lms_estimate_from_xyz(Vector3 xyz)
{
    static const double peaks_nm[GUN_COUNT] = {615, 540, 452};
    static const double sds_nm[GUN_COUNT] = {18, 33, 22};
    Matrix3 to_xyz = {};
    Matrix3 to_lms = {};
    for (int gun = 0; gun < GUN_COUNT; gun++) {
        for (int row = 0; row < OBSERVER_ROW_COUNT; row++) {
            double z = (OBSERVER_FIRST_NM + row * OBSERVER_STEP_NM - peaks_nm[gun]) / sds_nm[gun];
            double radiance = exp(-z * z / 2);
            for (int i = 0; i < 3; i++) {
                to_xyz.columns[gun].v[i] += radiance * CIE_1931_OBSERVER[row][i];
                to_lms.columns[gun].v[i] += radiance * CONE_FUNDAMENTALS[row][i];
            }
        }
    }
    return matrix3_apply(&to_lms, matrix3_solve(&to_xyz, xyz));
}

Colorimetry colorimetry_create_from_xyz(const LightModel *xyz)
{
    Colorimetry colorimetry = {.source = COLORIMETRY_XYZ,
                               .xyz = *xyz,
                               .lms = {.black = lms_estimate_from_xyz(xyz->black)}};
    for (int gun = 0; gun < GUN_COUNT; gun++)
        colorimetry.lms.guns.columns[gun] = lms_estimate_from_xyz(xyz->guns.columns[gun]);
    return colorimetry;
}

Colorimetry colorimetry_create_assumed(void)
{
    /* IEC 61966-2-1 */
    static const LightModel srgb = {
        .guns = {{{{0.4124, 0.2126, 0.0193}},
                  {{0.3576, 0.7152, 0.1192}},
                  {{0.1805, 0.0722, 0.9505}}}},
    };
    Colorimetry colorimetry = colorimetry_create_from_xyz(&srgb);
    colorimetry.source = COLORIMETRY_ASSUMED;
    return colorimetry;
}

Vector3 xyy_from_xyz(Vector3 xyz)
{
    double sum = xyz.v[0] + xyz.v[1] + xyz.v[2];
    return (Vector3){{xyz.v[0] / sum, xyz.v[1] / sum, xyz.v[1]}};
}

Vector3 xyz_from_xyy(Vector3 xyy)
{
    double sum = xyy.v[2] / xyy.v[1];
    return (Vector3){{xyy.v[0] * sum, xyy.v[2], (1 - xyy.v[0] - xyy.v[1]) * sum}};
}
