#include "report/analyses.h"

#include "analysis/analysis_run.h"
#include "analysis/default_analyses.h"
#include "report/analysis_details.h"
#include "report/analysis_plot.h"
#include "report/analysis_source.h"
#include "report/analysis_tables.h"
#include "session/stimulus_image.h"
#include "store/names.h"

/* Values on the side of a classification image. */
enum { MAX_NOISE_SIZE = 128 };

static bool regenerate_noise(void *renderer, const TrialRow *trial, TrialNoise *noise,
                             GError **error)
{
    TrialKey key = {.observer = trial->observer,
                    .protocol = trial->protocol,
                    .session = trial->session,
                    .trial = trial->trial};
    return stimulus_renderer_compute_noise(renderer, &key, MAX_NOISE_SIZE, noise, error);
}

static json_t *add_summary(const Report *report, const AnalysisSpec *spec, const TrialRow *trial)
{
    json_t *version =
        report->pooling.versions ? json_null() : json_integer(trial->protocol_version);
    json_t *summary =
        json_pack("{ss so ss ss?}", "protocol", trial->protocol, "protocol_version", version,
                  "measure", analysis_measure_get_name(spec->measure), "name", spec->name);
    json_array_append_new(report->analysis_summaries, summary);
    return summary;
}

static void add_figures(const Report *report, const Analysis *analysis)
{
    bool has_group = analysis->observers->len > 1;
    const char *headline = has_group ? NULL : analysis->observers->pdata[0];
    /* A single point says no more than the table, so it is drawn only if nothing else is. */
    bool is_single_point = analysis->table->rows->len == 1;
    for (int i = 0; i < analysis->table->quantity_count; i++)
        if (is_single_point ? i == 0 && !result_table_get_row(analysis->table, 0)->detail
                            : analysis->table->quantities[i].is_plotted)
            analysis_plot_quantity(report, analysis, i, headline);
    analysis_add_details(report, analysis, headline);
    for (unsigned i = 0; has_group && i < analysis->observers->len; i++) {
        /* Without fields, the group's figure has each observer's one value. */
        if (analysis->factor_count > 0 && analysis->table->quantity_count > 0)
            analysis_plot_quantity(report, analysis, 0, analysis->observers->pdata[i]);
        analysis_add_details(report, analysis, analysis->observers->pdata[i]);
    }
}

static void add_analysis(const Report *report, const Analysis *analysis)
{
    html_add_text(report->document, HTML_SUBHEADING, "%s", analysis->title);
    html_add_text(report->document, HTML_PARAGRAPH, "%s", analysis->method->str);
    analysis_add_tables(report, analysis);
    analysis_add_detail_alerts(report, analysis);
    add_figures(report, analysis);
    json_t *summary =
        add_summary(report, &analysis->spec, trial_list_get(analysis->input.trials, 0));
    analysis_add_to_json(summary, analysis);
}

static void add_refusal(const Report *report, const AnalysisSpec *spec, unsigned index,
                        const TrialRow *trial, const GError *error)
{
    report_add_warning(report, "Analysis %u (%s) of '%s' is not possible: %s.", index + 1,
                       analysis_measure_get_name(spec->measure), trial->protocol, error->message);
    json_object_set_new(add_summary(report, spec, trial), "error",
                        json_pack("{ss ss}", "code", error_code_get_name(error_get_code(error)),
                                  "message", error->message));
}

/* An analysis that the report chose itself is left out if it proves impossible. */
static void run_analyses(const Report *report, const AnalysisInput *input, const AnalysisList *list,
                         bool is_listed)
{
    const TrialRow *first = trial_list_get(input->trials, 0);
    g_autofree char *name = report_format_protocol(report, first);
    bool has_heading = false;
    for (unsigned i = 0; i < list->specs->len; i++) {
        const AnalysisSpec *spec = &g_array_index(list->specs, AnalysisSpec, i);
        g_autoptr(GError) error = NULL;
        g_autoptr(Analysis) analysis = analysis_run(spec, input, &error);
        if (!analysis && !is_listed)
            continue;
        if (!has_heading)
            html_add_text(report->document, HTML_HEADING, "Analyses of %s", name);
        if (!has_heading && !is_listed)
            html_add_text(report->document, HTML_PARAGRAPH,
                          "These were chosen to suit the design. For others, add “analyses” to the "
                          "protocol's file, which does not count as a change to the experiment.");
        has_heading = true;
        if (analysis)
            add_analysis(report, analysis);
        else
            add_refusal(report, spec, i, first, error);
    }
}

static bool is_analyzed(const TrialRow *trial)
{
    return !trial->practice && !trial->excluded;
}

void report_add_analyses(const Report *report, const TrialList *trials)
{
    g_autoptr(TrialList) analyzed = trial_list_filter(trials, is_analyzed);
    if (!trial_list_contains(analyzed, trial_row_is_valid))
        return;
    const TrialRow *last = trial_list_get(analyzed, analyzed->len - 1);
    g_autoptr(StimulusRenderer) renderer = stimulus_renderer_new(report->study);
    AnalysisInput input = {.study = report->study,
                           .trials = analyzed,
                           .outline = last->design->outline,
                           .regenerate_noise = regenerate_noise,
                           .noise_context = renderer};
    if (report->analyses &&
        (!report->analyses_protocol || name_matches(report->analyses_protocol, last->protocol))) {
        run_analyses(report, &input, report->analyses, true);
        return;
    }
    g_autoptr(AnalysisList) listed = analysis_source_load(report, last);
    g_autoptr(AnalysisList) chosen =
        listed ? NULL : default_analyses_choose(&input, report->pooling);
    run_analyses(report, &input, listed ? listed : chosen, listed != NULL);
}
