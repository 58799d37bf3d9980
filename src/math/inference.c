#include "math/inference.h"

#include "math/distributions.h"
#include "math/statistics.h"

#include <glib.h>
#include <stdlib.h>

Interval proportion_compute_interval(Proportion proportion)
{
    if (proportion.count == 0)
        return (Interval){NAN, NAN};
    int failures = proportion.count - proportion.successes;
    double a = proportion.successes + 0.5, b = failures + 0.5;
    return (Interval){
        .low = proportion.successes ? distribution_find_beta_quantile(0.025, a, b) : 0,
        .high = failures ? distribution_find_beta_quantile(0.975, a, b) : 1,
    };
}

double inference_test_t(double t, double degrees_of_freedom)
{
    if (!(degrees_of_freedom > 0))
        return NAN;
    double x = degrees_of_freedom / (degrees_of_freedom + t * t);
    return distribution_compute_beta_cdf(x, degrees_of_freedom / 2, 0.5);
}

double inference_test_mean(const double *values, int count)
{
    double mean = statistics_compute_mean(values, count);
    double t = mean == 0 ? 0 : mean * sqrt(count) / statistics_compute_sd(values, count);
    return inference_test_t(t, count - 1);
}

static double sum_squared_deviations(const double *values, int count)
{
    return count > 1 ? (count - 1) * pow(statistics_compute_sd(values, count), 2) : 0;
}

double inference_test_group_means(const double *values, const int *sizes, int group_count)
{
    int count = 0;
    double within_groups = 0;
    for (int group = 0; group < group_count; group++) {
        within_groups += sum_squared_deviations(values + count, sizes[group]);
        count += sizes[group];
    }
    double total = sum_squared_deviations(values, count);
    if (count <= group_count || total == 0)
        return NAN;
    return distribution_compute_beta_cdf(fmin(1, within_groups / total),
                                         (count - group_count) / 2.0, (group_count - 1) / 2.0);
}

double inference_test_correlation(double correlation, int count)
{
    double t = correlation * sqrt((count - 2) / fmax(0, 1 - correlation * correlation));
    return inference_test_t(t, count - 2);
}

double inference_test_binomial(Proportion observed, double chance)
{
    if (observed.successes == 0)
        return isnan(chance) ? NAN : 1;
    return distribution_compute_beta_cdf(chance, observed.successes,
                                         observed.count - observed.successes + 1);
}

double inference_test_binomial_below(Proportion observed, double chance)
{
    Proportion failures = {.successes = observed.count - observed.successes,
                           .count = observed.count};
    return inference_test_binomial(failures, 1 - chance);
}

double inference_test_uniformity(const int *counts, int category_count)
{
    double expected = 0, statistic = 0;
    for (int i = 0; i < category_count; i++)
        expected += (double)counts[i] / category_count;
    for (int i = 0; i < category_count; i++)
        statistic += (counts[i] - expected) * (counts[i] - expected) / expected;
    return distribution_compute_chi_squared_tail(statistic, category_count - 1);
}

double inference_test_permutation(int only_first, int only_second, Random *random)
{
    /* The data count as one of the permutations. */
    int count = only_first + only_second, extreme_count = 1;
    for (int permutation = 0; permutation < PERMUTATION_COUNT; permutation++) {
        int first = 0;
        for (int i = 0; i < count; i++)
            first += (int)(random_bits(random) & 1);
        extreme_count += abs(2 * first - count) >= abs(only_first - only_second);
    }
    return extreme_count / (PERMUTATION_COUNT + 1.0);
}

void inference_adjust_p_values(double *p_values, int count)
{
    g_autofree double *sorted = g_memdup2(p_values, (size_t)count * sizeof(double));
    statistics_sort(sorted, count);
    for (int i = 0; i < count; i++) {
        double adjusted = 1;
        for (int rank = count; rank > 0 && sorted[rank - 1] >= p_values[i]; rank--)
            adjusted = fmin(adjusted, sorted[rank - 1] * count / rank);
        p_values[i] = adjusted;
    }
}

double inference_compute_deviance(Proportion observed, double predicted)
{
    int failures = observed.count - observed.successes;
    double value = proportion_get_value(observed), log_ratio = 0;
    if (observed.successes > 0)
        log_ratio += observed.successes * log(value / predicted);
    if (failures > 0)
        log_ratio += failures * log((1 - value) / (1 - predicted));
    return 2 * log_ratio;
}

DevianceMoments inference_compute_deviance_moments(int count, double actual, double predicted)
{
    double mean = 0, mean_square = 0;
    for (int successes = 0; successes <= count; successes++) {
        double mass = distribution_compute_binomial_pmf(successes, count, actual);
        Proportion outcome = {.successes = successes, .count = count};
        double deviance = inference_compute_deviance(outcome, predicted);
        mean += mass * deviance;
        mean_square += mass * deviance * deviance;
    }
    return (DevianceMoments){.mean = mean, .variance = fmax(0, mean_square - mean * mean)};
}

double inference_test_deviance(const Proportion *observed, const double *predicted, int count,
                               int parameter_count)
{
    double deviance = 0, mean = 0, variance = 0;
    for (int i = 0; i < count; i++) {
        DevianceMoments moments =
            inference_compute_deviance_moments(observed[i].count, predicted[i], predicted[i]);
        deviance += inference_compute_deviance(observed[i], predicted[i]);
        mean += moments.mean;
        variance += moments.variance;
    }
    double scale = variance / (2 * mean);
    double degrees_of_freedom = fmax(1, (mean - parameter_count) / scale);
    return distribution_compute_chi_squared_tail(deviance / scale, degrees_of_freedom);
}
