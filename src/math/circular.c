#include "math/circular.h"

#include "math/distributions.h"
#include "math/statistics.h"

#include <glib.h>
#include <math.h>

/* The fewest of the sorted angles that lie on one side of a diameter. */
static int count_min_in_half_circle(const double *sorted, int count)
{
    int min_count = count;
    for (int start = 0, end = 0; start < count; start++) {
        while (end < start + count &&
               sorted[end % count] + (end >= count ? 2 * M_PI : 0) < sorted[start] + M_PI)
            end++;
        min_count = MIN(min_count, count - (end - start));
    }
    return min_count;
}

double circular_test_uniformity(const double *angles, int count)
{
    g_autofree double *sorted = g_new(double, (size_t)count + 1);
    int n = 0;
    for (int i = 0; i < count; i++)
        if (isfinite(angles[i]))
            sorted[n++] = remainder(angles[i], 2 * M_PI);
    if (n < 2)
        return NAN;
    statistics_sort(sorted, n);
    int min_count = count_min_in_half_circle(sorted, n);
    double excess = n - 2.0 * min_count;
    /* The formula falls again where the split is nearly even, and no test would reject. */
    if (excess * excess < n)
        return 1;
    return fmin(1, 2 * excess * distribution_compute_binomial_pmf(min_count, n, 0.5));
}

/* Of the entries at which `paired` is finite too. */
static double compute_mean_angle(const double *angles, const double *paired, int count)
{
    double sine_sum = 0, cosine_sum = 0;
    for (int i = 0; i < count; i++)
        if (isfinite(angles[i] + paired[i])) {
            sine_sum += sin(angles[i]);
            cosine_sum += cos(angles[i]);
        }
    return atan2(sine_sum, cosine_sum);
}

static double convert_length_to_sd(double resultant_length)
{
    return sqrt(-2 * log(CLAMP(resultant_length, 0, 1)));
}

CircularSummary circular_summarize(const double *angles, int count)
{
    if (count == 0)
        return (CircularSummary){.mean = NO_ESTIMATE, .sd = NO_ESTIMATE};
    double mean = compute_mean_angle(angles, angles, count);
    g_autofree double *cosines = g_new(double, count);
    g_autofree double *sines = g_new(double, count);
    for (int i = 0; i < count; i++) {
        cosines[i] = cos(angles[i] - mean);
        sines[i] = sin(angles[i] - mean);
    }
    Estimate length = estimate_mean(cosines, count);
    double margin = asin(estimate_mean(sines, count).high / length.value);
    return (CircularSummary){
        .mean = estimate_from_margin(mean, margin),
        .sd = count > 1 ? estimate_transform(length, convert_length_to_sd) : NO_ESTIMATE,
    };
}

CircularCorrelation circular_correlate(const double *first, const double *second, int count)
{
    double mean_a = compute_mean_angle(first, second, count);
    double mean_b = compute_mean_angle(second, first, count);
    double ab = 0, aa = 0, bb = 0, aabb = 0;
    int pair_count = 0;
    for (int i = 0; i < count; i++) {
        double a = sin(first[i] - mean_a), b = sin(second[i] - mean_b);
        if (!isfinite(a + b))
            continue;
        pair_count++;
        ab += a * b;
        aa += a * a;
        bb += b * b;
        aabb += a * a * b * b;
    }
    if (pair_count < 3)
        return (CircularCorrelation){.correlation = NAN, .p_value = NAN};
    return (CircularCorrelation){.correlation = ab / sqrt(aa * bb),
                                 .p_value = erfc(fabs(ab) / sqrt(2 * aabb))};
}
