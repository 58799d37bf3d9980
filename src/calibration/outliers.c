#include "calibration/outliers.h"

#include "calibration/critical_value.h"
#include "math/monotone.h"
#include "math/statistics.h"

#include <math.h>

enum { NEIGHBOR_COUNT = 4, MIN_LEVELS_FOR_ROBUST_SD = 10, MIN_LEVELS_FOR_RMS = 3 };

static constexpr double FALSE_ALARM_RATE = 0.005; /* of each test, for a whole file */
/* With few degrees of freedom the critical value would let a misplaced decimal point pass. */
static constexpr double MAX_CRITICAL_T = 14;

/* Smaller deviations never count: a fraction of the reading, and one of the luminance range. */
static constexpr double REPEAT_TOLERANCE = 0.04;
static constexpr double REPEAT_RANGE_TOLERANCE = 0.005;
static constexpr double DECREASE_TOLERANCE = 0.01;
/* Relative; where there are too few readings to estimate the noise. */
static constexpr double UNKNOWN_NOISE_LIMIT = 0.04;

/* With few levels the residuals also hold the curvature and any second typo, so their limit is
 * capped: at a fraction of the reading, and at one of the luminance range. */
static constexpr double FEW_LEVELS_CRITICAL_T = 6;
static constexpr double MAX_FEW_LEVELS_LIMIT = 0.2;
static constexpr double MAX_FEW_LEVELS_RANGE_LIMIT = 0.05;

/* The largest deviation that noise explains has a relative and an absolute part. */
typedef struct {
    double relative, absolute_cd_m2;
} NoiseLimit;

static double get_noise_limit(const NoiseLimit *limit, double cd_m2)
{
    return hypot(limit->relative * cd_m2, limit->absolute_cd_m2);
}

static double find_critical_t(int test_count, double degrees_of_freedom)
{
    double t = critical_value_find_t(FALSE_ALARM_RATE / test_count,
                                     ROBUST_SD_EFFICIENCY * degrees_of_freedom);
    return fmin(t, MAX_CRITICAL_T);
}

static bool fail_outlier(const char *name, int line, double cd_m2, double expected_cd_m2,
                         GError **error)
{
    return fail(error,
                "%s:%d: %.4g cd/m² is an outlier: the other readings predict about %.4g. Correct "
                "it, or pass --ignore-lines %d",
                name, line, cd_m2, expected_cd_m2, line);
}

/* The line through the two nearest other levels. */
static double predict_linearly(const PooledReadings *pooled, int index)
{
    int left = index - 1;
    int right = index + 1;
    if (index == 0)
        left = 2;
    if (index == pooled->count - 1)
        right = index - 2;
    const double *x = pooled->levels;
    const double *y = pooled->medians;
    return y[left] + (y[right] - y[left]) * (x[index] - x[left]) / (x[right] - x[left]);
}

/* The median SD of repeats at levels [first, end), or 0 if fewer than 3 have repeats. Adds to
 * *degrees_of_freedom. */
static double estimate_repeat_sd(const PooledReadings *pooled, int first, int end, bool is_relative,
                                 int *degrees_of_freedom)
{
    g_autofree double *estimates = g_new0(double, pooled->count);
    int count = 0;
    for (int index = first; index < end; index++) {
        int level_degrees = pooled_readings_count_repeats(pooled, index) - 1;
        double sd = pooled->sd[index] / (is_relative ? pooled->medians[index] : 1);
        if (!isfinite(sd))
            continue;
        /* The median of a sample SD is below the true one (Wilson and Hilferty). */
        estimates[count++] = sd / pow(1 - 2 / (9.0 * level_degrees), 1.5);
        *degrees_of_freedom += level_degrees;
    }
    return count >= 3 ? statistics_compute_median(estimates, count) : 0;
}

/* The darkest third of the levels shows absolute noise, and the others relative noise. */
static NoiseLimit estimate_repeat_noise(const PooledReadings *pooled)
{
    int dark_count = pooled->count / 3;
    int bright_degrees = 0;
    int dark_degrees = 0;
    double relative = estimate_repeat_sd(pooled, dark_count, pooled->count, true, &bright_degrees);
    double absolute = estimate_repeat_sd(pooled, 0, dark_count, false, &dark_degrees);
    double t = find_critical_t(pooled->offsets[pooled->count], MAX(bright_degrees, 1));
    return (NoiseLimit){.relative = t * relative, .absolute_cd_m2 = t * absolute};
}

