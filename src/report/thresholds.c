#include "report/thresholds.h"

#include "analysis/performance.h"
#include "analysis/thresholds.h"

enum { CURVE_POINT_COUNT = 100 };

/* The observer, the sessions and the track. The caller frees it. */
static char *format_label(const LevelGroup *group)
{
    const char *track = group->track ? group->track : group->condition;
    return g_strjoin(", ", group->observer, group->sessions, *track ? track : NULL, NULL);
}

static LevelCount get_count(const LevelGroup *group, unsigned index)
{
    return g_array_index(group->counts, LevelCount, index);
}

static void add_function_cells(const Report *report, const ThresholdEstimate *estimate)
{
    const ThresholdFit *fit = &estimate->fit;
    const PsychometricFit *function = &fit->function;
    g_autofree char *threshold = threshold_format_level(estimate, function->threshold);
    g_autofree char *low = threshold_format_level(estimate, function->threshold_interval.low);
    g_autofree char *high = threshold_format_level(estimate, function->threshold_interval.high);
    HtmlDocument *document = report->document;
    html_add_cell(document, HTML_DATA_CELL, "%s%s (%s to %s)%s%s",
                  estimate->group->pse_response ? "PSE " : "", threshold, low, high,
                  fit->is_interval_widened ? " †" : "", function->falling ? ", falling" : "");
    html_add_cell(document, HTML_DATA_CELL, "%.3g (%.3g to %.3g)%s", function->width,
                  function->width_interval.low, function->width_interval.high,
                  function->logarithmic ? "" : ", linear");
    html_add_cell(document, HTML_DATA_CELL, "%.3f", function->guess);
    html_add_cell(document, HTML_DATA_CELL, "%.3f", function->lapse);
    html_add_cell(document, HTML_DATA_CELL, "%.2f", function->overdispersion);
    report_add_p_cell(report, fit->p_fit);
    report_add_p_cell(report, fit->p_stable);
}

static void add_row(const Report *report, const ThresholdEstimate *estimate)
{
    g_autofree char *label = format_label(estimate->group);
    html_add_row(report->document);
    html_add_cell(report->document, HTML_HEADER_CELL, "%s", label);
    html_add_cell(report->document, HTML_DATA_CELL, "%u", estimate->group->trials->len);
    if (estimate->fit.status == THRESHOLD_ESTIMATED) {
        add_function_cells(report, estimate);
    } else {
        g_autofree char *reason = threshold_format(estimate);
        html_add_cell(report->document, HTML_WIDE_CELL, "%s", reason);
    }
}

static void add_footnotes(const Report *report, const Thresholds *thresholds)
{
    bool has_widened_interval = false;
    for (int i = 0; i < thresholds->count; i++) {
        const ThresholdEstimate *estimate = &thresholds->estimates[i];
        if (estimate->fit.status != THRESHOLD_ESTIMATED)
            continue;
        has_widened_interval |= estimate->fit.is_interval_widened;
        g_autofree char *label = format_label(estimate->group);
        if (estimate->fit.p_fit < THRESHOLD_POOR_FIT_P)
            html_add_text(report->document, HTML_ALERT,
                          "%s: the function fits poorly. Compare it with the data in its figure.",
                          label);
    }
    if (has_widened_interval)
        html_add_text(report->document, HTML_PARAGRAPH,
                      "† The threshold may have changed during these trials, so its interval is "
                      "widened.");
}

