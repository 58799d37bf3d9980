#include "math/bootstrap.h"

#include "base/random_streams.h"
#include "math/statistics.h"

#include <stdlib.h>

/* The first sample is the data themselves. */
enum { SAMPLE_COUNT = BOOTSTRAP_RESAMPLE_COUNT + 1 };

struct Bootstrap {
    int item_count;
    uint8_t (*draws)[SAMPLE_COUNT]; /* how often each item is in each sample */
};

typedef double SampleValues[SAMPLE_COUNT];

Bootstrap *bootstrap_new(int item_count, uint64_t seed)
{
    Bootstrap *bootstrap = g_new(Bootstrap, 1);
    *bootstrap = (Bootstrap){.item_count = item_count,
                             .draws = g_malloc0_n((size_t)item_count, SAMPLE_COUNT)};
    for (int sample = 0; sample < SAMPLE_COUNT; sample++) {
        Random random = random_stream(seed, STREAM_BOOTSTRAP, (uint64_t)sample);
        for (size_t i = 0; i < (size_t)item_count; i++) {
            size_t item = sample == 0 ? i : random_below(&random, (size_t)item_count);
            bootstrap->draws[item][sample]++;
        }
    }
    return bootstrap;
}

void bootstrap_free(Bootstrap *bootstrap)
{
    if (bootstrap)
        g_free(bootstrap->draws);
    g_free(bootstrap);
}

static void add_weighted(SampleValues sums, const Bootstrap *bootstrap, int item, double value)
{
    const uint8_t *draws = bootstrap->draws[item];
#pragma omp simd
    for (int sample = 0; sample < SAMPLE_COUNT; sample++)
        sums[sample] += draws[sample] * value;
}

/* A resample may lack the values that a statistic needs. */
static Estimate summarize_samples(SampleValues statistics)
{
    int count = 0;
    for (int sample = 1; sample < SAMPLE_COUNT; sample++)
        if (isfinite(statistics[sample]))
            statistics[++count] = statistics[sample];
    return (Estimate){.value = statistics[0],
                      .low = statistics_compute_quantile(statistics + 1, count, 0.025),
                      .high = statistics_compute_quantile(statistics + 1, count, 0.975)};
}

typedef struct {
    double value;
    int item;
} ItemValue;

static int compare_values(const void *first, const void *second)
{
    double a = ((const ItemValue *)first)->value, b = ((const ItemValue *)second)->value;
    return (a > b) - (a < b);
}

static Estimate resample_median(const Bootstrap *bootstrap, BootstrapColumn column)
{
    g_autofree ItemValue *entries =
        g_new(ItemValue, (size_t)bootstrap->item_count * (size_t)column.width + 1);
    SampleValues totals = {}, cumulative_counts = {}, medians;
    size_t count = 0;
    for (int i = 0; i < bootstrap->item_count * column.width; i++)
        if (isfinite(column.values[i])) {
            entries[count++] = (ItemValue){.value = column.values[i], .item = i / column.width};
            add_weighted(totals, bootstrap, i / column.width, 1);
        }
    qsort(entries, count, sizeof *entries, compare_values);
    for (int sample = 0; sample < SAMPLE_COUNT; sample++)
        medians[sample] = NAN;
    for (size_t i = 0; i < count; i++) {
        for (int sample = 0; sample < SAMPLE_COUNT; sample++)
            medians[sample] =
                2 * cumulative_counts[sample] < totals[sample] ? entries[i].value : medians[sample];
        add_weighted(cumulative_counts, bootstrap, entries[i].item, 1);
    }
    return summarize_samples(medians);
}

enum { MOMENT_COUNT = 5 };

/* `m` has the raw moments, by their order. */
static double compute_from_moments(Statistic statistic, const double m[MOMENT_COUNT])
{
    if (statistic == STATISTIC_MEAN)
        return m[1];
    double variance = m[2] - m[1] * m[1];
    if (statistic == STATISTIC_STANDARD_DEVIATION)
        return sqrt(variance);
    double fourth = m[4] - 4 * m[1] * m[3] + 6 * m[1] * m[1] * m[2] - 3 * pow(m[1], 4);
    return fourth / (variance * variance) - 3;
}

Estimate bootstrap_estimate_statistic(const Bootstrap *bootstrap, Statistic statistic,
                                      BootstrapColumn column)
{
    if (statistic == STATISTIC_MEDIAN)
        return resample_median(bootstrap, column);
    int power_count = statistic == STATISTIC_MEAN ? 2 : MOMENT_COUNT;
    SampleValues power_sums[MOMENT_COUNT] = {}, statistics;
    for (int i = 0; i < bootstrap->item_count * column.width; i++) {
        if (!isfinite(column.values[i]))
            continue;
        double term = 1;
        for (int power = 0; power < power_count; power++) {
            add_weighted(power_sums[power], bootstrap, i / column.width, term);
            term *= column.values[i];
        }
    }
    for (int sample = 0; sample < SAMPLE_COUNT; sample++) {
        double moments[MOMENT_COUNT];
        for (int power = 0; power < MOMENT_COUNT; power++)
            moments[power] = power_sums[power][sample] / power_sums[0][sample];
        statistics[sample] = compute_from_moments(statistic, moments);
    }
    return summarize_samples(statistics);
}

Estimate bootstrap_estimate_correlation(const Bootstrap *bootstrap, BootstrapColumn x,
                                        BootstrapColumn y)
{
    enum { N, X, Y, XX, XY, YY, TERMS };
    SampleValues sums[TERMS] = {}, statistics;
    for (int i = 0; i < bootstrap->item_count * x.width; i++) {
        double a = x.values[i], b = y.values[i];
        const double terms[TERMS] = {1, a, b, a * a, a * b, b * b};
        for (int term = 0; term < TERMS && isfinite(a + b); term++)
            add_weighted(sums[term], bootstrap, i / x.width, terms[term]);
    }
    for (int i = 0; i < SAMPLE_COUNT; i++)
        statistics[i] = (sums[N][i] * sums[XY][i] - sums[X][i] * sums[Y][i]) /
                        sqrt((sums[N][i] * sums[XX][i] - sums[X][i] * sums[X][i]) *
                             (sums[N][i] * sums[YY][i] - sums[Y][i] * sums[Y][i]));
    return summarize_samples(statistics);
}

void bootstrap_estimate_histogram(Estimate *fractions, const Bootstrap *bootstrap,
                                  BootstrapColumn column, HistogramBins bins)
{
    /* The last is for values outside. */
    g_autofree SampleValues *counts = g_new0(SampleValues, (size_t)bins.count + 1);
    for (int i = 0; i < bootstrap->item_count * column.width; i++) {
        double value = column.values[i];
        if (!isfinite(value))
            continue;
        int bin = statistics_find_bin(value, bins.count, bins.low, bins.high);
        if (bin < 0)
            bin = bins.cumulative && value < bins.low ? 0 : bins.count;
        add_weighted(counts[bin], bootstrap, i / column.width, 1);
    }
    SampleValues totals = {}, below = {};
    for (int bin = 0; bin <= bins.count; bin++)
        for (int sample = 0; sample < SAMPLE_COUNT; sample++)
            totals[sample] += counts[bin][sample];
    for (int bin = 0; bin < bins.count; bin++) {
        SampleValues statistics;
        for (int sample = 0; sample < SAMPLE_COUNT; sample++) {
            below[sample] += counts[bin][sample];
            statistics[sample] = (bins.cumulative ? below : counts[bin])[sample] / totals[sample];
        }
        fractions[bin] = summarize_samples(statistics);
    }
}
