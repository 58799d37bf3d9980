#include "analysis/chance.h"

#include "analysis/pooling.h"

/* Below this p value the targets are taken to be unequally frequent. */
static constexpr double UNEQUAL_TARGETS_P = 0.05;

/* A track has its own alternatives if fewer of its errors go to the session's other targets. */
static constexpr double MAX_FOREIGN_ERROR_FRACTION = 0.1;

typedef struct {
    int target_count; /* trials on which it was the target */
    int error_count;  /* trials on which it was the response, wrongly */
} Alternative;

/* Returns an Alternative for each of the session's targets, counted over `trials`. */
static GArray *count_alternatives(const TrialList *trials, const TrialList *session_trials)
{
    GArray *alternatives = g_array_new(false, true, sizeof(Alternative));
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal); /* index + 1 */
    for (unsigned i = 0; i < session_trials->len; i++) {
        const char *target = trial_list_get(session_trials, i)->target;
        if (target && !g_hash_table_contains(numbers, target)) {
            g_array_set_size(alternatives, alternatives->len + 1);
            g_hash_table_insert(numbers, (char *)target, GUINT_TO_POINTER(alternatives->len));
        }
    }
    for (unsigned i = 0; i < trials->len; i++) {
        const TrialRow *trial = trial_list_get(trials, i);
        if (!trial->target)
            continue;
        unsigned target = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, trial->target));
        unsigned response = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, trial->response));
        g_array_index(alternatives, Alternative, target - 1).target_count++;
        if (response && response != target)
            g_array_index(alternatives, Alternative, response - 1).error_count++;
    }
    return alternatives;
}

/* A session may mix tasks with different alternatives. The observer's errors show whether the
 * targets of the other tracks were alternatives in this one. */
static void remove_foreign_alternatives(GArray *alternatives)
{
    int own_count = 0, error_count = 0, foreign_error_count = 0;
    for (unsigned i = 0; i < alternatives->len; i++) {
        Alternative alternative = g_array_index(alternatives, Alternative, i);
        own_count += alternative.target_count > 0;
        error_count += alternative.error_count;
        foreign_error_count += alternative.target_count > 0 ? 0 : alternative.error_count;
    }
    if (own_count < 2 || foreign_error_count > MAX_FOREIGN_ERROR_FRACTION * error_count)
        return;
    for (unsigned i = alternatives->len; i-- > 0;)
        if (g_array_index(alternatives, Alternative, i).target_count == 0)
            g_array_remove_index(alternatives, i);
}

/* A guess falls on a response in proportion to that response's false-alarm rate. */
static double compute_biased_chance(const GArray *alternatives, int trial_count)
{
    double rate_sum = 0, weighted_sum = 0;
    for (unsigned i = 0; i < alternatives->len; i++) {
        Alternative alternative = g_array_index(alternatives, Alternative, i);
        double false_alarm_rate =
            (alternative.error_count + 0.5) / (trial_count - alternative.target_count + 0.5);
        rate_sum += false_alarm_rate;
        weighted_sum += false_alarm_rate * alternative.target_count / trial_count;
    }
    return weighted_sum / rate_sum;
}

double chance_estimate(const TrialList *trials, const TrialList *session_trials)
{
    g_autoptr(GArray) alternatives = count_alternatives(trials, session_trials);
    remove_foreign_alternatives(alternatives);
    if (alternatives->len < 2 || trial_list_get(trials, 0)->has_numeric_response)
        return NAN;
    g_autofree int *target_counts = g_new(int, alternatives->len);
    int own_count = 0, trial_count = 0;
    for (unsigned i = 0; i < alternatives->len; i++) {
        int count = g_array_index(alternatives, Alternative, i).target_count;
        if (count > 0)
            target_counts[own_count++] = count;
        trial_count += count;
    }
    if (own_count > 1 && inference_test_uniformity(target_counts, own_count) < UNEQUAL_TARGETS_P)
        return compute_biased_chance(alternatives, trial_count);
    return 1.0 / alternatives->len;
}

double chance_estimate_mean(const TrialList *trials)
{
    g_autoptr(GPtrArray) groups = pooling_group_by_sessions(trials, (Pooling){}, true);
    double sum = 0;
    for (unsigned i = 0; i < groups->len; i++) {
        g_autoptr(GPtrArray) tracks =
            pooling_group_by_track(groups->pdata[i], (Pooling){.procedures = true});
        for (unsigned j = 0; j < tracks->len; j++) {
            const TrialList *track = tracks->pdata[j];
            sum += track->len * chance_estimate(track, groups->pdata[i]);
        }
    }
    return sum / trials->len;
}
