#include "calibration/color_fit.h"

#include "calibration/pooled_readings.h"
#include "calibration/ramp_fit.h"
#include "math/statistics.h"

#include <math.h>

enum { GRAY_RAMP = GUN_COUNT, RAMP_COUNT, SUMMED_LEVEL_COUNT = 33 };

static constexpr double MIN_WHITE_CD_M2 = 0.5;
static constexpr double MAX_WHITE_CD_M2 = 20000;

typedef struct {
    const Readings *readings;
    Light black; /* the median of its readings */
    int black_line;
    const ColorReading *brightest[GUN_COUNT]; /* of those with a chromaticity */
    ColorCalibration *color;
    GammaTable tables[GUN_COUNT];
} ColorFit;

static double find_black_median(const Readings *readings, bool is_lms, int axis)
{
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(double));
    for (unsigned i = 0; i < readings_count_colors(readings); i++) {
        const ColorReading *reading = readings_get_color(readings, i);
        double value = (is_lms ? reading->light.lms : reading->light.xyz).v[axis];
        if (drive_is_black(reading->drive) && !isnan(value))
            g_array_append_val(values, value);
    }
    return statistics_compute_median((const double *)values->data, (int)values->len);
}

/* A black without a measured color is taken to have white's. */
static void complete_black(ColorFit *fit)
{
    Light white = {};
    for (int gun = 0; gun < GUN_COUNT; gun++) {
        Light light = fit->brightest[gun]->light;
        white.xyz = vector3_add_scaled(white.xyz, 1, light.xyz);
        white.lms = vector3_add_scaled(white.lms, 1, light.lms);
    }
    Light assumed = light_scale_to_luminance(white, light_get_cd_m2(fit->black));
    if (!light_has_chromaticity(fit->black))
        fit->black = assumed;
    else if (!light_has_cones(fit->black))
        fit->black.lms = lms_estimate_from_xyz(fit->black.xyz);
}

static bool find_black(ColorFit *fit, GError **error)
{
    for (int axis = 0; axis < 3; axis++) {
        fit->black.xyz.v[axis] = find_black_median(fit->readings, false, axis);
        fit->black.lms.v[axis] = find_black_median(fit->readings, true, axis);
    }
    if (isnan(light_get_cd_m2(fit->black)))
        return fail(error,
                    "%s: has no reading of black, with all three guns at 0. If it is below the "
                    "photometer's range, raise the monitor's brightness",
                    fit->readings->name);
    for (unsigned i = readings_count_colors(fit->readings); i > 0; i--)
        if (drive_is_black(readings_get_color(fit->readings, i - 1)->drive))
            fit->black_line = readings_get_color(fit->readings, i - 1)->line;
    complete_black(fit);
    return true;
}

static bool check_drives(const Readings *readings, GError **error)
{
    for (unsigned i = 0; i < readings_count_colors(readings); i++) {
        const ColorReading *reading = readings_get_color(readings, i);
        for (int gun = 0; gun < GUN_COUNT; gun++)
            if (!(reading->drive.v[gun] >= 0 && reading->drive.v[gun] <= 1))
                return fail(error, "%s:%d: the %s level is missing, or outside 0 to full drive",
                            readings->name, reading->line, gun_get_name(gun));
    }
    return true;
}

static bool find_primaries(ColorFit *fit, GError **error)
{
    const Readings *readings = fit->readings;
    for (int gun = 0; gun < GUN_COUNT; gun++) {
        const ColorReading *reading = readings_find_brightest(readings, gun, true);
        if (!reading && !readings_find_brightest(readings, gun, false))
            return fail(error, "%s: has no reading of the %s gun alone", readings->name,
                        gun_get_name(gun));
        if (!reading)
            return fail(error,
                        "%s: has the luminance of the %s gun, but not its color. Pass the guns' "
                        "spectra or chromaticities with --primaries FILE",
                        readings->name, gun_get_name(gun));
        fit->brightest[gun] = reading;
        Vector3 xyz = reading->light.xyz;
        Vector3 xyy = xyy_from_xyz(xyz);
        /* Exchanged columns or labels give a gun another's color. */
        bool is_dominant = xyz.v[gun] > fmax(xyz.v[(gun + 1) % 3], xyz.v[(gun + 2) % 3]);
        if (!is_dominant || xyy.v[0] < 0 || xyy.v[0] + xyy.v[1] > 1.01)
            return fail(error,
                        "%s:%d: the %s gun has the chromaticity (%.3f, %.3f), which is not %s. "
                        "Check the names and the order of the columns",
                        readings->name, reading->line, gun_get_name(gun), xyy.v[0], xyy.v[1],
                        gun_get_name(gun));
    }
    return true;
}

