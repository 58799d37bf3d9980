#include "analysis/measures/classification_image.h"
#include "analysis/measures/dprime.h"
#include "analysis/measures/duration.h"
#include "analysis/measures/psychometric.h"
#include "analysis/measures/setting.h"
#include "math/statistics.h"
#include "math/von_mises.h"
#include "report/analysis_details.h"
#include "report/analysis_plot.h"
#include "report/analysis_tables.h"
#include "report/thresholds.h"

enum {
    MAX_PLOTTED_LEVELS = 16,
    POOLED_POINT_COUNT = 6,
    CURVE_POINT_COUNT = 121,
    MAX_ROC_BARS = 16
};

static Series create_series(const DetailRows *rows, int index)
{
    return analysis_create_series(
        analysis_format_condition(rows->analysis, &rows->rows[index]->condition), index);
}

/* The fit that goes with a series of data. */
static Series create_curve(const DetailRows *rows, const Series *data)
{
    const char *label =
        data->label ? analysis_format(rows->analysis, "%s, fit", data->label) : "Fit";
    return (Series){
        .label = label, .is_unlisted = true, .style = SERIES_LINE, .color = data->color};
}

/* An adaptive procedure leaves a few trials at each of many levels, so neighbors are pooled. */
static bool plot_level_counts(Figure *figure, const LevelGroup *group, Series series)
{
    unsigned level_count = group->counts->len, trial_count = group->trials->len;
    bool is_pooled = level_count > MAX_PLOTTED_LEVELS || trial_count < 5 * level_count ||
                     level_group_get_procedure(group).is_adaptive;
    int min_count = is_pooled ? (int)trial_count / POOLED_POINT_COUNT : 1,
        remaining = (int)trial_count;
    g_autofree double *levels = g_new0(double, level_count + 1);
    g_autofree Proportion *proportions = g_new0(Proportion, level_count + 1);
    bool is_logarithmic = level_group_has_log_axis(group);
    for (unsigned i = 0; i < level_count; i++) {
        LevelCount count = g_array_index(group->counts, LevelCount, i);
        Proportion *point = &proportions[series.count];
        point->successes += count.correct.successes;
        point->count += count.correct.count;
        levels[series.count] +=
            count.correct.count * (is_logarithmic ? log(count.level) : count.level);
        remaining -= count.correct.count;
        if (remaining > 0 && (point->count < min_count || 2 * remaining < min_count))
            continue;
        double position = levels[series.count] / point->count;
        levels[series.count++] = is_logarithmic ? exp(position) : position;
    }
    series.x = levels;
    report_plot_proportions(figure, series, proportions);
    return is_pooled;
}

void detail_plot_psychometric(const DetailRows *rows)
{
    const Analysis *analysis = rows->analysis;
    if (!rows->observer)
        return;
    const char *answer = analysis->spec.answer;
    g_autoptr(Figure) figure = figure_new(
        analysis->level_label,
        answer ? analysis_format(analysis, "Proportion “%s”", answer) : "Proportion correct");
    bool is_logarithmic = true, is_pooled = false;
    for (int i = 0; i < rows->count; i++) {
        const PsychometricDetail *detail = rows->rows[i]->detail;
        Series data = create_series(rows, i);
        is_logarithmic &= level_group_has_log_axis(detail->group);
        if (detail->fit.status == THRESHOLD_ESTIMATED)
            report_plot_psychometric_function(figure, create_curve(rows, &data), detail->group,
                                              &detail->fit.function);
        is_pooled |= plot_level_counts(figure, detail->group, data);
    }
    if (is_logarithmic)
        figure_set_log_x(figure);
    figure_include_point(figure, NAN, 1);
    figure_set_reference_line(
        figure, answer ? 0.5 : ((const PsychometricDetail *)rows->rows[0]->detail)->group->chance);
    analysis_add_figure(
        rows->report, analysis, figure, "functions", rows->observer,
        analysis_format(
            analysis,
            "Fitted psychometric functions. %sEach error bar is a 95%% Jeffreys interval.",
            is_pooled ? "Points pool neighbouring levels. " : ""));
}

