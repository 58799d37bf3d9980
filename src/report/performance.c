#include "report/performance.h"

#include "math/statistics.h"
#include "observer/optimized_stimuli.h"
#include "report/analyses.h"
#include "report/curvature.h"
#include "report/double_pass.h"
#include "report/tabulation.h"
#include "report/thresholds.h"

enum { ROLLING_WINDOW = 20, RT_BIN_COUNT = 30 };
static constexpr double BELOW_CHANCE_P = 0.001;
static constexpr double MAX_TIMEOUT_FRACTION = 0.1;

static void add_to_summary(const Report *report, const TrialSet *set)
{
    const Performance *performance = &set->performance;
    const struct {
        const char *key;
        double value;
    } numbers[] = {
        {"accuracy", proportion_get_value(performance->correct)},
        {"accuracy_se", proportion_get_standard_error(performance->correct)},
        {"chance", performance->chance},
        {"p_chance", performance->p_above_chance},
        {"median_rt_correct_ms", performance->median_rt_correct_ms},
        {"median_rt_wrong_ms", performance->median_rt_wrong_ms},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        json_object_set_new(set->summary, numbers[i].key, json_real_or_null(numbers[i].value));
    json_object_set_new(set->summary, "timed_out", json_integer(performance->timeout_count));
    int version = trial_list_get(set->trials, 0)->protocol_version;
    json_object_set_new(set->summary, "protocol_version",
                        report->pooling.versions ? json_null() : json_integer(version));
}

static char *format_rt(double median_ms)
{
    return isnan(median_ms) ? g_strdup("too few trials") : g_strdup_printf("%.0f ms", median_ms);
}

static void add_rt_cell(const Report *report, double median_ms)
{
    g_autofree char *text = format_rt(median_ms);
    report_add_text_cell(report, text);
}

static void add_overview_row(const Report *report, const TrialSet *set)
{
    const Performance *performance = &set->performance;
    html_add_row(report->document);
    html_add_cell(report->document, HTML_HEADER_CELL, "%s", set->label);
    html_add_cell(report->document, HTML_DATA_CELL, "%d", performance->answer_count);
    html_add_cell(report->document, HTML_DATA_CELL, "%d", performance->timeout_count);
    if (performance->correct.count == 0) {
        g_autofree char *median = format_rt(performance->median_rt_correct_ms);
        html_add_cell(report->document, HTML_WIDE_CELL, "no trial has a target; median RT: %s",
                      median);
        return;
    }
    report_add_proportion_cell(report, performance->correct);
    if (isnan(performance->chance))
        report_add_text_cell(report, trial_list_get(set->trials, 0)->has_numeric_response
                                         ? "none"
                                         : "none: only one target");
    else
        html_add_cell(report->document, HTML_DATA_CELL, "%.3g%%", 100 * performance->chance);
    report_add_p_cell(report, performance->p_above_chance);
    add_rt_cell(report, performance->median_rt_correct_ms);
    add_rt_cell(report, performance->median_rt_wrong_ms);
}

static void add_alerts(const Report *report, const TrialSet *set)
{
    const Performance *performance = &set->performance;
    g_autoptr(GPtrArray) unused = performance_list_unused_responses(set->trials);
    for (unsigned i = 0; i < unused->len; i++)
        html_add_text(report->document, HTML_ALERT,
                      "%s never answered “%s”. Check that key and the instructions.", set->label,
                      (const char *)unused->pdata[i]);
    if (performance->p_below_chance < BELOW_CHANCE_P)
        html_add_text(report->document, HTML_ALERT,
                      "%s is reliably below chance. Check the keys, the targets and the "
                      "instructions.",
                      set->label);
    double trial_count = set->trials->len;
    if (performance->timeout_count <= MAX_TIMEOUT_FRACTION * trial_count)
        return;
    if (performance->correct.count == 0)
        html_add_text(report->document, HTML_ALERT, "%s gave no answer in %.0f%% of the trials.",
                      set->label, 100 * performance->timeout_count / trial_count);
    else
        html_add_text(report->document, HTML_ALERT,
                      "%s gave no answer in %.0f%% of the trials, so accuracy may be too high and "
                      "response times too short. With those trials as errors, %.1f%% are correct.",
                      set->label, 100 * performance->timeout_count / trial_count,
                      100.0 * performance->correct.successes /
                          (performance->correct.count + performance->timeout_count));
}

static void add_overview(const Report *report, const GPtrArray *shown_sets)
{
    for (unsigned i = 0; i < shown_sets->len; i++)
        add_alerts(report, shown_sets->pdata[i]);
    html_add_header_row(report->document, "Observer|Answers|Timed out|Correct|Chance|"
                                          "p above chance|Median RT, correct|Median RT, wrong");
    bool has_adaptive_set = false;
    for (unsigned i = 0; i < shown_sets->len; i++) {
        const TrialSet *set = shown_sets->pdata[i];
        add_overview_row(report, set);
        has_adaptive_set |= set->performance.is_adaptive;
    }
    if (has_adaptive_set)
        html_add_text(report->document, HTML_PARAGRAPH,
                      "An adaptive procedure holds accuracy near a fixed value, so compare "
                      "thresholds instead.");
}

static void plot_session_means(Figure *figure, const TrialList *scored)
{
    g_autoptr(GPtrArray) sessions = trial_list_group_by_column(scored, "session");
    g_autofree double *x = g_new(double, sessions->len);
    g_autofree Proportion *correct = g_new(Proportion, sessions->len);
    for (unsigned i = 0, start = 0; i < sessions->len; i++) {
        const TrialList *trials = sessions->pdata[i];
        x[i] = start + trials->len / 2.0;
        correct[i] = trial_list_get_accuracy(trials);
        start += trials->len;
    }
    Series series = {.label = "Session",
                     .style = SERIES_CIRCLES,
                     .color = PLOT_VERMILION,
                     .count = (int)sessions->len,
                     .x = x};
    report_plot_proportions(figure, series, correct);
}

static void add_rolling_accuracy(const Report *report, const TrialSet *set)
{
    g_autoptr(TrialList) scored = trial_list_filter(set->answered, trial_row_is_scored);
    int count = (int)scored->len;
    if (count < ROLLING_WINDOW)
        return;
    g_autofree double *x = g_new(double, count);
    g_autofree double *y = g_new(double, count);
    for (int i = 0; i < count; i++)
        x[i] = i + 1;
    performance_compute_rolling_accuracy(y, scored, ROLLING_WINDOW);
    g_autoptr(Figure) figure = figure_new("Trial", "Proportion correct");
    figure_include_point(figure, NAN, 1);
    figure_set_reference_line(figure, set->performance.chance);
    figure_add_series(figure, &(Series){.label = "Last 20 trials",
                                        .style = SERIES_LINE,
                                        .color = PLOT_BLUE,
                                        .count = count,
                                        .x = x,
                                        .y = y});
    plot_session_means(figure, scored);
    report_add_figure(report, figure, "rolling", set->label, "accuracy over time.");
}

static void plot_rt_histogram(Figure *figure, const GArray *times, double max_ms, const char *label,
                              PlotColor color)
{
    double centers[RT_BIN_COUNT], counts[RT_BIN_COUNT];
    statistics_compute_histogram(centers, counts, RT_BIN_COUNT, 0, max_ms,
                                 (const double *)times->data, (int)times->len);
    figure_add_series(figure, &(Series){.label = label,
                                        .style = SERIES_BARS,
                                        .color = color,
                                        .count = RT_BIN_COUNT,
                                        .x = centers,
                                        .y = counts});
}

static void add_response_times(const Report *report, const TrialSet *set)
{
    g_autoptr(GArray) correct = performance_list_response_times(set->answered, true);
    g_autoptr(GArray) wrong = performance_list_response_times(set->answered, false);
    g_autoptr(GArray) all = g_array_copy(correct);
    g_array_append_vals(all, wrong->data, wrong->len);
    if (all->len < PERFORMANCE_MIN_CELL_TRIALS)
        return;
    double slow_ms = statistics_compute_quantile((const double *)all->data, (int)all->len, 0.995);
    double bin_ms = 10 * fmax(1, ceil(slow_ms / (10 * RT_BIN_COUNT)));
    double max_ms = bin_ms * RT_BIN_COUNT;
    int omitted_count = 0;
    for (unsigned i = 0; i < all->len; i++)
        omitted_count += g_array_index(all, double, i) > max_ms;

    g_autoptr(Figure) figure = figure_new("Response time (ms)", "Trials");
    bool is_scored = set->performance.correct.count > 0;
    plot_rt_histogram(figure, correct, max_ms, is_scored ? "Correct" : NULL, PLOT_BLUE);
    if (is_scored)
        plot_rt_histogram(figure, wrong, max_ms, "Wrong", PLOT_VERMILION);
    g_autoptr(GString) caption = g_string_new("response times from the stimulus's onset.");
    if (omitted_count)
        g_string_append_printf(caption, " Omitted: %d over %.0f ms.", omitted_count, max_ms);
    report_add_figure(report, figure, "rt", set->label, caption->str);
}

static void add_protocol_version(const Report *report, const TrialList *trials)
{
    g_autofree char *name = report_format_protocol(report, trial_list_get(trials, 0));
    html_add_text(report->document, HTML_HEADING, "Performance in %s", name);
    g_autoptr(GArray) sets = trial_sets_build(report, trials);
    g_autoptr(GPtrArray) shown_sets = g_ptr_array_new();
    for (unsigned i = 0; i < sets->len; i++) {
        TrialSet *set = &g_array_index(sets, TrialSet, i);
        add_to_summary(report, set);
        if (set->is_shown)
            g_ptr_array_add(shown_sets, set);
    }
    if (shown_sets->len)
        add_overview(report, shown_sets);
    for (unsigned i = 0; i < shown_sets->len; i++) {
        add_rolling_accuracy(report, shown_sets->pdata[i]);
        add_response_times(report, shown_sets->pdata[i]);
    }
    g_autoptr(TrialList) answered = trial_list_filter(trials, report_includes_answer);
    report_add_curvature(report, sets);
    report_add_double_pass(report, answered);
    for (unsigned i = 0; i < sets->len; i++)
        report_add_tabulations(report, &g_array_index(sets, TrialSet, i));
    report_add_thresholds(report, answered);
}

void report_add_performance(const Report *report)
{
    /* Optimized stimuli have a section of their own. */
    g_autoptr(TrialList) trials = trial_list_select(report->trials, OPTIMIZED_FOR_FIELD, NULL);
    g_autoptr(GPtrArray) versions = report_group_by_version(report, trials);
    for (unsigned i = 0; i < versions->len; i++) {
        report_add_analyses(report, versions->pdata[i]);
        if (trial_list_get(versions->pdata[i], 0)->design->outline->responses->len > 0 ||
            trial_list_contains(versions->pdata[i], trial_row_has_usable_answer))
            add_protocol_version(report, versions->pdata[i]);
    }
}