/* The luminance of a reading's component along the gun's XYZ. For blue, that has far less noise
 * than Y alone. */
static double project_on_gun(const ColorFit *fit, Light light, int gun)
{
    if (gun == GRAY_RAMP || !light_has_chromaticity(light))
        return light_get_cd_m2(light);
    Vector3 brightest = fit->brightest[gun]->light.xyz;
    Vector3 primary = vector3_add_scaled(brightest, -1, fit->black.xyz);
    Vector3 change = vector3_add_scaled(light.xyz, -1, fit->black.xyz);
    return light_get_cd_m2(fit->black) +
           primary.v[1] * vector3_dot(change, primary) / vector3_dot(primary, primary);
}

static Readings *create_ramp(const ColorFit *fit, int ramp_index)
{
    g_autofree char *name =
        g_strdup_printf("%s (%s)", fit->readings->name,
                        ramp_index == GRAY_RAMP ? "gray" : gun_get_name(ramp_index));
    Readings *ramp = readings_new(name);
    ramp->provenance = provenance_copy(&fit->readings->provenance);
    ramp->other_ramp_count = RAMP_COUNT - 1;
    Reading black = {.cd_m2 = light_get_cd_m2(fit->black), .line = fit->black_line};
    g_array_append_val(ramp->values, black);
    return ramp;
}

static Readings *extract_ramp(const ColorFit *fit, int ramp_index)
{
    Readings *ramp = create_ramp(fit, ramp_index);
    for (unsigned i = 0; i < readings_count_colors(fit->readings); i++) {
        const ColorReading *color = readings_get_color(fit->readings, i);
        bool is_gray = drive_is_gray(color->drive) && !drive_is_black(color->drive);
        if (ramp_index == GRAY_RAMP ? !is_gray : drive_find_gun(color->drive) != ramp_index)
            continue;
        Reading reading = {.level = color->drive.v[ramp_index % GUN_COUNT],
                           .cd_m2 = project_on_gun(fit, color->light, ramp_index),
                           .line = color->line};
        g_array_append_val(ramp->values, reading);
    }
    return ramp;
}

static Vector3 get_fractions(const ColorFit *fit, Vector3 drive)
{
    for (int gun = 0; gun < GUN_COUNT; gun++)
        drive.v[gun] = gamma_table_get_luminance(&fit->tables[gun], drive.v[gun]);
    return drive;
}

/* Least squares over the readings. With `use_mixtures`, a small failure of additivity is spread
 * over the gamut; otherwise all of it would lie at white. */
