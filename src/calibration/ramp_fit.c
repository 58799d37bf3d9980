#include "calibration/ramp_fit.h"

#include "base/plural.h"
#include "calibration/drift.h"
#include "calibration/pooled_readings.h"
#include "calibration/validate.h"

/* A plateau stays within a tolerance (a fraction of the luminance range) over a minimum width (a
 * fraction of the levels). Black has the stricter rule: every power law is nearly flat there. */
static constexpr double WHITE_PLATEAU_TOLERANCE = 0.005;
static constexpr double WHITE_PLATEAU_MIN_WIDTH = 0.015;
static constexpr double BLACK_PLATEAU_TOLERANCE = 0.0003;
static constexpr double BLACK_PLATEAU_MIN_WIDTH = 0.1;

/* Of leave-one-out errors, below which a gun gets the more flexible model. */
static constexpr double POLYNOMIAL_ERROR_RATIO = 0.85;
static constexpr double MONOTONE_ERROR_RATIO = 0.6;

enum { MIN_USABLE_LEVELS = 5, MIN_REFIT_COUNT = 32, MAX_REFITTED_POINTS = 300000 };

/* The levels from the end of any plateau at black to the start of any at white. */
typedef struct {
    int first_index, count;
    const double *levels, *cd_m2;
    double min_cd_m2, range_cd_m2;
} UsableRange;

static UsableRange find_usable_range(const PooledReadings *pooled)
{
    g_autoptr(Curve) monotone =
        curve_fit(CURVE_MONOTONE, pooled->levels, pooled->means, pooled->count, -1);
    const double *x = monotone->levels;
    const double *y = monotone->cd_m2;
    int end = pooled->count - 1;
    double range = y[end] - y[0];
    int first = 0;
    int last = end;
    while (last > 0 && y[end] - y[last - 1] < WHITE_PLATEAU_TOLERANCE * range)
        last--;
    while (first < last && y[first + 1] - y[0] < BLACK_PLATEAU_TOLERANCE * range)
        first++;
    if (x[end] - x[last] < WHITE_PLATEAU_MIN_WIDTH)
        last = end;
    if (x[first] - x[0] < BLACK_PLATEAU_MIN_WIDTH)
        first = 0;
    return (UsableRange){
        .first_index = first,
        .count = last - first + 1,
        .levels = pooled->levels + first,
        .cd_m2 = pooled->means + first,
        .min_cd_m2 = fmax(y[first], 0),
        .range_cd_m2 = range,
    };
}

static Curve *fit_usable_range(CurveModel model, const UsableRange *usable, int excluded_index)
{
    return curve_fit(model, usable->levels, usable->cd_m2, usable->count, excluded_index);
}

/* Leaves out each inner level in turn; in a very long file, only every `stride`th. */
static void cross_validate(Calibration *calibration, CurveModel model, const UsableRange *usable)
{
    int stride = 1 + (int)((int64_t)usable->count * usable->count / MAX_REFITTED_POINTS);
    stride = MIN(stride, 1 + usable->count / MIN_REFIT_COUNT);
    double sum_of_squares = 0;
    double max_error = 0;
    int refit_count = 0;
    for (int i = 1 + stride / 2; i < usable->count - 1; i += stride) {
        g_autoptr(Curve) curve = fit_usable_range(model, usable, i);
        double predicted = curve_evaluate(curve, usable->levels[i]);
        double residual = (usable->cd_m2[i] - predicted) / usable->range_cd_m2;
        calibration->levels[usable->first_index + i].errors[model] = residual;
        sum_of_squares += residual * residual;
        max_error = fmax(max_error, fabs(residual));
        refit_count++;
    }
    calibration->errors[model] =
        (CrossValidationError){.rms = sqrt(sum_of_squares / refit_count), .max = max_error};
}

/* Fills `drive` by bisection. */
static void invert_curve(Calibration *calibration, const Curve *curve)
{
    double range = calibration->max_cd_m2 - calibration->min_cd_m2;
    for (int i = 1; i < GAMMA_TABLE_SIZE - 1; i++) {
        double target = calibration->min_cd_m2 + range * i / (GAMMA_TABLE_SIZE - 1);
        double low = calibration->min_level;
        double high = calibration->max_level;
        while (high - low > 1e-9) {
            double middle = (low + high) / 2;
            if (curve_evaluate(curve, middle) < target)
                low = middle;
            else
                high = middle;
        }
        calibration->drive[i] = low;
    }
    calibration->drive[0] = calibration->min_level;
    calibration->drive[GAMMA_TABLE_SIZE - 1] = calibration->max_level;
}

