#include "calibration/calibration.h"

#include "calibration/drift.h"

Calibration *calibration_new(int level_count)
{
    Calibration *calibration = g_new0(Calibration, 1);
    calibration->level_count = level_count;
    calibration->levels = g_new0(CalibrationLevel, level_count);
    calibration->empty_lines = g_array_new(false, false, sizeof(int));
    calibration->verifications = g_ptr_array_new_with_free_func((GDestroyNotify)verification_free);
    return calibration;
}

/* NOLINTBEGIN(misc-no-recursion): the calibration of a gun has no guns of its own. */
void color_calibration_free(ColorCalibration *color)
{
    if (!color)
        return;
    for (int gun = 0; gun < GUN_COUNT; gun++) {
        calibration_free(color->guns[gun]);
        g_clear_pointer(&color->spectra[gun], g_array_unref);
    }
    g_free(color);
}

void calibration_free(Calibration *calibration)
{
    if (!calibration)
        return;
    color_calibration_free(calibration->color);
    provenance_clear(&calibration->provenance);
    g_free(calibration->levels);
    g_array_unref(calibration->empty_lines);
    g_ptr_array_unref(calibration->verifications);
    g_free(calibration);
}
/* NOLINTEND(misc-no-recursion) */

void calibration_get_table(const Calibration *calibration, GammaTable *table)
{
    for (int i = 0; i < GAMMA_TABLE_SIZE; i++)
        table->drive[i] = (float)calibration->drive[i];
}

void calibration_get_profile(const Calibration *calibration, DisplayProfile *profile)
{
    if (calibration)
        calibration_get_table(calibration, &profile->gray);
    display_profile_init_gray(profile, calibration ? &profile->gray : NULL);
    if (!calibration || !calibration->color)
        return;
    profile->has_gun_tables = true;
    profile->colorimetry = calibration->color->colorimetry;
    for (int gun = 0; gun < GUN_COUNT; gun++)
        calibration_get_table(calibration->color->guns[gun], &profile->guns[gun]);
}

double calibration_predict_cd_m2(const Calibration *calibration, double gray)
{
    if (!calibration->color)
        return calibration->min_cd_m2 + (calibration->max_cd_m2 - calibration->min_cd_m2) * gray;
    const LightModel *model = &calibration->color->colorimetry.xyz;
    return light_model_predict(model, vector3_from_scalar(gray)).v[1];
}

const Verification *calibration_get_last_verification(const Calibration *calibration,
                                                      bool full_only)
{
    for (unsigned i = calibration->verifications->len; i > 0; i--) {
        const Verification *verification = calibration->verifications->pdata[i - 1];
        if (!verification->merged && !(full_only && verification->quick))
            return verification;
    }
    return NULL;
}

/* Drift bends a table most near mean gray, or shifts its white, so three levels can vouch for it if
 * they meet the stricter tolerance. */
static bool is_verified(const Calibration *calibration)
{
    for (unsigned i = 0; i < calibration->verifications->len; i++) {
        const Verification *verification = calibration->verifications->pdata[i];
        bool is_strict = !verification->quick || verification->max_error <= FULL_TOLERANCE;
        if (verification->passed && !verification->merged && is_strict)
            return true;
    }
    return false;
}

CalibrationStatus calibration_get_status(const Calibration *calibration)
{
    const Verification *last = calibration_get_last_verification(calibration, false);
    const Verification *last_full = calibration_get_last_verification(calibration, true);
    if ((last && !last->passed) || (last_full && !last_full->passed))
        return CALIBRATION_FAILED;
    if (calibration->drift_bound <= MAX_DRIFT_BOUND || is_verified(calibration))
        return CALIBRATION_USABLE;
    return CALIBRATION_UNVERIFIED;
}
