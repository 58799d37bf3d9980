/* The bootstrap: statistics with intervals, all from one set of resamples of some items. A column
 * has the same number of values for each item; NAN stands for a missing one. An estimate is
 * that of the data, with the central 95% of the resamples'; all NAN if there are no values. */
#pragma once

#include "math/estimate.h"

#include <glib.h>

enum { BOOTSTRAP_RESAMPLE_COUNT = 200 };

typedef struct Bootstrap Bootstrap;

Bootstrap *bootstrap_new(int item_count, uint64_t seed);
void bootstrap_free(Bootstrap *bootstrap);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bootstrap, bootstrap_free)

typedef struct {
    const double *values;
    int width; /* values per item */
} BootstrapColumn;

typedef enum {
    STATISTIC_MEAN,
    STATISTIC_MEDIAN,
    STATISTIC_STANDARD_DEVIATION,
    STATISTIC_EXCESS_KURTOSIS
} Statistic;

/* A median is the lower of two middle values, and moments are over n. */
Estimate bootstrap_estimate_statistic(const Bootstrap *bootstrap, Statistic statistic,
                                      BootstrapColumn column);

/* Pearson's, of two columns of one width. */
Estimate bootstrap_estimate_correlation(const Bootstrap *bootstrap, BootstrapColumn x,
                                        BootstrapColumn y);

typedef struct {
    int count;
    double low, high;
    bool cumulative; /* then each has all values below its upper edge */
} HistogramBins;

/* Each bin's fraction of all the values, those outside the bins too. */
void bootstrap_estimate_histogram(Estimate *fractions, const Bootstrap *bootstrap,
                                  BootstrapColumn column, HistogramBins bins);
