#include "analysis/measures/duration.h"

#include "analysis/measures/measure.h"
#include "analysis/selection.h"
#include "store/hold_log.h"

enum { TOTAL = 3, PREDOMINANCE };

/* analysis->state has a GArray of StoredHold for each trial, by its index. */
static const GArray *get_holds(const Analysis *analysis, const TrialRow *trial)
{
    return g_hash_table_lookup(analysis->state, GINT_TO_POINTER(trial->index));
}

/* `trials` are one observer's, in the order of the holds. */
static void load_holds(Analysis *analysis, const TrialList *trials)
{
    const TrialRow *first = trial_list_get(trials, 0);
    g_autoptr(GArray) holds = hold_log_load(analysis->input.study, first->observer, first->protocol,
                                            analysis->spec.response);
    const StoredHold *hold = (const StoredHold *)holds->data;
    for (unsigned i = 0, next = 0; i < trials->len; i++) {
        const TrialRow *trial = trial_list_get(trials, i);
        GArray *own = g_array_new(false, false, sizeof(StoredHold));
        for (; next < holds->len &&
               (hold[next].session < trial->session ||
                (hold[next].session == trial->session && hold[next].trial <= trial->trial));
             next++)
            if (hold[next].session == trial->session && hold[next].trial == trial->trial)
                g_array_append_val(own, hold[next]);
        g_hash_table_insert(analysis->state, GINT_TO_POINTER(trial->index), own);
    }
}

static bool copy_trials_for_keys(Analysis *analysis, GError **error)
{
    const ResponseOutline *response = analysis->response;
    if (!response || response->kind != GIVES_HOLDS)
        return fail(error, "'duration' needs a response of the type 'hold'");
    analysis->state = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    analysis->free_state = (GDestroyNotify)g_hash_table_unref;
    g_autoptr(GPtrArray) by_observer =
        trial_list_group_by_column(analysis->input.trials, "observer");
    for (unsigned i = 0; i < by_observer->len; i++)
        load_holds(analysis, by_observer->pdata[i]);
    g_autoptr(GArray) originals = analysis->rows;
    analysis->rows = g_array_new(false, false, sizeof(TrialRow));
    bool is_by_key =
        !analysis->spec.has_by || selection_mentions_field(&analysis->spec, response->name);
    for (unsigned i = 0; i < originals->len; i++)
        for (unsigned j = 0; j < (is_by_key ? response->choices->len : 1); j++) {
            TrialRow copy = g_array_index(originals, TrialRow, i);
            copy.response = is_by_key ? response->choices->pdata[j] : NULL;
            g_array_append_val(analysis->rows, copy);
        }
    return study_check_error(analysis->input.study, error);
}

static bool prepare_duration(Analysis *analysis, [[maybe_unused]] GError **error)
{
    static const char interval[] = "confidence interval of the mean over trials (Student's t)";
    AnalysisSpec *spec = &analysis->spec;
    bool has_several_keys = analysis->response->choices->len > 1;
    if (has_several_keys && !spec->has_by)
        spec->by[0] = spec->response;
    analysis->level_label = "Duration (s)";
    measure_add_summary_quantities(analysis, "duration", "_duration_s", "s");
    result_table_add_quantity(analysis->table, (ResultQuantity){.key = "total_s",
                                                                .label = "Time held in a trial",
                                                                .unit = "s",
                                                                .interval = interval});
    g_string_append(analysis->method,
                    "How long a key was held. A hold that the start or the end of the response's "
                    "window cut short counts only toward the time held in a trial.");
    if (has_several_keys && g_strv_contains(spec->by, spec->response)) {
        result_table_add_quantity(analysis->table, (ResultQuantity){.key = "predominance",
                                                                    .label = "Predominance",
                                                                    .interval = interval,
                                                                    .scale = SCALE_PROPORTION});
        g_string_append(analysis->method, " Predominance is a key's share of that time.");
    }
    return true;
}

/* `choice` may be NULL, for all. */
static bool is_hold_of(const StoredHold *hold, const char *choice)
{
    return !choice || g_str_equal(hold->choice, choice);
}

GArray *duration_list_holds(const Analysis *analysis, const TrialList *trials)
{
    GArray *durations = g_array_new(false, false, sizeof(double));
    for (unsigned i = 0; i < trials->len; i++) {
        const TrialRow *trial = trial_list_get(trials, i);
        const GArray *holds = get_holds(analysis, trial);
        for (unsigned j = 0; j < holds->len; j++) {
            const StoredHold *hold = &g_array_index(holds, StoredHold, j);
            if (!hold->is_truncated && is_hold_of(hold, trial->response))
                g_array_append_vals(durations, &(double){hold->duration_ms / 1000}, 1);
        }
    }
    return durations;
}

/* In seconds. */
static double sum_holds(const GArray *holds, const char *choice)
{
    double sum_ms = 0;
    for (unsigned i = 0; i < holds->len; i++)
        if (is_hold_of(&g_array_index(holds, StoredHold, i), choice))
            sum_ms += g_array_index(holds, StoredHold, i).duration_ms;
    return sum_ms / 1000;
}

static double get_total(const Analysis *analysis, const TrialRow *trial)
{
    return sum_holds(get_holds(analysis, trial), trial->response);
}

static double get_predominance(const Analysis *analysis, const TrialRow *trial)
{
    return get_total(analysis, trial) / sum_holds(get_holds(analysis, trial), NULL);
}

static void estimate_duration(const Analysis *analysis, ResultRow *row)
{
    static const TrialValueFunc getters[] = {[TOTAL] = get_total,
                                             [PREDOMINANCE] = get_predominance};
    g_autoptr(GArray) durations = duration_list_holds(analysis, row->trials);
    measure_estimate_summary(analysis, row, (const double *)durations->data, (int)durations->len);
    for (int i = TOTAL; i <= PREDOMINANCE && i < analysis->table->quantity_count; i++) {
        g_autofree double *values = measure_list_values(analysis, row->trials, getters[i]);
        row->estimates[i] =
            quantity_estimate_mean(&analysis->table->quantities[i], values, (int)row->trials->len);
    }
}

const MeasureMethods DURATION_MEASURE = {
    .title = "Hold duration",
    .expand_trials = copy_trials_for_keys,
    .prepare = prepare_duration,
    .estimate_row = estimate_duration,
};
