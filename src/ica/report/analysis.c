#include "ica/report/analysis.h"

#include "base/log.h"
#include "math/statistics.h"

enum { MIN_COMPONENTS_FOR_DISPARITIES = 10 };

bool ica_analysis_load(IcaAnalysis *analysis, const char *directory, IcaAnalysisOptions options,
                       GError **error)
{
    if (!run_set_read(&analysis->runs, directory, NULL, error))
        return false;
    const NpyArray *array = options.use_basis ? &analysis->runs.basis : &analysis->runs.filters;
    int count = (int)array->shape[0], size = (int)array->shape[2];
    if (count == 0)
        return true;
    analysis->components = array->values;
    analysis->patch_size = size;
    analysis->arcmin_per_pixel =
        options.arcmin_per_image_pixel * analysis->runs.infos[0].settings.scale;

    log_info("%s: fitting both eyes of %d components.", directory, count);
    int patch_count = EYE_COUNT * count;
    g_autofree PatchFit *fits = g_new0(PatchFit, (size_t)patch_count);
    patch_fits_compute(fits, array->values, patch_count, size);
    analysis->measures = measures_compute(array->values, fits, count, size, options.criteria);
    analysis->bootstrap = bootstrap_new(count, options.seed);
    g_autofree char *path =
        g_build_filename(directory, options.use_basis ? "basis-gabors.csv" : "gabors.csv", NULL);
    return patch_fits_write_csv(fits, patch_count, path, error);
}

void ica_analysis_clear(IcaAnalysis *analysis)
{
    run_set_clear(&analysis->runs);
    measures_clear(&analysis->measures);
    bootstrap_free(analysis->bootstrap);
}

bool ica_analysis_is_empty(const IcaAnalysis *analysis)
{
    return analysis->measures.component_count == 0;
}

bool ica_analysis_has_disparities(const IcaAnalysis *analysis)
{
    return analysis->measures.exclusion_counts[EXCLUSION_NONE] >= MIN_COMPONENTS_FOR_DISPARITIES;
}

static int count_values(const IcaAnalysis *analysis, Quantity quantity)
{
    return analysis->measures.component_count * measure_get_width(quantity.measure);
}

double *ica_analysis_copy_values(const IcaAnalysis *analysis, Quantity quantity)
{
    int count = count_values(analysis, quantity);
    double factor = quantity.factor != 0 ? quantity.factor : 1;
    double *values = g_new0(double, (size_t)count + 1);
    for (int i = 0; i < count; i++) {
        double value = analysis->measures.values[quantity.measure][i];
        values[i] = factor * (quantity.absolute ? fabs(value) : value);
    }
    return values;
}

double ica_analysis_compute_quantile(const IcaAnalysis *analysis, Quantity quantity,
                                     double probability)
{
    g_autofree double *values = ica_analysis_copy_values(analysis, quantity);
    int finite_count = 0;
    for (int i = 0; i < count_values(analysis, quantity); i++)
        if (isfinite(values[i]))
            values[finite_count++] = values[i];
    return statistics_compute_quantile(values, finite_count, probability);
}

Estimate ica_analysis_estimate_fraction(const IcaAnalysis *analysis, Quantity quantity, double low,
                                        double high)
{
    Estimate fraction = {.value = NAN, .low = NAN, .high = NAN};
    if (ica_analysis_is_empty(analysis))
        return fraction;
    g_autofree double *values = ica_analysis_copy_values(analysis, quantity);
    BootstrapColumn column = {.values = values, .width = measure_get_width(quantity.measure)};
    bootstrap_estimate_histogram(&fraction, analysis->bootstrap, column,
                                 (HistogramBins){.count = 1, .low = low, .high = high});
    return fraction;
}

double *ica_analysis_compute_joint_histogram(const IcaAnalysis *analysis, Quantity x,
                                             HistogramBins x_bins, Quantity y, HistogramBins y_bins)
{
    g_autofree double *x_values = ica_analysis_copy_values(analysis, x);
    g_autofree double *y_values = ica_analysis_copy_values(analysis, y);
    double *counts = g_new0(double, (size_t)x_bins.count *(size_t)y_bins.count);
    for (int i = 0; i < count_values(analysis, x); i++) {
        int column = statistics_find_bin(x_values[i], x_bins.count, x_bins.low, x_bins.high);
        int row = statistics_find_bin(y_values[i], y_bins.count, y_bins.low, y_bins.high);
        if (column >= 0 && row >= 0)
            counts[row * x_bins.count + column]++;
    }
    return counts;
}
