#include "report/trial_set.h"

typedef struct {
    const Report *report;
    GArray *sets;
    GString *too_small; /* a list of labels and counts */
    bool labels_name_sessions;
} Builder;

static void clear_set(void *pointer)
{
    TrialSet *set = pointer;
    g_free(set->label);
    g_ptr_array_unref(set->trials);
    g_ptr_array_unref(set->answered);
}

json_t *trial_set_get_protocol_summary(const Report *report, const TrialRow *trial)
{
    const ReportObserver *observer = report_find_observer(report, trial->observer);
    g_autofree char *key = report_format_version_key(report, trial->protocol, trial);
    return json_ensure_object(json_ensure_object(observer->summary, "protocols"), key);
}

static const char *get_sessions_name(const Report *report, const TrialList *trials)
{
    return pooling_get_sessions_name(trial_list_get(trials, 0), report->pooling, true);
}

static void add_set(Builder *builder, const char *label, TrialList *trials, json_t *summary,
                    bool is_shown)
{
    g_autoptr(TrialList) answered = trial_list_filter(trials, report_includes_answer);
    json_object_set_new(summary, "trials", json_integer(answered->len));
    /* The minimum is for accuracy. A few settings or holds are a whole experiment. */
    bool is_unscored = answered->len > 0 && !trial_list_contains(answered, trial_row_is_scored);
    if (answered->len < TRIAL_SET_MIN_TRIALS && !is_unscored) {
        if (is_shown)
            g_string_append_printf(builder->too_small, "%s%s (%u)",
                                   builder->too_small->len ? "; " : "", label, answered->len);
        return;
    }
    TrialSet set = {
        .label = g_strdup(label),
        .trials = g_ptr_array_ref(trials),
        .answered = g_steal_pointer(&answered),
        .performance = performance_summarize(trials),
        .summary = summary,
        .is_shown = is_shown,
    };
    g_array_append_val(builder->sets, set);
}

/* A protocol may have both `main` and `main` with a count. */
static json_t *add_sessions_summary(json_t *protocol_summary, const char *name)
{
    json_t *by_name = json_ensure_object(protocol_summary, "sessions");
    g_autofree char *key = g_strconcat(name, json_object_get(by_name, name) ? " (2)" : "", NULL);
    return json_ensure_object(by_name, key);
}

static void add_observer_sets(Builder *builder, const TrialList *all_trials)
{
    const Report *report = builder->report;
    const TrialRow *first = trial_list_get(all_trials, 0);
    json_t *protocol_summary = trial_set_get_protocol_summary(report, first);
    g_autoptr(TrialList) trials = trial_list_filter(all_trials, report_includes_trial);
    g_autoptr(GPtrArray) groups = pooling_group_by_sessions(trials, report->pooling, true);
    if (groups->len != 1)
        add_set(builder, first->observer, trials, protocol_summary, groups->len == 0);
    for (unsigned i = 0; i < groups->len; i++) {
        const char *name = get_sessions_name(report, groups->pdata[i]);
        g_autofree char *label =
            g_strjoin(", ", first->observer, builder->labels_name_sessions ? name : NULL, NULL);
        json_t *summary =
            groups->len > 1 ? add_sessions_summary(protocol_summary, name) : protocol_summary;
        add_set(builder, label, groups->pdata[i], summary, true);
    }
}

static bool has_several_session_names(const Report *report, const TrialList *all_trials)
{
    g_autoptr(TrialList) trials = trial_list_filter(all_trials, report_includes_trial);
    return !report->pooling.sessions && pooling_has_several_entries(trials);
}

GArray *trial_sets_build(const Report *report, const TrialList *trials)
{
    g_autoptr(GString) too_small = g_string_new(NULL);
    Builder builder = {
        .report = report,
        .sets = g_array_new(false, false, sizeof(TrialSet)),
        .too_small = too_small,
        .labels_name_sessions = has_several_session_names(report, trials),
    };
    g_array_set_clear_func(builder.sets, clear_set);
    g_autoptr(GPtrArray) by_observer = trial_list_group_by_column(trials, "observer");
    for (unsigned i = 0; i < by_observer->len; i++)
        add_observer_sets(&builder, by_observer->pdata[i]);
    if (too_small->len)
        html_add_text(report->document, HTML_ALERT,
                      "Too few trials to analyse; the minimum is %d answers: %s.",
                      TRIAL_SET_MIN_TRIALS, too_small->str);
    return builder.sets;
}