static bool check_level_repeats(const char *name, const PooledReadings *pooled, int index,
                                const NoiseLimit *noise, GError **error)
{
    double median = pooled->medians[index];
    const Reading *repeats = &pooled->sorted[pooled->offsets[index]];
    int count = pooled_readings_count_repeats(pooled, index);
    double tolerance = fmax(REPEAT_TOLERANCE * median, REPEAT_RANGE_TOLERANCE * pooled->range);
    /* The median has noise of its own. */
    tolerance = fmax(tolerance, get_noise_limit(noise, median) * sqrt(1 + 1.0 / MAX(count - 1, 1)));
    if (count == 2 && fabs(repeats[0].cd_m2 - repeats[1].cd_m2) > tolerance) {
        /* Of two, the outlier is the one further from the adjacent levels. */
        double predicted = predict_linearly(pooled, index);
        int outlier = fabs(repeats[1].cd_m2 - predicted) > fabs(repeats[0].cd_m2 - predicted);
        return fail_outlier(name, repeats[outlier].line, repeats[outlier].cd_m2,
                            repeats[1 - outlier].cd_m2, error);
    }
    for (int i = 0; i < count; i++)
        if (fabs(repeats[i].cd_m2 - median) > tolerance)
            return fail_outlier(name, repeats[i].line, repeats[i].cd_m2, median, error);
    return true;
}

/* What the nearest levels predict for `index`, without `excluded_index` (or -1). */
static double interpolate_neighbors(const PooledReadings *pooled, int index, int excluded_index)
{
    double x[2 * NEIGHBOR_COUNT];
    double y[2 * NEIGHBOR_COUNT];
    int count = 0;
    int last = MIN(index + NEIGHBOR_COUNT, pooled->count - 1);
    for (int i = MAX(index - NEIGHBOR_COUNT, 0); i <= last; i++) {
        if (i != index && i != excluded_index) {
            x[count] = pooled->levels[i];
            y[count] = pooled->means[i];
            count++;
        }
    }
    return monotone_interpolate(x, y, count, pooled->levels[index]);
}

/* Writes the residuals of levels [first, end) about their neighbors' prediction, all without
 * `excluded_index` (or -1), and returns their count. */
static int list_residuals(const PooledReadings *pooled, int first, int end, int excluded_index,
                          bool is_relative, double *residuals)
{
    int count = 0;
    for (int index = first; index < end; index++) {
        double predicted = interpolate_neighbors(pooled, index, excluded_index);
        double residual = (pooled->means[index] - predicted) / (is_relative ? predicted : 1);
        if (isfinite(residual) && index != excluded_index)
            residuals[count++] = residual;
    }
    return count;
}

/* The inner level that deviates most from its neighbors' prediction. */
static int find_largest_deviation(const PooledReadings *pooled)
{
    int largest = 1;
    double max_deviation = 0;
    for (int index = 1; index < pooled->count - 1; index++) {
        double deviation = fabs(pooled->means[index] - interpolate_neighbors(pooled, index, -1));
        if (deviation > max_deviation) {
            max_deviation = deviation;
            largest = index;
        }
    }
    return largest;
}

/* The largest deviation from their neighbors that the noise of levels [first, end) explains. */
static double estimate_level_limit(const PooledReadings *pooled, int first, int end,
                                   bool is_relative)
{
    g_autofree double *residuals = g_new0(double, pooled->count);
    int count = list_residuals(pooled, first, end, -1, is_relative, residuals);
    int bright_count = pooled->count - pooled->count / 3;
    if (count >= MIN_LEVELS_FOR_ROBUST_SD)
        return find_critical_t(pooled->count, bright_count) *
               statistics_compute_robust_sd(residuals, count);
    /* A typo and its two neighbors would move the median of so few, so it is left out instead. */
    count =
        list_residuals(pooled, first, end, find_largest_deviation(pooled), is_relative, residuals);
    double sum_of_squares = 0;
    for (int i = 0; i < count; i++)
        sum_of_squares += residuals[i] * residuals[i];
    if (count < MIN_LEVELS_FOR_RMS)
        return 0;
    double cap = is_relative ? MAX_FEW_LEVELS_LIMIT : MAX_FEW_LEVELS_RANGE_LIMIT * pooled->range;
    return fmin(FEW_LEVELS_CRITICAL_T * sqrt(sum_of_squares / count), cap);
}

static NoiseLimit estimate_level_noise(const PooledReadings *pooled)
{
    int dark_count = pooled->count / 3;
    return (NoiseLimit){
        .relative = estimate_level_limit(pooled, dark_count, pooled->count - 1, true),
        .absolute_cd_m2 = estimate_level_limit(pooled, 1, dark_count, false),
    };
}

