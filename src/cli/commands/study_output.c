#include "cli/commands/study_output.h"

#include "base/log.h"
#include "base/plural.h"

#include <stdio.h>

/* As "%-*s", but counting characters. */
static void print_padded(const char *text, int width)
{
    printf("%s%*s", text, MAX(width - (int)g_utf8_strlen(text, -1), 0), "");
}

static void print_counts(int valid_count, int void_count, double accuracy, const char *date)
{
    g_autofree char *percentage =
        isfinite(accuracy) ? g_strdup_printf("%.1f%%", 100 * accuracy) : g_strdup("-");
    printf(" %6d %5d %8s  %-10.10s", valid_count, void_count, percentage, date ? date : "");
}

static void print_voids(const GArray *voids, int indent)
{
    for (unsigned i = 0; i < voids->len; i++) {
        const VoidCount *count = &g_array_index(voids, VoidCount, i);
        if (i == 0)
            printf("%*svoid:", indent, "");
        printf(" %d %s%s", count->count, count->reason, i + 1 < voids->len ? "," : "\n");
    }
}

static void print_session_status(const SessionStatus *status)
{
    const SessionInfo *session = status->info;
    printf("  %3d ", session->number);
    print_padded(session->name, 34);
    print_counts(session->valid_count, session->trial_count - session->valid_count,
                 (double)session->correct_count / session->judged_count, session->started);
    if (session->abandoned)
        printf("  abandoned: %s", session->abandoned);
    else if (status->missed_criterion)
        printf("  criterion NOT met");
    else if (session->practice)
        printf("  practice");
    putchar('\n');
}

static void print_protocol_status(const ProtocolStatus *status, bool list_sessions)
{
    const SessionInfo *latest = status->latest;
    g_autofree char *observer =
        g_strconcat(latest->observer, latest->kind == OBSERVER_REAL ? "" : " (sim.)", NULL);
    g_autofree char *planned_count =
        status->planned_count ? g_strdup_printf("%d", status->planned_count) : g_strdup("?");
    print_padded(observer, 14);
    putchar(' ');
    print_padded(latest->protocol, 14);
    printf(" %3d of %-3s", status->complete_count, planned_count);
    print_counts(status->valid_count, status->void_count, status->accuracy, latest->started);
    printf("  %s\n", status->next ? status->next : "finished");
    if (!list_sessions)
        print_voids(status->voids, 2);
    for (unsigned i = 0; i < status->sessions->len; i++) {
        const SessionStatus *session = &g_array_index(status->sessions, SessionStatus, i);
        if (list_sessions || session->missed_criterion || session->info->abandoned)
            print_session_status(session);
        if (list_sessions)
            print_voids(session->voids, 6);
    }
}

void print_study_status(const StudyStatus *status, bool list_sessions)
{
    if (status->protocols->len)
        puts("observer       protocol         sessions  valid  void  correct  last        next");
    else
        puts("No observer has begun.");
    for (unsigned i = 0; i < status->protocols->len; i++)
        print_protocol_status(&g_array_index(status->protocols, ProtocolStatus, i), list_sessions);
    if (status->notes->len)
        putchar('\n');
    for (unsigned i = 0; i < status->notes->len; i++) {
        g_autofree char *line = stored_note_format(status->notes->pdata[i]);
        puts(line);
    }
}

static json_t *positive_or_null(int64_t value)
{
    return value > 0 ? json_integer(value) : json_null();
}

static json_t *voids_to_json(const GArray *voids)
{
    json_t *counts = json_object();
    for (unsigned i = 0; i < voids->len; i++) {
        const VoidCount *count = &g_array_index(voids, VoidCount, i);
        json_object_set_new(counts, count->reason, json_integer(count->count));
    }
    return counts;
}

json_t *session_info_to_json(const SessionInfo *session)
{
    return json_pack("{si ss si ss? si si si si si si si ss? so}", "session", session->number,
                     "session_name", session->name, "practice", session->practice, "started",
                     session->started, "planned", session->planned_count, "trials",
                     session->trial_count, "valid", session->valid_count, "answered",
                     session->answered_count, "correct", session->correct_count, "ended_early",
                     session->ended_early, "complete", session->complete, "abandoned",
                     session->abandoned, "calibration", positive_or_null(session->calibration));
}

json_t *stored_note_to_json(const StoredNote *note)
{
    return json_pack("{ss ss ss? ss? so so so ss}", "date", note->date, "kind",
                     note_kind_get_name(note->kind), "observer", note->observer, "protocol",
                     note->protocol, "session", positive_or_null(note->session), "first_trial",
                     positive_or_null(note->first_trial), "last_trial",
                     positive_or_null(note->last_trial), "text", note->text);
}

static json_t *protocol_status_to_json(const ProtocolStatus *status)
{
    json_t *sessions = json_array();
    for (unsigned i = 0; i < status->sessions->len; i++) {
        const SessionStatus *session = &g_array_index(status->sessions, SessionStatus, i);
        json_t *object = session_info_to_json(session->info);
        json_object_set_new(object, "missed_criterion", json_boolean(session->missed_criterion));
        json_object_set_new(object, "void_reasons", voids_to_json(session->voids));
        json_array_append_new(sessions, object);
    }
    const SessionInfo *latest = status->latest;
    return json_pack("{ss ss ss si so si si so so ss? ss? so}", "observer", latest->observer,
                     "kind", observer_kind_get_name(latest->kind), "protocol", latest->protocol,
                     "done", status->complete_count, "of", positive_or_null(status->planned_count),
                     "valid", status->valid_count, "void", status->void_count, "void_reasons",
                     voids_to_json(status->voids), "accuracy", json_real_or_null(status->accuracy),
                     "last", latest->started, "next", status->next, "sessions", sessions);
}

