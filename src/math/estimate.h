/* Estimates with 95% intervals. Whatever the data are too few for is NAN. */
#pragma once

#include "math/inference.h"

/* The standard normal quantile at 0.975. */
static constexpr double Z_95 = 1.959963984540054;

typedef struct {
    double value, low, high;
} Estimate;

static constexpr Estimate NO_ESTIMATE = {NAN, NAN, NAN};

static inline Estimate estimate_from_margin(double value, double margin)
{
    return (Estimate){.value = value, .low = value - margin, .high = value + margin};
}

/* `factor` is positive. */
static inline Estimate estimate_scale(Estimate estimate, double factor)
{
    return (Estimate){factor * estimate.value, factor * estimate.low, factor * estimate.high};
}

/* Applies a monotonic function to all three numbers. */
Estimate estimate_transform(Estimate estimate, double (*transform)(double));

/* With Jeffreys' interval. */
Estimate estimate_proportion(Proportion proportion);

/* With Student's interval. */
Estimate estimate_mean(const double *values, int count);

/* With the chi-squared interval, which assumes a normal distribution. */
Estimate estimate_sd(const double *values, int count);

/* With the narrowest pair of symmetric order statistics that covers at least 95%. */
Estimate estimate_median(const double *values, int count);

typedef struct {
    Estimate slope, intercept;
} LineEstimate;

/* Ordinary least squares, with Student's intervals. */
LineEstimate estimate_line(const double *x, const double *y, int count);

/* second - first, of independent estimates, by the method of variance estimates recovery (Zou and
 * Donner 2008), which allows asymmetric intervals. */
Estimate estimate_difference(Estimate first, Estimate second);
