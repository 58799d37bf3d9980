#include "ica/report/paper_comparison.h"

#include "math/circular.h"
#include "math/statistics.h"

/* As in the paper, the moments of shifts omit this fraction at each end. */
static constexpr double TRIMMED_FRACTION = 0.005;

static void comparison_row_clear(void *data)
{
    ComparisonRow *row = data;
    g_free(row->key);
    g_free(row->label);
}

static void add_row(GArray *rows, const char *key, const char *label, const char *paper_value,
                    ValueFormat format, Estimate estimate)
{
    ComparisonRow row = {
        .key = g_strdup(key),
        .label = g_strdup(label),
        .paper_value = paper_value,
        .format = format,
        .estimate = estimate,
    };
    g_array_append_val(rows, row);
}

static Estimate make_point_estimate(double value)
{
    return (Estimate){.value = value, .low = NAN, .high = NAN};
}

static Estimate estimate_statistic(const IcaAnalysis *analysis, Statistic statistic,
                                   Quantity quantity, double trimmed_fraction)
{
    g_autofree double *values = ica_analysis_copy_values(analysis, quantity);
    BootstrapColumn column = {.values = values, .width = measure_get_width(quantity.measure)};
    if (trimmed_fraction > 0) {
        double low = ica_analysis_compute_quantile(analysis, quantity, trimmed_fraction);
        double high = ica_analysis_compute_quantile(analysis, quantity, 1 - trimmed_fraction);
        for (int i = 0; i < analysis->measures.component_count * column.width; i++)
            if (values[i] < low || values[i] > high)
                values[i] = NAN;
    }
    return bootstrap_estimate_statistic(analysis->bootstrap, statistic, column);
}

/* Of the measure's magnitude, like the next. */
static Estimate estimate_measure_median(const IcaAnalysis *analysis, Measure measure)
{
    return estimate_statistic(analysis, STATISTIC_MEDIAN,
                              (Quantity){.measure = measure, .absolute = true}, 0);
}

static Estimate estimate_fraction(const IcaAnalysis *analysis, Measure measure, double low,
                                  double high)
{
    return ica_analysis_estimate_fraction(
        analysis, (Quantity){.measure = measure, .absolute = true}, low, high);
}

static Estimate estimate_correlation(const IcaAnalysis *analysis, Measure x, Measure y)
{
    double *const *values = analysis->measures.values;
    return bootstrap_estimate_correlation(analysis->bootstrap,
                                          (BootstrapColumn){.values = values[x], .width = 1},
                                          (BootstrapColumn){.values = values[y], .width = 1});
}

static Estimate estimate_r2(const IcaAnalysis *analysis, Measure x, Measure y)
{
    Estimate r = estimate_correlation(analysis, x, y);
    bool includes_zero = r.low * r.high < 0;
    return (Estimate){
        .value = r.value * r.value,
        .low = includes_zero ? 0 : fmin(r.low * r.low, r.high * r.high),
        .high = fmax(r.low * r.low, r.high * r.high),
    };
}

static void add_component_rows(GArray *rows, const IcaAnalysis *analysis,
                               const IcaAnalysis *control)
{
    add_row(rows, "explained", "Variance kept by the whitening", "86.7%", VALUE_PERCENT_1,
            make_point_estimate(run_set_summarize(&analysis->runs).mean_explained_variance));
    add_row(rows, "binocular", "Binocular, with a ratio over 0.5", "75%", VALUE_PERCENT_1,
            estimate_fraction(analysis, MEASURE_BINOCULARITY, 0.5, 1));
    add_row(rows, "binocular_by_norm", "By the eyes' norms", "", VALUE_PERCENT_1,
            estimate_fraction(analysis, MEASURE_NORM_RATIO, 0.5, 1));
    add_row(rows, "binocular_by_amplitude", "By the fitted amplitudes", "75%", VALUE_PERCENT_1,
            estimate_fraction(analysis, MEASURE_AMPLITUDE_RATIO, 0.5, 1));
    add_row(rows, "ratio_over_0.8", "Ratio over 0.8", "72%", VALUE_PERCENT_1,
            estimate_fraction(analysis, MEASURE_BINOCULARITY, 0.8, 1));
    add_row(rows, "ratio_under_0.2", "Ratio under 0.2", "24%", VALUE_PERCENT_1,
            estimate_fraction(analysis, MEASURE_BINOCULARITY, 0, 0.2));
    add_row(rows, "control_under_0.125", "Control: ratio under 0.125", "98%", VALUE_PERCENT_1,
            estimate_fraction(control, MEASURE_BINOCULARITY, 0, 0.125));
    add_row(rows, "control_binocular", "Control: ratio over 0.5", "0.05%", VALUE_PERCENT_2,
            estimate_fraction(control, MEASURE_BINOCULARITY, 0.5, 1));
    add_row(rows, "control_binocular_by_norm", "By the eyes' norms", "", VALUE_PERCENT_2,
            estimate_fraction(control, MEASURE_NORM_RATIO, 0.5, 1));
    add_row(rows, "control_binocular_by_amplitude", "By the fitted amplitudes", "0.05%",
            VALUE_PERCENT_2, estimate_fraction(control, MEASURE_AMPLITUDE_RATIO, 0.5, 1));
    add_row(rows, "frequency", "Median frequency, cycles a pixel", "peak 0.17", VALUE_DECIMALS_3,
            estimate_measure_median(analysis, MEASURE_EYE_FREQUENCY));
    add_row(rows, "bandwidth", "Median bandwidth, octaves", "0.675", VALUE_DECIMALS_3,
            estimate_measure_median(analysis, MEASURE_EYE_BANDWIDTH));
}