static void copy_levels(Calibration *calibration, const PooledReadings *pooled)
{
    for (int i = 0; i < pooled->count; i++)
        calibration->levels[i] = (CalibrationLevel){
            .level = pooled->levels[i],
            .cd_m2 = pooled->means[i],
            .sd = pooled->sd[i],
            .reading_count = pooled_readings_count_repeats(pooled, i),
            .errors = {[CURVE_POWER] = NAN, [CURVE_MONOTONE] = NAN, [CURVE_POLYNOMIAL] = NAN},
        };
}

static void collect_empty_lines(GArray *lines, const Readings *readings)
{
    for (unsigned next = 0; next < readings->values->len;) {
        int line = readings_get(readings, next)->line;
        bool is_empty = true;
        for (; next < readings->values->len && readings_get(readings, next)->line == line; next++)
            is_empty &= isnan(readings_get(readings, next)->cd_m2) != 0;
        if (is_empty)
            g_array_append_val(lines, line);
    }
}

static CurveModel choose_gray_model(const CrossValidationError *errors)
{
    return errors[CURVE_POWER].rms <= errors[CURVE_MONOTONE].rms ? CURVE_POWER : CURVE_MONOTONE;
}

/* A more flexible model has a noisier slope, so it must be clearly better. */
static CurveModel choose_gun_model(const CrossValidationError *errors)
{
    CurveModel smooth = CURVE_POWER;
    if (errors[CURVE_POLYNOMIAL].rms < POLYNOMIAL_ERROR_RATIO * errors[CURVE_POWER].rms)
        smooth = CURVE_POLYNOMIAL;
    bool is_rough = errors[CURVE_MONOTONE].rms < MONOTONE_ERROR_RATIO * errors[smooth].rms;
    return is_rough ? CURVE_MONOTONE : smooth;
}

static Calibration *fit_ramp(const Readings *readings, bool is_gun, GError **error)
{
    g_autoptr(PooledReadings) pooled = pooled_readings_new(readings);
    UsableRange usable = find_usable_range(pooled);
    if (usable.count < MIN_USABLE_LEVELS) {
        fail(error,
             "%s: luminance changes over only %d level%s, and a fit needs %d; check the monitor's "
             "brightness and contrast settings",
             readings->name, usable.count, plural_suffix(usable.count), MIN_USABLE_LEVELS);
        return NULL;
    }
    Calibration *calibration = calibration_new(pooled->count);
    calibration->provenance = provenance_copy(&readings->provenance);
    calibration->drift_bound = drift_compute_bound(readings);
    copy_levels(calibration, pooled);
    collect_empty_lines(calibration->empty_lines, readings);

    calibration->errors[CURVE_POLYNOMIAL] = (CrossValidationError){.rms = NAN, .max = NAN};
    cross_validate(calibration, CURVE_POWER, &usable);
    cross_validate(calibration, CURVE_MONOTONE, &usable);
    if (is_gun)
        cross_validate(calibration, CURVE_POLYNOMIAL, &usable);
    calibration->model =
        is_gun ? choose_gun_model(calibration->errors) : choose_gray_model(calibration->errors);
    g_autoptr(Curve) power = fit_usable_range(CURVE_POWER, &usable, -1);
    g_autoptr(Curve) best = fit_usable_range(calibration->model, &usable, -1);
    calibration->power_law = power->power_law;
    calibration->min_level = usable.levels[0];
    calibration->max_level = usable.levels[usable.count - 1];
    calibration->min_cd_m2 = usable.min_cd_m2;
    calibration->max_cd_m2 = curve_evaluate(best, calibration->max_level);
    invert_curve(calibration, best);
    return calibration;
}

Calibration *calibration_fit_unvalidated(const Readings *readings, GError **error)
{
    return fit_ramp(readings, false, error);
}

Calibration *calibration_fit_gun(const Readings *readings, GError **error)
{
    return validate_readings(readings, error) ? fit_ramp(readings, true, error) : NULL;
}

Calibration *calibration_fit_gray(const Readings *readings, GError **error)
{
    return validate_readings(readings, error) ? fit_ramp(readings, false, error) : NULL;
}