json_t *study_status_to_json(const StudyStatus *status)
{
    json_t *progress = json_array();
    for (unsigned i = 0; i < status->protocols->len; i++)
        json_array_append_new(progress, protocol_status_to_json(
                                            &g_array_index(status->protocols, ProtocolStatus, i)));
    json_t *notes = json_array();
    for (unsigned i = 0; i < status->notes->len; i++)
        json_array_append_new(notes, stored_note_to_json(status->notes->pdata[i]));
    return json_pack("{so so}", "progress", progress, "notes", notes);
}

/* As --trial takes them: "3,7-12". The caller frees it. */
static char *format_trial_ranges(const Finding *finding)
{
    g_autoptr(GArray) ranges = finding_list_ranges(finding);
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < ranges->len; i++) {
        const TrialRange *range = &g_array_index(ranges, TrialRange, i);
        g_string_append_printf(text, "%s%d", i ? "," : "", range->first);
        if (range->last != range->first)
            g_string_append_printf(text, "-%d", range->last);
    }
    return g_string_free(text, false);
}

static char *quote_argument(const char *text)
{
    bool is_plain = g_regex_match_simple("^[\\w./][\\w./-]*\\z", text, 0, 0);
    return is_plain ? g_strdup(text) : g_shell_quote(text);
}

static void print_finding(const Finding *finding, const char *study_directory)
{
    const SessionInfo *session = finding->session;
    g_autofree char *trials = format_trial_ranges(finding);
    if (finding->cause->remedy) {
        log_info("    %s, %s, session %d, trial%s %s", session->observer, session->protocol,
                 session->number, plural_suffix(finding->trials->len), trials);
        return;
    }
    g_autofree char *directory = quote_argument(study_directory);
    g_autofree char *observer = quote_argument(session->observer);
    g_autofree char *protocol = quote_argument(session->protocol);
    log_info("    tachisto exclude --study %s --observer %s --protocol %s --session %d --trial %s "
             "--reason %s",
             directory, observer, protocol, session->number, trials, finding->cause->name);
}

/* Returns the index of the first finding with another cause. */
static unsigned print_cause(const GArray *findings, unsigned first, const char *study_directory)
{
    const FindingCause *cause = g_array_index(findings, Finding, first).cause;
    unsigned end = first;
    unsigned trial_count = 0;
    for (; end < findings->len && g_array_index(findings, Finding, end).cause == cause; end++)
        trial_count += g_array_index(findings, Finding, end).trials->len;
    log_info("%s: %s, in %u trial%s. %s\n  %s", cause->is_warning ? "warning" : "FAIL", cause->name,
             trial_count, plural_suffix(trial_count), cause->explanation,
             cause->remedy ? cause->remedy : "To exclude them:");
    for (unsigned i = first; i < end; i++)
        print_finding(&g_array_index(findings, Finding, i), study_directory);
    return end;
}

void print_verification(const StudyVerification *verification, const char *study_directory)
{
    for (unsigned i = 0; i < verification->problems->len; i++)
        log_info("FAIL: %s", (const char *)verification->problems->pdata[i]);
    for (unsigned first = 0; first < verification->findings->len;)
        first = print_cause(verification->findings, first, study_directory);
    for (unsigned i = 0; i < verification->warnings->len; i++)
        log_warning("%s", (const char *)verification->warnings->pdata[i]);
    if (verification->passed)
        log_info("%s passed: the database, %ld image%s, and the timing of %ld valid trial%s.",
                 study_directory, verification->image_count,
                 plural_suffix(verification->image_count), verification->valid_trial_count,
                 plural_suffix(verification->valid_trial_count));
}

static json_t *strings_to_json(const GPtrArray *strings)
{
    json_t *array = json_array();
    for (unsigned i = 0; i < strings->len; i++)
        json_array_append_new(array, json_string(strings->pdata[i]));
    return array;
}

static json_t *finding_to_json(const Finding *finding)
{
    g_autofree char *trials = format_trial_ranges(finding);
    const SessionInfo *session = finding->session;
    return json_pack("{ss sb ss ss si si ss}", "cause", finding->cause->name, "warning",
                     finding->cause->is_warning, "observer", session->observer, "protocol",
                     session->protocol, "session", session->number, "count",
                     (int)finding->trials->len, "trials", trials);
}

json_t *study_verification_to_json(const StudyVerification *verification)
{
    json_t *findings = json_array();
    for (unsigned i = 0; i < verification->findings->len; i++)
        json_array_append_new(findings,
                              finding_to_json(&g_array_index(verification->findings, Finding, i)));
    return json_pack("{sb sI sI so so so}", "passed", verification->passed, "images",
                     (json_int_t)verification->image_count, "valid_trials",
                     (json_int_t)verification->valid_trial_count, "problems",
                     strings_to_json(verification->problems), "warnings",
                     strings_to_json(verification->warnings), "findings", findings);
}