/* Levels with few trials are drawn faintly, and without intervals. */
static void plot_counts(Figure *figure, const LevelGroup *group)
{
    int count = (int)group->counts->len, sparse_count = 0;
    g_autofree double *levels = g_new(double, count);
    g_autofree double *sparse = g_new(double, count);
    g_autofree Proportion *dense = g_new(Proportion, count);
    for (int i = 0; i < count; i++) {
        LevelCount at_level = get_count(group, (unsigned)i);
        bool is_sparse = at_level.correct.count < PERFORMANCE_MIN_CELL_TRIALS;
        levels[i] = at_level.level;
        sparse[i] = is_sparse ? proportion_get_value(at_level.correct) : NAN;
        dense[i] = is_sparse ? (Proportion){} : at_level.correct;
        sparse_count += is_sparse;
    }
    if (sparse_count > 0)
        figure_add_series(figure, &(Series){.label = "Under 10 trials",
                                            .style = SERIES_OPEN_SQUARES,
                                            .color = PLOT_GRAY,
                                            .count = count,
                                            .x = levels,
                                            .y = sparse});
    Series series = {.label = "10 trials or more",
                     .style = SERIES_CIRCLES,
                     .color = PLOT_BLACK,
                     .count = count,
                     .x = levels};
    if (sparse_count < count)
        report_plot_proportions(figure, series, dense);
}

static double evaluate_at_level(const PsychometricFit *function, double level)
{
    return psychometric_evaluate(function, psychometric_get_position(function, level));
}

void report_plot_psychometric_function(Figure *figure, Series series, const LevelGroup *group,
                                       const PsychometricFit *function)
{
    Interval interval = function->threshold_interval;
    double first = fmin(get_count(group, 0).level, interval.low);
    double last = fmax(get_count(group, group->counts->len - 1).level, interval.high);
    double x[CURVE_POINT_COUNT], y[CURVE_POINT_COUNT];
    for (int i = 0; i < CURVE_POINT_COUNT; i++) {
        double fraction = i / (CURVE_POINT_COUNT - 1.0);
        x[i] = level_group_has_log_axis(group) ? first * pow(last / first, fraction)
                                               : first + (last - first) * fraction;
        y[i] = evaluate_at_level(function, x[i]);
    }
    series.count = CURVE_POINT_COUNT;
    series.x = x;
    series.y = y;
    figure_add_series(figure, &series);
}

static void plot_function(Figure *figure, const ThresholdEstimate *estimate)
{
    const PsychometricFit *function = &estimate->fit.function;
    Interval interval = function->threshold_interval;
    report_plot_psychometric_function(
        figure, (Series){.label = "Fit", .style = SERIES_LINE, .color = PLOT_BLUE}, estimate->group,
        function);
    double halfway = evaluate_at_level(function, function->threshold);
    figure_add_series(figure,
                      &(Series){.label = estimate->group->pse_response ? "PSE" : "Threshold",
                                .style = SERIES_LINE,
                                .color = PLOT_VERMILION,
                                .count = 2,
                                .x = (double[]){interval.low, interval.high},
                                .y = (double[]){halfway, halfway}});
}

static void add_function_figure(const Report *report, const ThresholdEstimate *estimate)
{
    const char *pse_response = estimate->group->pse_response;
    g_autofree char *y_label = pse_response ? g_strdup_printf("Proportion “%s”", pse_response)
                                            : g_strdup("Proportion correct");
    g_autoptr(Figure) figure = figure_new("Level", y_label);
    if (level_group_has_log_axis(estimate->group))
        figure_set_log_x(figure);
    figure_set_reference_line(figure, pse_response ? 0.5 : estimate->group->chance);
    figure_include_point(figure, NAN, 1);
    plot_counts(figure, estimate->group);
    bool is_estimated = estimate->fit.status == THRESHOLD_ESTIMATED;
    if (is_estimated)
        plot_function(figure, estimate);
    g_autofree char *label = format_label(estimate->group);
    report_add_figure(report, figure, "psychometric", label,
                      is_estimated ? "the short line is the estimate's 95% interval."
                                   : "the answers by level, which give no estimate.");
}

