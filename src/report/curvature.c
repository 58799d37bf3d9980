#include "report/curvature.h"

#include "arcs/curvature_fit.h"

enum { CURVE_POINT_COUNT = 33 };

static json_t *convert_fit(const CurvatureFit *fit)
{
    json_t *levels = json_array();
    for (int i = 0; i < fit->level_count; i++) {
        Interval interval = proportion_compute_interval(fit->correct[i]);
        json_array_append_new(levels, json_pack("{sf si sf sf sf}", "curvature", fit->curvatures[i],
                                                "trials", fit->correct[i].count, "accuracy",
                                                proportion_get_value(fit->correct[i]), "low",
                                                interval.low, "high", interval.high));
    }
    return json_pack("{so sf sf sf so so}", "levels", levels, "a", fit->a, "b", fit->b, "r",
                     fit->correlation, "p", json_real_or_null(fit->p_value), "p_any",
                     json_real_or_null(fit->p_any_difference));
}

static void add_row(const Report *report, const char *label, const CurvatureFit *fit)
{
    html_add_row(report->document);
    html_add_cell(report->document, HTML_HEADER_CELL, "%s", label);
    if (!fit) {
        report_add_text_cell(report, "too few trials at some curvature, or no variation");
        return;
    }
    report_add_p_cell(report, fit->p_any_difference);
    html_add_cell(report->document, HTML_DATA_CELL, "%.3f", fit->a);
    html_add_cell(report->document, HTML_DATA_CELL, "%.2f", fit->b);
    html_add_cell(report->document, HTML_DATA_CELL, "%.2f", fit->correlation);
    report_add_p_cell(report, fit->p_value);
}

static Figure *create_figure(double chance)
{
    Figure *figure = figure_new("Curvature C (1/pixel)", "Share correct");
    figure_set_reference_line(figure, chance);
    figure_include_point(figure, NAN, 1);
    return figure;
}

static void plot_fit(Figure *figure, int style_index, const char *label, const CurvatureFit *fit)
{
    double x[CURVE_POINT_COUNT], y[CURVE_POINT_COUNT];
    double span = fit->curvatures[fit->level_count - 1] - fit->curvatures[0];
    for (int i = 0; i < CURVE_POINT_COUNT; i++) {
        x[i] = fit->curvatures[0] + span * i / (CURVE_POINT_COUNT - 1);
        y[i] = fit->a + fit->b * x[i] * x[i];
    }
    PlotColor color = plot_cycle_color(style_index);
    figure_add_series(
        figure,
        &(Series){
            .style = SERIES_LINE, .color = color, .count = CURVE_POINT_COUNT, .x = x, .y = y});
    /* Offsets alternate about 0, so that the observers' bars do not hide each other. */
    int offset_steps = (style_index + 1) / 2;
    Series points = {.label = label,
                     .style = plot_cycle_marker(style_index),
                     .color = color,
                     .count = fit->level_count,
                     .x = fit->curvatures,
                     .x_offset_pt = (style_index % 2 ? 2.2 : -2.2) * offset_steps};
    report_plot_proportions(figure, points, fit->correct);
}

static bool has_curvatures(const TrialSet *set)
{
    g_autoptr(TrialList) without = trial_list_select(set->answered, "curvature", NULL);
    return without->len < set->answered->len && curvature_is_arc_task(set->answered);
}

static void append_sessions_key(GString *key, const TrialRow *trial, const void *pooling)
{
    g_string_append(key, pooling_get_sessions_name(trial, *(const Pooling *)pooling, true));
}

/* Adds a row and a figure for each entry of `sessions` that several observers have. */
static void add_pooled_fits(const Report *report, const TrialList *answered, double chance,
                            GPtrArray *figures)
{
    g_autoptr(GPtrArray) entries =
        trial_list_group(answered, append_sessions_key, &report->pooling);
    for (unsigned i = 0; i < entries->len; i++) {
        g_autoptr(GPtrArray) observers = trial_list_group_by_column(entries->pdata[i], "observer");
        CurvatureFit fit = {};
        if (observers->len < 2 || !curvature_fit_trials(&fit, entries->pdata[i]))
            continue;
        const TrialRow *first = trial_list_get(entries->pdata[i], 0);
        const char *sessions = pooling_get_sessions_name(first, report->pooling, true);
        g_autofree char *label =
            g_strjoin(", ", "All observers", entries->len > 1 ? sessions : NULL, NULL);
        add_row(report, label, &fit);
        Figure *figure = create_figure(chance);
        plot_fit(figure, 0, label, &fit);
        g_ptr_array_add(figures, figure);

        json_t *summary = report_add_pooled_summary(
            report, "curvature", report_create_protocol_summary(first), (int)observers->len);
        json_object_set_new(summary, "sessions", json_string(sessions));
        json_object_update_new(summary, convert_fit(&fit));
    }
}

static void add_heading(const Report *report)
{
    html_add_text(report->document, HTML_SUBHEADING, "Accuracy by curvature");
    html_add_text(report->document, HTML_PARAGRAPH,
                  "The first p is for any difference between the curvatures, from an analysis of "
                  "variance over images. The other columns are for the paper's parabola, a + bC², "
                  "which misses any other pattern.");
    html_add_header_row(report->document,
                        "Observer|p, any difference|a|b|r with C²|p, parabola (Wald)");
}

void report_add_curvature(const Report *report, const GArray *sets)
{
    g_autoptr(GPtrArray) figures = g_ptr_array_new_with_free_func((GDestroyNotify)figure_free);
    g_autoptr(TrialList) shown_trials = g_ptr_array_new();
    double chance = NAN;
    int fit_count = 0;
    for (unsigned i = 0; i < sets->len; i++) {
        const TrialSet *set = &g_array_index(sets, TrialSet, i);
        if (!has_curvatures(set))
            continue;
        CurvatureFit fit = {};
        bool is_fitted = curvature_fit_trials(&fit, set->answered);
        if (is_fitted)
            json_object_set_new(set->summary, "curvature", convert_fit(&fit));
        if (!set->is_shown)
            continue;
        if (shown_trials->len == 0)
            add_heading(report);
        g_ptr_array_extend(shown_trials, set->answered, NULL, NULL);
        chance = set->performance.chance;
        add_row(report, set->label, is_fitted ? &fit : NULL);
        if (!is_fitted)
            continue;
        int style_index = fit_count++ % OBSERVERS_PER_FIGURE;
        if (style_index == 0)
            g_ptr_array_add(figures, create_figure(chance));
        plot_fit(figures->pdata[figures->len - 1], style_index, set->label, &fit);
    }
    add_pooled_fits(report, shown_trials, chance, figures);
    for (unsigned i = 0; i < figures->len; i++)
        html_add_figure(report->document, figures->pdata[i], "curvature",
                        "Curves are least-squares fits of a + bC², and the grey line is chance.");
}
