#include "report/report.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/plural.h"
#include "config.h"
#include "report/analysis_source.h"
#include "report/controversial.h"
#include "report/methods.h"
#include "report/model_fits.h"
#include "report/naturalness.h"
#include "report/notes.h"
#include "report/optimized_stimuli.h"
#include "report/performance.h"
#include "report/readout.h"
#include "report/timing.h"
#include "store/fits.h"
#include "store/names.h"
#include "store/naturalness.h"
#include "store/sessions.h"

/* The observers of one kind: those with trials, and those who were fitted from a log. */
typedef struct {
    bool simulated;
    GArray *observers;       /* ReportObserver */
    TrialList *trials;       /* of all of them */
    GPtrArray *fitted_codes; /* owns the codes of those without trials */
} Selection;

static void clear_selection(Selection *selection)
{
    g_clear_pointer(&selection->observers, g_array_unref);
    g_clear_pointer(&selection->trials, g_ptr_array_unref);
    g_clear_pointer(&selection->fitted_codes, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Selection, clear_selection)

static void clear_observer(void *pointer)
{
    ReportObserver *observer = pointer;
    g_ptr_array_unref(observer->trials);
    observer_fits_free(observer->fits);
    json_decref(observer->summary);
}

static ReportObserver *find_or_add_observer(GArray *observers, const char *code)
{
    for (unsigned i = 0; i < observers->len; i++)
        if (name_matches(g_array_index(observers, ReportObserver, i).code, code))
            return &g_array_index(observers, ReportObserver, i);
    ReportObserver observer = {.code = code,
                               .trials = g_ptr_array_new(),
                               .summary = json_object(),
                               .prediction_ceiling = {NAN, NAN}};
    g_array_append_val(observers, observer);
    return &g_array_index(observers, ReportObserver, observers->len - 1);
}

/* `code` may be NULL, for all but the demo's observer. */
static Selection select_observers(Study *study, const TrialTable *table, const char *code,
                                  bool simulated)
{
    Selection selection = {
        .simulated = simulated,
        .observers = g_array_new(false, false, sizeof(ReportObserver)),
        .trials = g_ptr_array_new(),
        .fitted_codes = fits_list_observers(study, simulated ? "simulated" : "real"),
    };
    g_array_set_clear_func(selection.observers, clear_observer);
    g_autoptr(TrialList) all_trials = trial_list_from_table(table);
    g_autoptr(GPtrArray) by_observer = trial_list_group_by_column(all_trials, "observer");
    for (unsigned i = 0; i < by_observer->len; i++) {
        TrialList *trials = by_observer->pdata[i];
        const TrialRow *first = trial_list_get(trials, 0);
        bool is_requested = code ? name_matches(first->observer, code) : !first->demo;
        if (first->simulated != simulated || !is_requested)
            continue;
        g_ptr_array_extend(find_or_add_observer(selection.observers, first->observer)->trials,
                           trials, NULL, NULL);
        g_ptr_array_extend(selection.trials, trials, NULL, NULL);
    }
    for (unsigned i = 0; i < selection.fitted_codes->len; i++) {
        const char *fitted = selection.fitted_codes->pdata[i];
        if (code && !name_matches(fitted, code))
            continue;
        ReportObserver *observer = find_or_add_observer(selection.observers, fitted);
        if (!observer->fits)
            observer->fits = observer_fits_load(study, fitted);
    }
    return selection;
}

static HtmlDocument *create_document(const Study *study, bool simulated)
{
    g_autofree char *directory = g_canonicalize_filename(study_get_directory(study), NULL);
    g_autofree char *name = g_path_get_basename(directory);
    g_autofree char *title =
        g_strdup_printf("%s: %s", simulated ? "Simulated study" : "Study", name);
    g_autofree char *now = clock_format_current_date();
    HtmlDocument *document = html_new(title);
    if (simulated)
        html_add_text(
            document, HTML_ALERT,
            "These data are simulated. No person saw these trials, and no display showed them.");
    html_add_text(document, HTML_PARAGRAPH,
                  "Written on %.10s by Tachisto " TACHISTO_VERSION
                  ". Unless a section says otherwise, it counts the valid, answered trials outside "
                  "practice and exclusions. Ranges in brackets and error bars are 95%% intervals, "
                  "and ± is a standard error.",
                  now);
    html_add_contents(document);
    return document;
}

static bool add_sections(const Report *report, const GArray *naturalness, GError **error)
{
    report_add_performance(report);
    report_add_timing(report);
    report_add_model_fits(report);
    report_add_optimized_stimuli(report);
    report_add_controversial_stimuli(report);
    if (!report_add_readouts(report, error))
        return false;
    report_add_naturalness(report, naturalness);
    report_add_notes(report);
    report_add_methods(report);
    return study_check_error(report->study, error);
}

/* Without a sync, for which a session's commits on the same disk might wait. */
static bool write_draft(HtmlDocument *document, const char *path, int reload_interval_ms,
                        GError **error)
{
    g_autofree char *now = clock_format_current_date();
    html_add_text(document, HTML_PARAGRAPH,
                  "This page updates automatically. It was last updated at %.8s UTC.",
                  now + strlen("2000-01-01T"));
    html_add_reloading(document, reload_interval_ms);
    g_autofree char *page = html_format(document);
    g_autofree char *partial_path = g_strconcat(path, ".partial", NULL);
    if (g_file_set_contents_full(partial_path, page, -1, G_FILE_SET_CONTENTS_NONE, 0666, NULL) &&
        rename(partial_path, path) == 0)
        return true;
    return fail_errno(error, "%s: cannot be written", path);
}

static bool write_files(HtmlDocument *document, const char *path, const ReportOptions *options,
                        GError **error)
{
    if (options->reload_interval_ms > 0)
        return write_draft(document, path, options->reload_interval_ms, error);
    if (options->figure_directory &&
        !html_write_figures(document, options->figure_directory, options->force, error))
        return false;
    return html_write(document, path, error);
}

static void announce_report(int count, const char *path, bool simulated)
{
    if (count == 0)
        log_info("The report is in %s.", path);
    else
        log_info("The report on %d %sobserver%s is in %s.", count, simulated ? "simulated " : "",
                 plural_suffix(count), path);
}

static json_t *summarize_report(const Report *report, const char *path, bool simulated)
{
    json_t *observers = json_object();
    for (int i = 0; i < report->observer_count; i++)
        json_object_set(observers, report->observers[i].code, report->observers[i].summary);
    g_autofree char *valid_path = g_utf8_make_valid(path, -1);
    return json_pack("{ss sb so sO sO}", "report", valid_path, "simulated", simulated, "observers",
                     observers, "analyses", report->analysis_summaries, "pooled",
                     report->pooled_summary);
}

static TrialTable *load_trials(Study *study, const char *code, GError **error)
{
    /* An observer who was fitted from a log is unknown to the filter. */
    bool is_stored = code && observers_find(study, code, NULL, NULL);
    TrialFilter filter = {.observer = is_stored ? code : NULL, .all = true};
    return trial_table_load_study(study, &filter, error);
}

json_t *report_write(Study *study, const ReportOptions *options, GError **error)
{
    g_autofree char *default_path =
        g_build_filename(study_get_directory(study), "report.html", NULL);
    const char *path = options->output_path ? options->output_path : default_path;
    if (!file_check_output_path(
            path, options->force || options->is_rewrite || !options->output_path, error))
        return NULL;
    g_autofree char *analyses_protocol = NULL;
    g_autoptr(AnalysisList) analyses =
        options->analyses_path
            ? analysis_source_read_file(options->analyses_path, &analyses_protocol, error)
            : NULL;
    if (options->analyses_path && !analyses)
        return NULL;
    g_autoptr(TrialTable) table = load_trials(study, options->observer, error);
    if (!table)
        return NULL;

    g_auto(Selection) selection =
        select_observers(study, table, options->observer, options->simulated);
    if (selection.observers->len == 0) {
        clear_selection(&selection);
        selection = select_observers(study, table, options->observer, true);
    }
    bool has_observers = selection.observers->len > 0;
    g_autoptr(GArray) naturalness = naturalness_load_latest(study);
    if (!has_observers && options->observer) {
        fail_with_code(error, ERROR_NOT_FOUND,
                       "nothing to report: the study has no trials or fits of observer '%s'",
                       options->observer);
        return NULL;
    }
    if (!has_observers && naturalness->len == 0) {
        fail_with_code(error, ERROR_NOT_FOUND,
                       "nothing to report: the study has no trials or fits");
        return NULL;
    }

    bool simulated = has_observers && selection.simulated;
    g_autoptr(HtmlDocument) document = create_document(study, simulated);
    g_autoptr(json_t) analysis_summaries = json_array();
    g_autoptr(json_t) pooled_summary = json_object();
    Report report = {
        .study = study,
        .observers = (ReportObserver *)selection.observers->data,
        .observer_count = (int)selection.observers->len,
        .trials = selection.trials,
        .pooling = options->pooling,
        .seed = options->seed,
        .document = document,
        .is_quiet = options->reload_interval_ms > 0,
        .analyses = analyses,
        .analyses_protocol = analyses_protocol,
        .analysis_summaries = analysis_summaries,
        .pooled_summary = pooled_summary,
    };
    if (!add_sections(&report, naturalness, error) || !write_files(document, path, options, error))
        return NULL;
    if (!report.is_quiet)
        announce_report(report.observer_count, path, simulated);
    return summarize_report(&report, path, simulated);
}