/* White has neighbors on one side only, so it is compared with their extrapolation: linear or, if
 * that is higher, by a power law. */
static bool check_white(const char *name, const PooledReadings *pooled, const NoiseLimit *noise,
                        GError **error)
{
    int last = pooled->count - 1;
    const double *x = pooled->levels + last;
    const double *y = pooled->means + last;
    double gamma = fmin(log(y[-1] / y[-2]) / log(x[-1] / x[-2]), 4);
    double predicted = fmax(predict_linearly(pooled, last), y[-1] * pow(x[0] / x[-1], gamma));
    double tolerance = 0.03 * y[-1] + get_noise_limit(noise, y[-1]) + 0.6 * fabs(predicted - y[-1]);
    bool can_extrapolate = y[-1] > 0.98 * y[-2];
    if (can_extrapolate && y[0] - predicted > tolerance)
        return fail_outlier(name, pooled->lines[last], y[0], predicted, error);
    return true;
}

/* A typo deviates from its neighbors' prediction, and they agree once it is excluded. At a real
 * bend they agree less without it. Returns the deviation in cd/m², or 0 if it is no typo. */
static double get_spike_height(const PooledReadings *pooled, int index, const NoiseLimit *noise)
{
    double predicted = interpolate_neighbors(pooled, index, -1);
    double deviation = fabs(pooled->means[index] - predicted);
    bool is_large = deviation > 0.01 * pooled->range ||
                    (deviation > 0.002 * pooled->range && deviation > 0.3 * predicted);
    if (!is_large || deviation <= get_noise_limit(noise, predicted))
        return 0;
    for (int i = MAX(index - 2, 1); i <= MIN(index + 2, pooled->count - 2); i++)
        if (i != index &&
            deviation <= 5 * fabs(pooled->means[i] - interpolate_neighbors(pooled, i, index)))
            return 0;
    return deviation;
}

static bool check_spikes(const char *name, const PooledReadings *pooled, const NoiseLimit *noise,
                         GError **error)
{
    int highest = 0;
    double max_height = 0;
    for (int index = 1; index < pooled->count - 1; index++) {
        double height = get_spike_height(pooled, index, noise);
        if (height > max_height) {
            max_height = height;
            highest = index;
        }
    }
    return highest == 0 || fail_outlier(name, pooled->lines[highest], pooled->means[highest],
                                        interpolate_neighbors(pooled, highest, -1), error);
}

static bool check_monotonic(const char *name, const PooledReadings *pooled, const NoiseLimit *noise,
                            GError **error)
{
    const double *y = pooled->means;
    int peak = 0;
    for (int index = 1; index < pooled->count; index++) {
        double tolerance = DECREASE_TOLERANCE * pooled->range +
                           fmax(DECREASE_TOLERANCE * y[index], get_noise_limit(noise, y[index]));
        if (y[peak] - y[index] > tolerance)
            return fail(error,
                        "%s: luminance falls from %.4g cd/m² (line %d) to %.4g (line %d) as the "
                        "level rises. Correct the wrong line, or skip it with --ignore-lines",
                        name, y[peak], pooled->lines[peak], y[index], pooled->lines[index]);
        if (y[index] > y[peak])
            peak = index;
    }
    return true;
}

bool outliers_check(const char *name, const PooledReadings *pooled, GError **error)
{
    NoiseLimit level_noise = estimate_level_noise(pooled);
    NoiseLimit repeat_noise = estimate_repeat_noise(pooled);
    /* If only a reference level has repeats, the other levels show the noise. */
    const NoiseLimit *reading_noise = repeat_noise.relative > 0 ? &repeat_noise : &level_noise;
    for (int index = 0; index < pooled->count; index++)
        if (!check_level_repeats(name, pooled, index, reading_noise, error))
            return false;

    double root_repeat_count = sqrt((double)pooled->offsets[pooled->count] / pooled->count);
    NoiseLimit noise = {
        .relative = fmax(level_noise.relative, repeat_noise.relative / root_repeat_count),
        .absolute_cd_m2 =
            fmax(level_noise.absolute_cd_m2, repeat_noise.absolute_cd_m2 / root_repeat_count),
    };
    if (repeat_noise.relative == 0 &&
        pooled->count - 1 - pooled->count / 3 < MIN_LEVELS_FOR_ROBUST_SD)
        noise.relative = fmax(noise.relative, UNKNOWN_NOISE_LIMIT);
    return check_white(name, pooled, &noise, error) && check_spikes(name, pooled, &noise, error) &&
           check_monotonic(name, pooled, &noise, error);
}
