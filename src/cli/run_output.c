#include "cli/run_output.h"

#include "analysis/thresholds.h"
#include "base/log.h"
#include "base/plural.h"

/* NAN without any answer. */
static double compute_accuracy(const TrialCounts *counts)
{
    return counts->judged_count ? (double)counts->correct_count / counts->judged_count : NAN;
}

static void print_counts(const char *observer, const RunSummary *summary)
{
    const TrialCounts *counts = &summary->counts;
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%s, session %d (%s): %d trial%s, %d void", observer,
                    summary->session_number, summary->session_name, counts->trial_count,
                    plural_suffix(counts->trial_count), counts->trial_count - counts->valid_count);
    const char *separator = " (";
    for (Fault fault = 0; fault < FAULT_COUNT; fault++) {
        if (!counts->void_counts[fault])
            continue;
        g_string_append_printf(line, "%s%d %s", separator, counts->void_counts[fault],
                               fault_get_name(fault));
        separator = ", ";
    }
    g_string_append_printf(line, "%s, %d timed out",
                           counts->valid_count < counts->trial_count ? ")" : "",
                           counts->timed_out_count);
    if (!isnan(compute_accuracy(counts)))
        g_string_append_printf(line, ", %.1f%% correct", 100 * compute_accuracy(counts));
    g_string_append_c(line, '.');
    if (summary->open_slot_count)
        g_string_append_printf(line, " %d %s; the same command resumes.", summary->open_slot_count,
                               plural_select(summary->open_slot_count, "remains", "remain"));
    log_info("%s", line->str);

    Criterion criterion = summary->criterion;
    if (summary->criterion_status == CRITERION_MET)
        log_info("  The criterion of %d correct in %d was met.", criterion.correct_count,
                 criterion.trial_count);
    else if (summary->criterion_status == CRITERION_NOT_MET)
        log_warning("the criterion of %d correct in %d was NOT met.", criterion.correct_count,
                    criterion.trial_count);
}

static void print_thresholds(const Thresholds *thresholds, int session_number)
{
    for (int i = 0; i < thresholds->count; i++) {
        const ThresholdEstimate *estimate = &thresholds->estimates[i];
        if (!threshold_covers_session(estimate, session_number))
            continue;
        g_autofree char *text = threshold_format(estimate);
        log_info("  %s: %s", threshold_get_track_name(estimate), text);
    }
}

static json_t *describe_run(const char *observer, const RunSummary *summary)
{
    const TrialCounts *counts = &summary->counts;
    json_t *void_reasons = json_object();
    for (Fault fault = 0; fault < FAULT_COUNT; fault++)
        if (counts->void_counts[fault])
            json_object_set_new(void_reasons, fault_get_name(fault),
                                json_integer(counts->void_counts[fault]));
    return json_pack("{ss si ss si si si so si so si sb}", "observer", observer, "session",
                     summary->session_number, "name", summary->session_name, "trials",
                     counts->trial_count, "valid", counts->valid_count, "void",
                     counts->trial_count - counts->valid_count, "void_reasons", void_reasons,
                     "timed_out", counts->timed_out_count, "accuracy",
                     json_real_or_null(compute_accuracy(counts)), "remaining",
                     summary->open_slot_count, "complete", summary->open_slot_count == 0);
}

json_t *run_output_report(const SessionRequest *request, const GArray *summaries, GError **error)
{
    const RunSummary *first = (const RunSummary *)summaries->data;
    g_autoptr(Thresholds) thresholds =
        thresholds_estimate_observer(request->study, request->observer, request->protocol->name,
                                     summaries->len == 1 ? first->session_number : 0, error);
    if (!thresholds)
        return NULL;
    json_t *runs = json_array();
    for (const RunSummary *summary = first; summary < first + summaries->len; summary++) {
        print_counts(request->observer, summary);
        print_thresholds(thresholds, summary->session_number);
        json_t *run = describe_run(request->observer, summary);
        thresholds_add_to_json(run, thresholds, summary->session_number);
        json_array_append_new(runs, run);
    }
    return runs;
}