static LightModel fit_light_model(const ColorFit *fit, bool is_lms, bool use_mixtures)
{
    LightModel model = {.black = is_lms ? fit->black.lms : fit->black.xyz};
    Matrix3 gram = {};
    Matrix3 cross = {}; /* a column for each axis of the light */
    for (unsigned i = 0; i < readings_count_colors(fit->readings); i++) {
        const ColorReading *reading = readings_get_color(fit->readings, i);
        bool is_measured =
            is_lms ? light_has_cones(reading->light) : light_has_chromaticity(reading->light);
        if (!is_measured || (!use_mixtures && drive_find_gun(reading->drive) < 0))
            continue;
        Vector3 fractions = get_fractions(fit, reading->drive);
        Vector3 light = is_lms ? reading->light.lms : reading->light.xyz;
        for (int j = 0; j < 3; j++) {
            gram.columns[j] = vector3_add_scaled(gram.columns[j], fractions.v[j], fractions);
            cross.columns[j] =
                vector3_add_scaled(cross.columns[j], light.v[j] - model.black.v[j], fractions);
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        Vector3 row = matrix3_solve(&gram, cross.columns[axis]);
        for (int gun = 0; gun < GUN_COUNT; gun++)
            model.guns.columns[gun].v[axis] = row.v[gun];
    }
    return model;
}

/* The largest in X, Y and Z, as a fraction of white's. NAN if the reading is missing. */
static double compute_mixture_error(const ColorFit *fit, const LightModel *model,
                                    const ColorReading *mixture)
{
    Vector3 predicted = light_model_predict(model, get_fractions(fit, mixture->drive));
    Vector3 white = light_model_predict(model, (Vector3){{1, 1, 1}});
    double largest = NAN;
    for (int axis = 0; axis < 3; axis++) {
        double error = (mixture->light.xyz.v[axis] - predicted.v[axis]) / white.v[axis];
        if (isnan(largest) || fabs(error) > fabs(largest))
            largest = error;
    }
    return largest;
}

static bool check_additivity(const ColorFit *fit, GError **error)
{
    LightModel model = fit_light_model(fit, false, false);
    double white_cd_m2 = light_model_predict(&model, (Vector3){{1, 1, 1}}).v[1];
    if (!(white_cd_m2 >= MIN_WHITE_CD_M2 && white_cd_m2 <= MAX_WHITE_CD_M2))
        return fail(error,
                    "%s: white would have %.4g cd/m². Spectra must be in W/(sr m² nm), unless a "
                    "column Y gives their luminance",
                    fit->readings->name, white_cd_m2);
    double *largest = &fit->color->additivity_error;
    int line = 0;
    *largest = NAN;
    for (unsigned i = 0; i < readings_count_colors(fit->readings); i++) {
        const ColorReading *reading = readings_get_color(fit->readings, i);
        if (drive_is_black(reading->drive) || drive_find_gun(reading->drive) >= 0)
            continue;
        double mixture_error = compute_mixture_error(fit, &model, reading);
        if (isnan(*largest) || fabs(mixture_error) > fabs(*largest)) {
            *largest = mixture_error;
            line = reading->line;
        }
    }
    if (!(fabs(*largest) > MAX_ADDITIVITY_ERROR))
        return true;
    return fail_with_code(
        error, ERROR_CHECK_FAILED,
        "%s:%d: additivity fails: this mixture differs from the sum of its guns by %+.1f%% of "
        "white, and the limit is %g%%. Unless the line is mistyped, switch off the monitor's "
        "dynamic contrast, color enhancement or white boost, or lower its contrast",
        fit->readings->name, line, 100 * *largest, 100 * MAX_ADDITIVITY_ERROR);
}

static void fit_colorimetry(const ColorFit *fit)
{
    LightModel xyz = fit_light_model(fit, false, true);
    fit->color->colorimetry = colorimetry_create_from_xyz(&xyz);
    for (int gun = 0; gun < GUN_COUNT; gun++)
        if (!fit->brightest[gun]->spectrum)
            return;
    fit->color->colorimetry.source = COLORIMETRY_SPECTRAL;
    fit->color->colorimetry.lms = fit_light_model(fit, true, true);
    for (int gun = 0; gun < GUN_COUNT; gun++) {
        const ColorReading *brightest = fit->brightest[gun];
        Spectrum *spectrum = g_array_copy(brightest->spectrum);
        double factor =
            light_get_cd_m2(brightest->light) / light_get_cd_m2(spectrum_integrate(spectrum));
        for (unsigned i = 0; i < spectrum->len; i++)
            spectrum_get(spectrum, i)->radiance *= factor;
        fit->color->spectra[gun] = spectrum;
    }
}

/* From gray's own readings or, if it has fewer levels than green, from the sum of the guns. */
static Calibration *fit_gray(const ColorFit *fit, GError **error)
{
    g_autoptr(Readings) measured = extract_ramp(fit, GRAY_RAMP);
    g_autoptr(PooledReadings) pooled = pooled_readings_new(measured);
    if (pooled->count >= fit->color->guns[1]->level_count)
        return calibration_fit_gray(measured, error);
    g_autoptr(Readings) summed = create_ramp(fit, GRAY_RAMP);
    for (int i = 1; i < SUMMED_LEVEL_COUNT; i++) {
        double level = i / (SUMMED_LEVEL_COUNT - 1.0);
        Vector3 fractions = get_fractions(fit, vector3_from_scalar(level));
        Reading reading = {.level = level,
                           .cd_m2 =
                               light_model_predict(&fit->color->colorimetry.xyz, fractions).v[1]};
        g_array_append_val(summed->values, reading);
    }
    Calibration *gray = calibration_fit_unvalidated(summed, error);
    if (!gray)
        return NULL;
    gray->drift_bound = 0;
    gray->level_count = 0;
    return gray;
}

Calibration *color_fit_calibration(const Readings *readings, GError **error)
{
    g_autoptr(ColorCalibration) color = g_new0(ColorCalibration, 1);
    ColorFit fit = {.readings = readings, .color = color};
    if (!check_drives(readings, error) || !find_primaries(&fit, error) || !find_black(&fit, error))
        return NULL;
    for (int gun = 0; gun < GUN_COUNT; gun++) {
        g_autoptr(Readings) ramp = extract_ramp(&fit, gun);
        color->guns[gun] = calibration_fit_gun(ramp, error);
        if (!color->guns[gun])
            return NULL;
        calibration_get_table(color->guns[gun], &fit.tables[gun]);
    }
    fit_colorimetry(&fit);
    g_autoptr(Calibration) calibration = fit_gray(&fit, error);
    if (!calibration || !check_additivity(&fit, error))
        return NULL;
    for (int gun = 0; gun < GUN_COUNT; gun++)
        calibration->drift_bound = fmax(calibration->drift_bound, color->guns[gun]->drift_bound);
    calibration->color = g_steal_pointer(&color);
    return g_steal_pointer(&calibration);
}
