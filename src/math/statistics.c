#include "math/statistics.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

double statistics_compute_mean(const double *values, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i];
    return count > 0 ? sum / count : NAN;
}

double statistics_compute_sd(const double *values, int count)
{
    double mean = statistics_compute_mean(values, count);
    double squares = 0;
    for (int i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    return count > 1 ? sqrt(squares / (count - 1)) : NAN;
}

static int compare_doubles(const void *first, const void *second)
{
    double a = *(const double *)first;
    double b = *(const double *)second;
    return (a > b) - (a < b);
}

void statistics_sort(double *values, int count)
{
    if (count > 1)
        qsort(values, (size_t)count, sizeof(double), compare_doubles);
}

double statistics_compute_quantile(const double *values, int count, double probability)
{
    if (count < 1)
        return NAN;
    g_autofree double *sorted = g_memdup2(values, sizeof(double) * (size_t)count);
    statistics_sort(sorted, count);
    double position = probability * (count - 1);
    int below = (int)position;
    int above = MIN(below + 1, count - 1);
    return sorted[below] + (position - below) * (sorted[above] - sorted[below]);
}

double statistics_compute_median(const double *values, int count)
{
    return statistics_compute_quantile(values, count, 0.5);
}

double statistics_compute_robust_sd(const double *values, int count)
{
    double median = statistics_compute_median(values, count);
    g_autofree double *deviations = g_new(double, count);
    for (int i = 0; i < count; i++)
        deviations[i] = fabs(values[i] - median);
    return 1.4826 * statistics_compute_median(deviations, count);
}

LinearFit statistics_fit_line(const double *x, const double *y, int count)
{
    double mean_x = statistics_compute_mean(x, count), mean_y = statistics_compute_mean(y, count);
    double xx = 0, xy = 0, yy = 0;
    for (int i = 0; i < count; i++) {
        xx += (x[i] - mean_x) * (x[i] - mean_x);
        xy += (x[i] - mean_x) * (y[i] - mean_y);
        yy += (y[i] - mean_y) * (y[i] - mean_y);
    }
    return (LinearFit){.intercept = mean_y - mean_x * xy / xx,
                       .slope = xy / xx,
                       .correlation = xy / sqrt(xx * yy)};
}

void statistics_compute_histogram(double *centers, double *counts, int bins, double low,
                                  double high, const double *values, int count)
{
    for (int bin = 0; bin < bins; bin++) {
        centers[bin] = low + (high - low) * (bin + 0.5) / bins;
        counts[bin] = 0;
    }
    for (int i = 0; i < count; i++) {
        int bin = statistics_find_bin(values[i], bins, low, high);
        if (bin >= 0)
            counts[bin]++;
    }
}

double statistics_find_histogram_quantile(const double *masses, int bins, double low, double high,
                                          double probability)
{
    double remaining = probability * bins * statistics_compute_mean(masses, bins);
    for (int i = 0; i < bins; i++) {
        if (remaining < masses[i])
            return low + (high - low) * (i + remaining / masses[i]) / bins;
        remaining -= masses[i];
    }
    return high;
}

/* How many of the sorted values lie below `value`, or also at it. */
static int count_below(const double *sorted, int count, double value, bool inclusive)
{
    int low = 0;
    while (low < count) {
        int middle = low + (count - low) / 2;
        if (sorted[middle] < value || (inclusive && sorted[middle] == value))
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* Twice the mean rank among ties, less 1, which correlates as the rank does. */
static void replace_by_ranks(double *values, int count)
{
    g_autofree double *sorted = g_memdup2(values, sizeof(double) * (size_t)count);
    statistics_sort(sorted, count);
    for (int i = 0; i < count; i++)
        values[i] = count_below(sorted, count, values[i], false) +
                    count_below(sorted, count, values[i], true);
}

double statistics_compute_rank_correlation(const double *x, const double *y, int count)
{
    g_autofree double *ranks = g_new(double, 2 * (size_t)count + 1);
    int pair_count = 0;
    for (int i = 0; i < count; i++)
        if (!isnan(x[i] + y[i])) {
            ranks[pair_count] = x[i];
            ranks[count + pair_count++] = y[i];
        }
    replace_by_ranks(ranks, pair_count);
    replace_by_ranks(ranks + count, pair_count);
    return statistics_fit_line(ranks, ranks + count, pair_count).correlation;
}