static void add_log_gabor_rows(GArray *rows, const IcaAnalysis *analysis)
{
    const double *gabor_errors = analysis->measures.values[MEASURE_EYE_COMPARED_GABOR_ERROR];
    const double *log_errors = analysis->measures.values[MEASURE_EYE_COMPARED_LOG_GABOR_ERROR];
    int count = EYE_COUNT * analysis->measures.component_count;
    /* Relative to the errors' mean, and so from -2 to 2. */
    g_autofree double *differences = g_new(double, (size_t)count);
    for (int i = 0; i < count; i++)
        differences[i] = 2 * (log_errors[i] - gabor_errors[i]) / (log_errors[i] + gabor_errors[i]);
    BootstrapColumn column = {.values = differences, .width = EYE_COUNT};
    double tie = analysis->measures.criteria->tie_threshold;
    Estimate gabor_better, log_gabor_better;
    bootstrap_estimate_histogram(&gabor_better, analysis->bootstrap, column,
                                 (HistogramBins){.count = 1, .low = tie, .high = 2});
    bootstrap_estimate_histogram(&log_gabor_better, analysis->bootstrap, column,
                                 (HistogramBins){.count = 1, .low = -2, .high = -tie});

    add_row(rows, "gabor_better", "A Gabor fits the spectrum better", "37.3%", VALUE_PERCENT_1,
            gabor_better);
    add_row(rows, "log_gabor_better", "A log-Gabor fits it better", "19.0%", VALUE_PERCENT_1,
            log_gabor_better);
    add_row(rows, "gabor_error", "Median share of the spectrum that a Gabor misses", "",
            VALUE_PERCENT_1, estimate_measure_median(analysis, MEASURE_EYE_GABOR_ERROR));
    add_row(rows, "log_gabor_error", "The same for a log-Gabor", "", VALUE_PERCENT_1,
            estimate_measure_median(analysis, MEASURE_EYE_LOG_GABOR_ERROR));
    add_row(
        rows, "error_correlation", "Spearman's ρ of the two functions' errors", "0.99986",
        VALUE_DECIMALS_5,
        make_point_estimate(statistics_compute_rank_correlation(gabor_errors, log_errors, count)));
}

static void add_interocular_rows(GArray *rows, const IcaAnalysis *analysis)
{
    add_row(rows, "theta_r2", "r² of the eyes' orientations", "0.99", VALUE_DECIMALS_3,
            estimate_r2(analysis, MEASURE_LEFT_THETA, MEASURE_RIGHT_THETA));
    add_row(rows, "theta_mad", "Median orientation disparity, radians", "0.0196", VALUE_DECIMALS_4,
            estimate_measure_median(analysis, MEASURE_THETA_DISPARITY));
    add_row(rows, "theta_sd", "Its SD", "0.086", VALUE_DECIMALS_3,
            estimate_statistic(analysis, STATISTIC_STANDARD_DEVIATION,
                               (Quantity){.measure = MEASURE_THETA_DISPARITY}, 0));
    add_row(rows, "frequency_r2", "r² of the eyes' frequencies", "0.98", VALUE_DECIMALS_3,
            estimate_r2(analysis, MEASURE_LEFT_FREQUENCY, MEASURE_RIGHT_FREQUENCY));
    add_row(rows, "in_phase", "Phase disparity within π/4 of 0", "the lower peak", VALUE_PERCENT_1,
            estimate_fraction(analysis, MEASURE_PHASE_DISPARITY, 0, M_PI_4));
    add_row(rows, "in_antiphase", "Within π/4 of π", "the higher peak", VALUE_PERCENT_1,
            estimate_fraction(analysis, MEASURE_PHASE_DISPARITY, 3 * M_PI_4, M_PI));
}

