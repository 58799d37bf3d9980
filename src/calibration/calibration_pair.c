#include "calibration/calibration_pair.h"

#include <math.h>

void calibration_pair_clear(CalibrationPair *pair)
{
    g_clear_pointer(&pair->first, calibration_free);
    g_clear_pointer(&pair->right, calibration_free);
}

LuminanceRange calibration_pair_get_common_range(const CalibrationPair *pair)
{
    return (LuminanceRange){.min_cd_m2 = fmax(calibration_predict_cd_m2(pair->first, 0),
                                              calibration_predict_cd_m2(pair->right, 0)),
                            .max_cd_m2 = fmin(calibration_predict_cd_m2(pair->first, 1),
                                              calibration_predict_cd_m2(pair->right, 1))};
}

/* In the next two, a value v of the new range is offset + scale * v of the old. */

static void restrict_table(GammaTable *table, double offset, double scale)
{
    GammaTable full = *table;
    for (int i = 0; i < GAMMA_TABLE_SIZE; i++)
        table->drive[i] =
            (float)gamma_table_get_drive(&full, offset + scale * i / (GAMMA_TABLE_SIZE - 1));
}

static void restrict_light_model(LightModel *model, double offset, double scale)
{
    model->black = light_model_predict(model, vector3_from_scalar(offset));
    for (int gun = 0; gun < GUN_COUNT; gun++)
        model->guns.columns[gun] = vector3_scale(model->guns.columns[gun], scale);
}

static void restrict_profile(DisplayProfile *profile, const Calibration *calibration,
                             LuminanceRange range)
{
    double min_cd_m2 = calibration_predict_cd_m2(calibration, 0);
    double span_cd_m2 = calibration_predict_cd_m2(calibration, 1) - min_cd_m2;
    double offset = (range.min_cd_m2 - min_cd_m2) / span_cd_m2;
    double scale = (range.max_cd_m2 - range.min_cd_m2) / span_cd_m2;
    restrict_table(&profile->gray, offset, scale);
    for (int gun = 0; gun < GUN_COUNT; gun++)
        restrict_table(&profile->guns[gun], offset, scale);
    if (!calibration->color)
        return;
    restrict_light_model(&profile->colorimetry.xyz, offset, scale);
    restrict_light_model(&profile->colorimetry.lms, offset, scale);
}

void calibration_pair_get_profiles(const CalibrationPair *pair, DisplayProfile *left,
                                   DisplayProfile *right)
{
    calibration_get_profile(pair->first, left);
    calibration_get_profile(pair->right ? pair->right : pair->first, right);
    if (!pair->right)
        return;
    LuminanceRange range = calibration_pair_get_common_range(pair);
    restrict_profile(left, pair->first, range);
    restrict_profile(right, pair->right, range);
}
