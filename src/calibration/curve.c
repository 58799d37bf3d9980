#include "calibration/curve.h"

#include "math/monotone.h"
#include "math/statistics.h"

#include <math.h>

static constexpr double MIN_GAMMA = 0.2;
static constexpr double MAX_GAMMA = 6.0;
static constexpr double NOISE_FLOOR_FRACTION = 0.05; /* of the brightest reading */

const char *curve_model_get_name(CurveModel model)
{
    static const char *const names[CURVE_MODEL_COUNT] = {
        [CURVE_POWER] = "power", [CURVE_MONOTONE] = "monotone", [CURVE_POLYNOMIAL] = "polynomial"};
    return names[model];
}

/* Sets the best offset and gain for one gamma, and returns the sum of squared residuals. */
static double fit_offset_and_gain(Curve *curve, double gamma)
{
    double mean = statistics_compute_mean(curve->cd_m2, curve->count);
    double sum_x = 0;
    double sum_xx = 0;
    double sum_xy = 0;
    double sum_yy = 0;
    for (int i = 0; i < curve->count; i++) {
        double x = pow(curve->levels[i], gamma);
        double y = curve->cd_m2[i] - mean;
        sum_x += x;
        sum_xx += x * x;
        sum_xy += x * y;
        sum_yy += y * y;
    }
    double gain = sum_xy / (sum_xx - sum_x * sum_x / curve->count);
    curve->power_law = (PowerLaw){
        .offset_cd_m2 = mean - gain * sum_x / curve->count,
        .gain_cd_m2 = gain,
        .gamma = gamma,
    };
    return sum_yy - gain * sum_xy;
}

/* Golden-section search: the other two parameters are linear. */
static void fit_power_law(Curve *curve)
{
    const double golden = (sqrt(5) - 1) / 2;
    double near = MIN_GAMMA;
    double far = MAX_GAMMA;
    double best = far + golden * (near - far);
    double best_error = fit_offset_and_gain(curve, best);
    while (fabs(far - near) > 1e-6) {
        double probe = near + golden * (far - near);
        double probe_error = fit_offset_and_gain(curve, probe);
        if (probe_error < best_error) {
            near = best;
            best = probe;
            best_error = probe_error;
        } else {
            far = near;
            near = probe;
        }
    }
    fit_offset_and_gain(curve, best);
}

/* The noise of a reading is taken to be proportional to it, above a floor. */
static void fit_polynomial(Curve *curve)
{
    double floor_cd_m2 = 0;
    for (int i = 0; i < curve->count; i++)
        floor_cd_m2 = fmax(floor_cd_m2, NOISE_FLOOR_FRACTION * curve->cd_m2[i]);
    g_autofree double *weights = g_new0(double, (unsigned)curve->count);
    for (int i = 0; i < curve->count; i++)
        weights[i] = pow(fabs(curve->cd_m2[i]) + floor_cd_m2, -2);
    curve->polynomial = polynomial_fit(curve->levels, curve->cd_m2, weights, curve->count);
}

Curve *curve_fit(CurveModel model, const double *levels, const double *cd_m2, int count,
                 int excluded_index)
{
    Curve *curve = g_new(Curve, 1);
    *curve = (Curve){.model = model, .levels = g_new(double, count), .cd_m2 = g_new(double, count)};
    for (int i = 0; i < count; i++) {
        curve->levels[curve->count] = levels[i];
        curve->cd_m2[curve->count] = cd_m2[i];
        curve->count += i != excluded_index;
    }
    if (model == CURVE_POWER)
        fit_power_law(curve);
    else if (model == CURVE_POLYNOMIAL)
        fit_polynomial(curve);
    else
        monotone_regress(curve->cd_m2, curve->count);
    return curve;
}

double curve_evaluate(const Curve *curve, double level)
{
    const PowerLaw *law = &curve->power_law;
    if (curve->model == CURVE_POWER)
        return law->offset_cd_m2 + law->gain_cd_m2 * pow(level, law->gamma);
    if (curve->model == CURVE_POLYNOMIAL)
        return polynomial_evaluate(&curve->polynomial, level);
    return monotone_interpolate(curve->levels, curve->cd_m2, curve->count, level);
}

void curve_free(Curve *curve)
{
    if (!curve)
        return;
    g_free(curve->levels);
    g_free(curve->cd_m2);
    g_free(curve);
}
