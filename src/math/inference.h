/* Hypothesis tests and intervals. A test returns its p value, which is two-sided unless stated. */
#pragma once

#include "base/random.h"

#include <math.h>

enum { PERMUTATION_COUNT = 2000 };

typedef struct {
    double low, high;
} Interval;

typedef struct {
    int successes, count;
} Proportion;

static inline void proportion_add(Proportion *proportion, bool success)
{
    proportion->successes += success;
    proportion->count++;
}

/* NAN if the count is 0. */
static inline double proportion_get_value(Proportion proportion)
{
    return proportion.count ? (double)proportion.successes / proportion.count : NAN;
}

static inline double proportion_get_standard_error(Proportion proportion)
{
    double value = proportion_get_value(proportion);
    return sqrt(value * (1 - value) / proportion.count);
}

/* The Jeffreys 95% interval, which unlike the standard error does not vanish at 0 and 1. */
Interval proportion_compute_interval(Proportion proportion);

double inference_test_t(double t, double degrees_of_freedom);

/* That the mean is 0: Student's test. 1 if all values are 0. */
double inference_test_mean(const double *values, int count);

/* That the groups have equal means: a one-way analysis of variance. `values` has the `sizes[0]` of
 * the first group, then those of the next. NAN if they are all equal. */
double inference_test_group_means(const double *values, const int *sizes, int group_count);

/* That the correlation of `count` pairs is zero: Wald's test of the slope. */
double inference_test_correlation(double correlation, int count);

/* One-sided: the probability of at least, or at most, that many successes. */
double inference_test_binomial(Proportion observed, double chance);
double inference_test_binomial_below(Proportion observed, double chance);

/* That all categories are equally likely: Pearson's chi-squared test. */
double inference_test_uniformity(const int *counts, int category_count);

/* That two models predict the same trials equally well, given how many each alone gets right:
 * PERMUTATION_COUNT random swaps. */
double inference_test_permutation(int only_first, int only_second, Random *random);

/* Benjamini and Hochberg's adjustment for the false discovery rate, in place. */
void inference_adjust_p_values(double *p_values, int count);

/* The binomial deviance of the successes from a predicted probability. */
double inference_compute_deviance(Proportion observed, double predicted);

typedef struct {
    double mean, variance;
} DevianceMoments;

/* The exact moments of that deviance, over `count` trials that succeed with probability `actual`.
 */
DevianceMoments inference_compute_deviance_moments(int count, double actual, double predicted);

/* That the counts are binomial with the predicted probabilities, which were fitted with
 * `parameter_count` parameters. The deviance is referred to a chi-squared distribution that is
 * scaled to its exact moments, so small counts are allowed. */
double inference_test_deviance(const Proportion *observed, const double *predicted, int count,
                               int parameter_count);
