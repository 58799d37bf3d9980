/* Summaries of plain arrays. Each is NAN where there are too few values. */
#pragma once

double statistics_compute_mean(const double *values, int count);

/* The sample standard deviation. */
double statistics_compute_sd(const double *values, int count);

/* Ascending, in place. */
void statistics_sort(double *values, int count);

/* The quantile at `probability` (0 to 1), interpolated between order statistics. */
double statistics_compute_quantile(const double *values, int count, double probability);
double statistics_compute_median(const double *values, int count);

/* A standard deviation that outliers do not move: 1.4826 median absolute deviations. */
double statistics_compute_robust_sd(const double *values, int count);

/* The least-squares line of y on x, and Pearson's correlation. */
typedef struct {
    double intercept, slope, correlation;
} LinearFit;

LinearFit statistics_fit_line(const double *x, const double *y, int count);

/* Counts the values in `bins` equal bins from `low` to `high`, and writes their centers. */
void statistics_compute_histogram(double *centers, double *counts, int bins, double low,
                                  double high, const double *values, int count);

/* The quantile of a distribution with those masses, which need not add up to 1, in equal bins. */
double statistics_find_histogram_quantile(const double *masses, int bins, double low, double high,
                                          double probability);

/* The bin of a value; the last includes `high`. -1 outside them, and for NAN. */
static inline int statistics_find_bin(double value, int bins, double low, double high)
{
    if (value == high)
        return bins - 1;
    if (!(value >= low && value < high))
        return -1;
    return (int)((value - low) / (high - low) * bins * (1 - 1e-15));
}

/* Spearman's, of the pairs that have no NAN. */
double statistics_compute_rank_correlation(const double *x, const double *y, int count);