static void plot_track(Figure *figure, const TrialList *trials, int index)
{
    g_autofree double *x = g_new(double, trials->len);
    g_autofree double *y = g_new(double, trials->len);
    for (unsigned i = 0; i < trials->len; i++) {
        x[i] = i + 1;
        y[i] = trial_list_get(trials, i)->level;
    }
    figure_add_series(figure, &(Series){.label = trial_list_get(trials, 0)->track,
                                        .style = SERIES_LINE,
                                        .color = plot_cycle_color(index),
                                        .count = (int)trials->len,
                                        .x = x,
                                        .y = y});
}

static void add_track_figure(const Report *report, const ThresholdEstimate *estimate)
{
    g_autoptr(GPtrArray) tracks =
        trial_list_group_by_column(estimate->group->trials, "level_track");
    g_autoptr(Figure) figure = figure_new("Trial of the track", "Level");
    if (level_group_has_log_axis(estimate->group))
        figure_set_log_y(figure);
    if (estimate->fit.status == THRESHOLD_ESTIMATED)
        figure_set_reference_line(figure, estimate->fit.function.threshold);
    for (unsigned i = 0; i < tracks->len; i++) {
        const TrialRow *first = trial_list_get(tracks->pdata[i], 0);
        if (trial_row_get_procedure(first).is_adaptive)
            plot_track(figure, tracks->pdata[i], (int)i);
    }
    g_autofree char *label = format_label(estimate->group);
    if (!figure_is_empty(figure))
        report_add_figure(report, figure, "tracks", label,
                          "the levels shown, session after session. A grey line is the estimate.");
}

static void add_to_summary(const Report *report, const ThresholdEstimate *estimate)
{
    json_t *summary = report_find_observer(report, estimate->group->observer)->summary;
    if (!json_object_get(summary, "thresholds"))
        json_object_set_new(summary, "thresholds", json_array());
    json_array_append_new(json_object_get(summary, "thresholds"), threshold_to_json(estimate));
}

static bool has_textual_level(const TrialRow *trial)
{
    return isnan(trial->level) && trial_row_get_text(trial, "level");
}

static void warn_of_textual_levels(const Report *report, const TrialList *trials)
{
    g_autoptr(TrialList) omitted = trial_list_filter(trials, has_textual_level);
    if (omitted->len)
        html_add_text(report->document, HTML_ALERT,
                      "No function includes the trials whose level is not a number, such as “%s”: "
                      "%u of %u.",
                      trial_row_get_text(trial_list_get(omitted, 0), "level"), omitted->len,
                      trials->len);
}

void report_add_thresholds(const Report *report, const TrialList *trials)
{
    g_autoptr(Thresholds) thresholds = thresholds_estimate(trials, report->pooling);
    if (thresholds->count == 0)
        return;
    html_add_text(report->document, HTML_SUBHEADING, "Psychometric functions");
    html_add_text(report->document, HTML_PARAGRAPH,
                  "Weibull functions or, on a signed axis and for a PSE, cumulative normals; with "
                  "posterior medians. The threshold lies halfway between "
                  "the guess rate and the ceiling. The width runs from 5%% to 95%% of that rise, "
                  "in natural logarithms of the level unless marked linear. η is overdispersion. A "
                  "small p says that the function does not fit, or that the threshold changed.");
    html_add_header_row(report->document, "Function|Answers|Threshold|Width|Guess rate|Lapse rate|"
                                          "η|p, fit|p, stable");
    for (int i = 0; i < thresholds->count; i++) {
        add_row(report, &thresholds->estimates[i]);
        add_to_summary(report, &thresholds->estimates[i]);
    }
    add_footnotes(report, thresholds);
    warn_of_textual_levels(report, trials);
    for (int i = 0; i < thresholds->count; i++) {
        const ThresholdEstimate *estimate = &thresholds->estimates[i];
        if (estimate->group->counts->len < 2 || estimate->fit.status == THRESHOLD_TOO_FEW_TRIALS)
            continue;
        add_function_figure(report, estimate);
        add_track_figure(report, estimate);
    }
}