typedef struct {
    const char *key, *label;
    Measure shift, cycles;
    /* The first two are NULL for a shift that is given only in cycles. */
    const char *paper_median, *paper_sd, *paper_kurtosis, *paper_under_half;
} ShiftAxis;

static const ShiftAxis SHIFT_AXES[] = {
    {.key = "horizontal",
     .label = "Horizontal",
     .shift = MEASURE_SHIFT_X,
     .cycles = MEASURE_CYCLES_X,
     .paper_median = "0.39",
     .paper_sd = "0.94",
     .paper_kurtosis = "3.52",
     .paper_under_half = "89.1%"},
    {.key = "vertical",
     .label = "Vertical",
     .shift = MEASURE_SHIFT_Y,
     .cycles = MEASURE_CYCLES_Y,
     .paper_median = "0.20",
     .paper_sd = "0.42",
     .paper_kurtosis = "3.70",
     .paper_under_half = "99.1%"},
    {.key = "orthogonal",
     .label = "Orthogonal to the bars",
     .shift = MEASURE_CYCLES_ORTHOGONAL,
     .cycles = MEASURE_CYCLES_ORTHOGONAL,
     .paper_kurtosis = "3.04",
     .paper_under_half = "98.0%"},
    {.key = "parallel",
     .label = "Parallel to the bars",
     .shift = MEASURE_CYCLES_PARALLEL,
     .cycles = MEASURE_CYCLES_PARALLEL,
     .paper_kurtosis = "1.52",
     .paper_under_half = "90.0%"},
};

static void add_axis_row(GArray *rows, const ShiftAxis *axis, const char *key, const char *label,
                         const char *paper_value, ValueFormat format, Estimate estimate)
{
    g_autofree char *full_key = g_strjoin("_", axis->key, key, NULL);
    g_autofree char *full_label = g_strjoin(": ", axis->label, label, NULL);
    add_row(rows, full_key, full_label, paper_value, format, estimate);
}

static void add_shift_rows(GArray *rows, const IcaAnalysis *analysis, const ShiftAxis *axis)
{
    Quantity shift = {.measure = axis->shift};
    if (axis->paper_median) {
        add_axis_row(rows, axis, "median", "median shift, pixels", axis->paper_median,
                     VALUE_DECIMALS_2, estimate_measure_median(analysis, axis->shift));
        add_axis_row(
            rows, axis, "sd", "SD, pixels", axis->paper_sd, VALUE_DECIMALS_2,
            estimate_statistic(analysis, STATISTIC_STANDARD_DEVIATION, shift, TRIMMED_FRACTION));
    }
    add_axis_row(rows, axis, "kurtosis", "excess kurtosis", axis->paper_kurtosis, VALUE_DECIMALS_2,
                 estimate_statistic(analysis, STATISTIC_EXCESS_KURTOSIS, shift, TRIMMED_FRACTION));
    add_axis_row(rows, axis, "under_half", "under half a cycle", axis->paper_under_half,
                 VALUE_PERCENT_1, estimate_fraction(analysis, axis->cycles, 0, 0.5));
}

/* In bits, between the horizontal and the vertical shift. */
static double compute_mutual_information(const IcaAnalysis *analysis)
{
    enum { BIN_COUNT = 33 };
    HistogramBins bins = {.count = BIN_COUNT, .low = -1, .high = 1};
    g_autofree double *counts =
        ica_analysis_compute_joint_histogram(analysis, (Quantity){.measure = MEASURE_CYCLES_X},
                                             bins, (Quantity){.measure = MEASURE_CYCLES_Y}, bins);
    double row_sums[BIN_COUNT] = {}, column_sums[BIN_COUNT] = {}, total = 0, bits = 0;
    for (int i = 0; i < BIN_COUNT * BIN_COUNT; i++) {
        row_sums[i / BIN_COUNT] += counts[i];
        column_sums[i % BIN_COUNT] += counts[i];
        total += counts[i];
    }
    for (int i = 0; i < BIN_COUNT * BIN_COUNT; i++)
        if (counts[i] > 0)
            bits += counts[i] * log2(counts[i] * total /
                                     (row_sums[i / BIN_COUNT] * column_sums[i % BIN_COUNT]));
    return bits / total;
}

