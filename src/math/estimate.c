#include "math/estimate.h"

#include "math/distributions.h"
#include "math/statistics.h"

#include <glib.h>

Estimate estimate_transform(Estimate estimate, double (*transform)(double))
{
    double a = transform(estimate.low), b = transform(estimate.high);
    return (Estimate){.value = transform(estimate.value), .low = fmin(a, b), .high = fmax(a, b)};
}

Estimate estimate_proportion(Proportion proportion)
{
    Interval interval = proportion_compute_interval(proportion);
    return (Estimate){proportion_get_value(proportion), interval.low, interval.high};
}

Estimate estimate_mean(const double *values, int count)
{
    double standard_error = statistics_compute_sd(values, count) / sqrt(count);
    return estimate_from_margin(statistics_compute_mean(values, count),
                                distribution_find_t_quantile(0.975, count - 1) * standard_error);
}

Estimate estimate_sd(const double *values, int count)
{
    double sd = statistics_compute_sd(values, count), degrees_of_freedom = count - 1;
    double upper = distribution_find_chi_squared_quantile(0.975, degrees_of_freedom);
    double lower = distribution_find_chi_squared_quantile(0.025, degrees_of_freedom);
    return (Estimate){.value = sd,
                      .low = sd * sqrt(degrees_of_freedom / upper),
                      .high = sd * sqrt(degrees_of_freedom / lower)};
}

Estimate estimate_median(const double *values, int count)
{
    Estimate median = estimate_from_margin(statistics_compute_median(values, count), NAN);
    /* The median lies below the value of a rank if fewer than that many values lie below it. */
    int rank = 0;
    double tail = distribution_compute_binomial_pmf(0, count, 0.5);
    while (tail <= 0.025)
        tail += distribution_compute_binomial_pmf(++rank, count, 0.5);
    if (rank == 0)
        return median;
    g_autofree double *sorted = g_memdup2(values, sizeof(double) * (size_t)count);
    statistics_sort(sorted, count);
    median.low = sorted[rank - 1];
    median.high = sorted[count - rank];
    return median;
}

LineEstimate estimate_line(const double *x, const double *y, int count)
{
    LinearFit line = statistics_fit_line(x, y, count);
    double mean_x = statistics_compute_mean(x, count), x_squares = 0, residual_squares = 0;
    for (int i = 0; i < count; i++) {
        x_squares += pow(x[i] - mean_x, 2);
        residual_squares += pow(y[i] - line.intercept - line.slope * x[i], 2);
    }
    double margin =
        distribution_find_t_quantile(0.975, count - 2) * sqrt(residual_squares / (count - 2));
    return (LineEstimate){
        .slope = estimate_from_margin(line.slope, margin / sqrt(x_squares)),
        .intercept = estimate_from_margin(line.intercept,
                                          margin * sqrt(1.0 / count + mean_x * mean_x / x_squares)),
    };
}

Estimate estimate_difference(Estimate first, Estimate second)
{
    double value = second.value - first.value;
    return (Estimate){
        .value = value,
        .low = value - hypot(second.value - second.low, first.high - first.value),
        .high = value + hypot(second.high - second.value, first.value - first.low),
    };
}
