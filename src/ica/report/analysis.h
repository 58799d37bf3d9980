/* The runs of one directory, with the measures of their components and bootstrap statistics of
 * those. */
#pragma once

#include "ica/measures.h"
#include "ica/run_files.h"
#include "math/bootstrap.h"

typedef struct {
    bool use_basis; /* analyzes the basis functions instead of the filters */
    const Criteria *criteria;
    double arcmin_per_image_pixel;
    uint64_t seed; /* of the bootstrap */
} IcaAnalysisOptions;

typedef struct {
    RunSet runs;
    const float *components; /* [component][eye][patch_size][patch_size], in `runs` */
    int patch_size;
    double arcmin_per_pixel; /* of a patch */
    Measures measures;
    Bootstrap *bootstrap; /* of the components */
} IcaAnalysis;

/* Fits the components, and writes the fits to the directory as CSV. If it has no runs, the analysis
 * is empty. `analysis` must be zeroed, and must be cleared even after a failure. */
bool ica_analysis_load(IcaAnalysis *analysis, const char *directory, IcaAnalysisOptions options,
                       GError **error);
void ica_analysis_clear(IcaAnalysis *analysis);

bool ica_analysis_is_empty(const IcaAnalysis *analysis);

/* Whether enough components remain after the exclusions to describe their disparities. */
bool ica_analysis_has_disparities(const IcaAnalysis *analysis);

/* A measure or its magnitude, times a factor. */
typedef struct {
    Measure measure;
    bool absolute;
    double factor; /* 0 stands for 1 */
} Quantity;

/* A new array, laid out like the measure's values. */
double *ica_analysis_copy_values(const IcaAnalysis *analysis, Quantity quantity);

/* Of the values that are not NAN. */
double ica_analysis_compute_quantile(const IcaAnalysis *analysis, Quantity quantity,
                                     double probability);

/* The fraction of the values that lie from `low` to `high`; NAN for an empty analysis. */
Estimate ica_analysis_estimate_fraction(const IcaAnalysis *analysis, Quantity quantity, double low,
                                        double high);

/* A new [y_bins.count][x_bins.count] array of counts. The measures must have the same width. */
double *ica_analysis_compute_joint_histogram(const IcaAnalysis *analysis, Quantity x,
                                             HistogramBins x_bins, Quantity y,
                                             HistogramBins y_bins);