static void plot_roc(Figure *figure, const GArray *points, Series series)
{
    series.count = (int)points->len + 2;
    series.is_connected = true;
    g_autofree double *x = g_new0(double, series.count);
    g_autofree Estimate *y = g_new0(Estimate, series.count);
    for (unsigned i = 0; i < points->len; i++) {
        RocPoint point = g_array_index(points, RocPoint, i);
        x[i + 1] = point.false_alarm_rate.value;
        y[i + 1] = points->len > MAX_ROC_BARS ? estimate_from_margin(point.hit_rate.value, NAN)
                                              : point.hit_rate;
    }
    x[series.count - 1] = 1;
    y[series.count - 1] = estimate_from_margin(1, 0);
    series.x = x;
    report_plot_estimates(figure, series, y);
}

void detail_plot_roc(const DetailRows *rows)
{
    g_autoptr(Figure) figure = figure_new("False-alarm rate", "Hit rate");
    figure_set_square(figure);
    for (int i = 0; i < rows->count; i++)
        if (rows->rows[i]->detail)
            plot_roc(figure, rows->rows[i]->detail, create_series(rows, i));
    if (!figure_is_empty(figure))
        analysis_add_figure(
            rows->report, rows->analysis, figure, "roc", rows->observer,
            rows->observer
                ? "The ROC. Each error bar is the hit rate's 95% Jeffreys interval."
                : "The ROC, from the observers' mean rates. Error bars are 95% confidence "
                  "intervals of the hit rate across observers (Student's t).");
}

static GArray *list_values(const Analysis *analysis, const TrialList *trials)
{
    if (analysis->spec.measure == ANALYSIS_DURATION)
        return duration_list_holds(analysis, trials);
    GArray *values = g_array_new(false, false, sizeof(double));
    for (unsigned i = 0; i < trials->len; i++)
        g_array_append_vals(values,
                            &(double){setting_get_value(analysis, trial_list_get(trials, i))}, 1);
    return values;
}

enum { MAX_BINS = 36, MIN_DISTRIBUTION_VALUES = 10 };

typedef struct {
    int count; /* 0 if there are too few values */
    double low, high;
} Bins;

/* The same for every figure of an analysis. Whole numbers, such as ratings, get a bin each. */
static Bins choose_bins(const Analysis *analysis)
{
    const ResultQuantity *quantity = &analysis->table->quantities[0];
    g_autoptr(GArray) values = list_values(analysis, analysis->trials);
    double min = INFINITY, max = -INFINITY;
    bool are_integers = true;
    for (unsigned i = 0; i < values->len; i++) {
        double value = g_array_index(values, double, i);
        min = fmin(min, value);
        max = fmax(max, value);
        are_integers &= value == floor(value);
    }
    if (values->len < MIN_DISTRIBUTION_VALUES || min == max)
        return (Bins){};
    if (quantity->scale == SCALE_CIRCULAR)
        return (Bins){.count = 25, .low = quantity->min, .high = quantity->min + quantity->period};
    if (are_integers && max - min < MAX_BINS)
        return (Bins){.count = (int)(max - min) + 1, .low = min - 0.5, .high = max + 0.5};
    double values_per_row = (double)values->len / analysis->table->rows->len;
    return (Bins){.count = (int)CLAMP(1.5 * sqrt(values_per_row), 6, 24),
                  .low = analysis->spec.measure == ANALYSIS_DURATION ? 0 : min,
                  .high = max};
}

static void plot_mixture(Figure *figure, Series series, const VonMisesMixture *mixture, Bins bins)
{
    double x[CURVE_POINT_COUNT], y[CURVE_POINT_COUNT], period = bins.high - bins.low;
    for (int i = 0; i < CURVE_POINT_COUNT; i++) {
        x[i] = bins.low + period * i / (CURVE_POINT_COUNT - 1);
        y[i] =
            von_mises_evaluate_mixture(mixture, 2 * M_PI * x[i] / period) * 2 * M_PI / bins.count;
    }
    series.count = CURVE_POINT_COUNT;
    series.x = x;
    series.y = y;
    figure_add_series(figure, &series);
}

