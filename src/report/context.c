#include "report/context.h"

#include "base/log.h"

#include <string.h>

bool report_includes_trial(const TrialRow *trial)
{
    return trial->valid && !trial->practice && !trial->excluded;
}

bool report_includes_answer(const TrialRow *trial)
{
    return report_includes_trial(trial) && trial->response;
}

ReportObserver *report_find_observer(const Report *report, const char *code)
{
    for (int i = 0; i < report->observer_count; i++)
        if (strcmp(report->observers[i].code, code) == 0)
            return &report->observers[i];
    return NULL;
}

static int compare_versions(const void *first, const void *second)
{
    const TrialRow *a = trial_list_get(*(TrialList *const *)first, 0);
    const TrialRow *b = trial_list_get(*(TrialList *const *)second, 0);
    int order = strcmp(a->protocol, b->protocol);
    return order ? order : a->protocol_version - b->protocol_version;
}

GPtrArray *report_group_by_version(const Report *report, const TrialList *trials)
{
    GPtrArray *groups = pooling_group_by_version(trials, report->pooling);
    g_ptr_array_sort(groups, compare_versions);
    return groups;
}

char *report_format_protocol(const Report *report, const TrialRow *trial)
{
    for (unsigned i = 0; i < report->trials->len; i++) {
        const TrialRow *other = trial_list_get(report->trials, i);
        if (other->protocol != trial->protocol ||
            other->protocol_version == trial->protocol_version)
            continue;
        if (report->pooling.versions)
            return g_strdup_printf("“%s”, all versions", trial->protocol);
        return g_strdup_printf("“%s”, version %d", trial->protocol, trial->protocol_version);
    }
    return g_strdup_printf("“%s”", trial->protocol);
}

char *report_format_version_key(const Report *report, const char *name, const TrialRow *trial)
{
    const TrialList *trials = report_find_observer(report, trial->observer)->trials;
    for (unsigned i = 0; i < trials->len && !report->pooling.versions; i++) {
        const TrialRow *other = trial_list_get(trials, i);
        if (other->protocol == trial->protocol && other->protocol_version > trial->protocol_version)
            return g_strdup_printf("%s, version %d", name, trial->protocol_version);
    }
    return g_strdup(name);
}

json_t *report_create_protocol_summary(const TrialRow *trial)
{
    return json_pack("{ss si}", "protocol", trial->protocol, "protocol_version",
                     trial->protocol_version);
}

json_t *report_add_pooled_summary(const Report *report, const char *key, json_t *summary,
                                  int observer_count)
{
    if (!json_object_get(report->pooled_summary, key))
        json_object_set_new(report->pooled_summary, key, json_array());
    json_object_set_new(summary, "observers", json_integer(observer_count));
    json_array_append_new(json_object_get(report->pooled_summary, key), summary);
    return summary;
}

void report_add_warning(const Report *report, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    html_add_text(report->document, HTML_ALERT, "%s", text);
    if (!report->is_quiet)
        log_warning("%s", text);
}

json_t *report_convert_estimate(Estimate estimate)
{
    return json_pack("{so so so}", "value", json_real_or_null(estimate.value), "low",
                     json_real_or_null(estimate.low), "high", json_real_or_null(estimate.high));
}

void report_add_text_cell(const Report *report, const char *text)
{
    html_add_cell(report->document, HTML_DATA_CELL, "%s", text);
}

void report_add_proportion_cell(const Report *report, Proportion proportion)
{
    Interval interval = proportion_compute_interval(proportion);
    html_add_cell(report->document, HTML_DATA_CELL, "%.1f%% (%.1f to %.1f)",
                  100 * proportion_get_value(proportion), 100 * interval.low, 100 * interval.high);
}

void report_add_p_cell(const Report *report, double p_value)
{
    if (isnan(p_value))
        report_add_text_cell(report, "none");
    else if (p_value < 0.001)
        report_add_text_cell(report, "< 0.001");
    else
        html_add_cell(report->document, HTML_DATA_CELL, "%.3f", p_value);
}

void report_add_figure(const Report *report, const Figure *figure, const char *stem,
                       const char *subject, const char *text)
{
    g_autofree char *name = g_strjoin("-", stem, subject, NULL);
    g_autofree char *caption = g_strjoin(": ", subject, text, NULL);
    html_add_figure(report->document, figure, name, caption);
}

void report_add_image_grid(const Report *report, const ImageGrid *grid, const char *stem,
                           const char *subject, const char *text)
{
    g_autofree char *name = g_strjoin("-", stem, subject, NULL);
    g_autofree char *caption = g_strjoin(": ", subject, text, NULL);
    html_add_image_grid(report->document, grid, name, caption);
}

void report_plot_estimates(Figure *figure, Series series, const Estimate *estimates)
{
    g_autofree double *y = g_new(double, series.count);
    g_autofree double *low = g_new(double, series.count);
    g_autofree double *high = g_new(double, series.count);
    for (int i = 0; i < series.count; i++) {
        y[i] = estimates[i].value;
        low[i] = estimates[i].low;
        high[i] = estimates[i].high;
    }
    series.y = y;
    series.low = low;
    series.high = high;
    figure_add_series(figure, &series);
    figure_set_interval_name(figure, "95% CI");
}

void report_plot_proportions(Figure *figure, Series series, const Proportion *proportions)
{
    g_autofree Estimate *estimates = g_new0(Estimate, series.count);
    for (int i = 0; i < series.count; i++)
        estimates[i] = estimate_proportion(proportions[i]);
    report_plot_estimates(figure, series, estimates);
}