static void add_joint_rows(GArray *rows, const IcaAnalysis *analysis)
{
    add_row(rows, "shift_r", "r of horizontal and vertical shifts, in cycles", "0.028",
            VALUE_DECIMALS_3, estimate_correlation(analysis, MEASURE_CYCLES_X, MEASURE_CYCLES_Y));
    add_row(rows, "shift_information",
            "Their mutual information, bits (33 × 33 bins within a cycle)", "0.085",
            VALUE_DECIMALS_3, make_point_estimate(compute_mutual_information(analysis)));

    /* Orientations and axes have a period of pi, so their angles are doubled. */
    int count = analysis->measures.component_count;
    g_autofree double *axes = ica_analysis_copy_values(
        analysis, (Quantity){.measure = MEASURE_SHIFT_DIRECTION, .factor = 2});
    g_autofree double *orientations =
        ica_analysis_copy_values(analysis, (Quantity){.measure = MEASURE_LEFT_THETA, .factor = 2});
    CircularCorrelation circular = circular_correlate(axes, orientations, count);
    add_row(rows, "direction_p", "Hodges–Ajne p, that the shifts' axes are uniform", "< 0.001",
            VALUE_P, make_point_estimate(circular_test_uniformity(axes, count)));
    add_row(rows, "direction_r", "Circular correlation of that axis with orientation", "−0.011",
            VALUE_DECIMALS_3, make_point_estimate(circular.correlation));
    add_row(rows, "direction_r_p", "Its p", "0.086", VALUE_P,
            make_point_estimate(circular.p_value));

    add_row(rows, "along_under_one", "Shift along the wave under a cycle", "97.7%", VALUE_PERCENT_1,
            estimate_fraction(analysis, MEASURE_CYCLES_ORTHOGONAL, 0, 1));
    add_row(rows, "combined_zero", "Combined disparity within ¼ cycle of 0", "35.6%",
            VALUE_PERCENT_1, estimate_fraction(analysis, MEASURE_COMBINED_CYCLES, 0, 0.25));
    add_row(rows, "combined_half", "Within ¼ cycle of ±½", "46.7%", VALUE_PERCENT_1,
            estimate_fraction(analysis, MEASURE_COMBINED_CYCLES, 0.25, 0.75));
}

GArray *paper_comparison_compute(const IcaAnalysis *analysis, const IcaAnalysis *control)
{
    GArray *rows = g_array_new(false, false, sizeof(ComparisonRow));
    g_array_set_clear_func(rows, comparison_row_clear);
    add_component_rows(rows, analysis, control);
    add_log_gabor_rows(rows, analysis);
    if (!ica_analysis_has_disparities(analysis))
        return rows;
    add_interocular_rows(rows, analysis);
    for (size_t i = 0; i < G_N_ELEMENTS(SHIFT_AXES); i++)
        add_shift_rows(rows, analysis, &SHIFT_AXES[i]);
    add_joint_rows(rows, analysis);
    return rows;
}

static char *format_value(double value, ValueFormat format)
{
    static const int DECIMALS[] = {[VALUE_PERCENT_1] = 1,  [VALUE_PERCENT_2] = 2,
                                   [VALUE_DECIMALS_2] = 2, [VALUE_DECIMALS_3] = 3,
                                   [VALUE_DECIMALS_4] = 4, [VALUE_DECIMALS_5] = 5,
                                   [VALUE_P] = 3};
    if (!isfinite(value))
        return g_strdup("no data");
    if (format == VALUE_P && value < 0.001)
        return g_strdup("< 0.001");
    if (format == VALUE_PERCENT_1 || format == VALUE_PERCENT_2)
        return g_strdup_printf("%.*f%%", DECIMALS[format], 100 * value);
    return g_strdup_printf("%.*f", DECIMALS[format], value);
}

void paper_comparison_add_table(HtmlDocument *document, const GArray *rows)
{
    html_add_header_row(document, "Figure|Paper|Here|95% interval");
    for (unsigned i = 0; i < rows->len; i++) {
        const ComparisonRow *row = &g_array_index(rows, ComparisonRow, i);
        g_autofree char *value = format_value(row->estimate.value, row->format);
        g_autofree char *low = format_value(row->estimate.low, row->format);
        g_autofree char *high = format_value(row->estimate.high, row->format);
        html_add_row(document);
        html_add_cell(document, HTML_DATA_CELL, "%s", row->label);
        html_add_cell(document, HTML_DATA_CELL, "%s", row->paper_value);
        html_add_cell(document, HTML_HEADER_CELL, "%s", value);
        if (isfinite(row->estimate.value) && isfinite(row->estimate.low))
            html_add_cell(document, HTML_DATA_CELL, "%s to %s", low, high);
        else
            html_add_cell(document, HTML_DATA_CELL, "%s", "");
    }
}