static void plot_histogram(Figure *figure, const DetailRows *rows, int index, Bins bins)
{
    const ResultRow *row = rows->rows[index];
    g_autoptr(GArray) values = list_values(rows->analysis, row->trials);
    double centers[MAX_BINS], fractions[MAX_BINS];
    statistics_compute_histogram(centers, fractions, bins.count, bins.low, bins.high,
                                 (const double *)values->data, (int)values->len);
    for (int i = 0; i < bins.count; i++)
        fractions[i] /= values->len;
    Series series = create_series(rows, index);
    if (row->detail)
        plot_mixture(figure, create_curve(rows, &series), row->detail, bins);
    series.style = rows->count == 1 && !series.label ? SERIES_BARS : series.style;
    series.is_connected = series.style != SERIES_BARS && !row->detail;
    series.count = bins.count;
    series.x = centers;
    series.y = fractions;
    figure_add_series(figure, &series);
}

void detail_plot_distribution(const DetailRows *rows)
{
    const Analysis *analysis = rows->analysis;
    Bins bins = choose_bins(analysis);
    if (bins.count == 0)
        return;
    bool is_duration = analysis->spec.measure == ANALYSIS_DURATION;
    g_autoptr(Figure) figure = figure_new(
        analysis->level_label, is_duration ? "Proportion of holds" : "Proportion of trials");
    figure_include_point(figure, bins.low, 0);
    figure_include_point(figure, bins.high, 0);
    for (int i = 0; i < rows->count; i++)
        plot_histogram(figure, rows, i, bins);
    analysis_add_figure(
        rows->report, analysis, figure, "distribution", rows->observer,
        analysis_format(analysis, "The distribution%s, in bins of %.3g.%s",
                        rows->observer ? "" : " over all observers",
                        (bins.high - bins.low) / bins.count,
                        rows->rows[0]->detail ? " A line is the fitted mixture." : ""));
}

/* Through the cell that differs most reliably from 0. */
static void plot_profile(const DetailRows *rows, const ClassificationImage *image,
                         const char *condition)
{
    int row = image->peak / image->width;
    g_autofree double *x = g_new0(double, image->width);
    g_autofree Estimate *y = g_new0(Estimate, image->width);
    for (int i = 0; i < image->width; i++) {
        x[i] = (i + 0.5 - image->width / 2.0) * image->cell_px;
        y[i] = estimate_from_margin(image->values[row * image->width + i],
                                    Z_95 * image->standard_errors[row * image->width + i]);
    }
    g_autoptr(Figure) figure =
        figure_new("Horizontal position (px)", "Difference in noise contrast");
    figure_set_reference_line(figure, 0);
    report_plot_estimates(figure,
                          (Series){.label = *condition ? condition : NULL,
                                   .style = SERIES_LINE,
                                   .color = PLOT_BLUE,
                                   .count = image->width,
                                   .x = x},
                          y);
    analysis_add_figure(rows->report, rows->analysis, figure, "profile", rows->observer,
                        analysis_format(rows->analysis,
                                        "Row %d of the image, which has its largest |z|. The band "
                                        "is each cell's 95%% confidence interval.",
                                        row + 1));
}

void detail_plot_classification_images(const DetailRows *rows)
{
    const Analysis *analysis = rows->analysis;
    for (int i = 0; i < rows->count; i++) {
        const ClassificationImage *image = rows->rows[i]->detail;
        if (!image)
            continue;
        const char *condition = analysis_format_condition(analysis, &rows->rows[i]->condition);
        g_autoptr(Figure) figure = figure_new("Horizontal position (px)", "Vertical position (px)");
        int count = image->width * image->height;
        g_autofree double *values = g_new(double, count);
        for (int j = 0; j < count; j++)
            values[j] = image->values[(image->height - 1 - j / image->width) * image->width +
                                      j % image->width];
        double right = image->width * image->cell_px / 2.0,
               top = image->height * image->cell_px / 2.0;
        figure_set_heatmap(figure, &(Heatmap){.label = "Difference in noise contrast",
                                              .values = values,
                                              .columns = image->width,
                                              .rows = image->height,
                                              .left = -right,
                                              .right = right,
                                              .bottom = -top,
                                              .top = top,
                                              .is_image = true});
        analysis_add_figure(rows->report, analysis, figure, "image", rows->observer,
                            analysis_format(analysis,
                                            "%s%sLighter noise at the light cells favours “%s”. %d "
                                            "of %d cells are significant (|z| > %.2f).",
                                            condition, *condition ? ". " : "",
                                            analysis->spec.answer, image->significant_count, count,
                                            image->critical_z));
        plot_profile(rows, image, condition);
    }
}
