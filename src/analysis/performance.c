#include "analysis/performance.h"

#include "analysis/chance.h"
#include "math/statistics.h"

enum { MIN_TRIALS_OF_UNUSED_TARGET = 4 };

GArray *performance_list_response_times(const TrialList *trials, bool correct)
{
    GArray *times = g_array_new(false, false, sizeof(double));
    for (unsigned i = 0; i < trials->len; i++) {
        const TrialRow *trial = trial_list_get(trials, i);
        if (trial->response && (trial->correct || !trial->is_scored) == correct &&
            !isnan(trial->rt_ms))
            g_array_append_vals(times, &trial->rt_ms, 1);
    }
    return times;
}

static double compute_median_rt(const TrialList *trials, bool correct)
{
    g_autoptr(GArray) times = performance_list_response_times(trials, correct);
    if (times->len < PERFORMANCE_MIN_CELL_TRIALS)
        return NAN;
    return statistics_compute_median((const double *)times->data, (int)times->len);
}

static bool is_adaptive(const TrialRow *trial)
{
    return trial_row_get_procedure(trial).is_adaptive;
}

Performance performance_summarize(const TrialList *trials)
{
    g_autoptr(TrialList) answered = trial_list_filter(trials, trial_row_has_usable_answer);
    g_autoptr(TrialList) scored = trial_list_filter(answered, trial_row_is_scored);
    g_autoptr(TrialList) timed_out = trial_list_filter(trials, trial_row_lacks_answer);
    Performance performance = {
        .correct = trial_list_get_accuracy(scored),
        .answer_count = (int)answered->len,
        .timeout_count = (int)timed_out->len,
        .chance = chance_estimate_mean(scored),
        .median_rt_correct_ms = compute_median_rt(answered, true),
        .median_rt_wrong_ms = compute_median_rt(answered, false),
    };
    performance.p_above_chance = inference_test_binomial(performance.correct, performance.chance);
    performance.p_below_chance =
        inference_test_binomial_below(performance.correct, performance.chance);
    performance.is_adaptive = trial_list_contains(scored, is_adaptive);
    return performance;
}

GPtrArray *performance_list_unused_responses(const TrialList *trials)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < trials->len; i++)
        g_hash_table_add(seen, (char *)trial_list_get(trials, i)->response);
    GPtrArray *unused = g_ptr_array_new();
    g_autoptr(GPtrArray) by_target = trial_list_group_by_column(trials, "target");
    for (unsigned i = 0; i < by_target->len; i++) {
        const TrialList *group = by_target->pdata[i];
        const TrialRow *first = trial_list_get(group, 0);
        if (group->len >= MIN_TRIALS_OF_UNUSED_TARGET && !first->has_numeric_response &&
            !g_hash_table_contains(seen, first->target))
            g_ptr_array_add(unused, (char *)first->target);
    }
    return unused;
}

void performance_compute_rolling_accuracy(double *accuracies, const TrialList *answered, int window)
{
    int correct_count = 0;
    for (int i = 0; i < (int)answered->len; i++) {
        correct_count += trial_list_get(answered, (unsigned)i)->correct;
        if (i >= window)
            correct_count -= trial_list_get(answered, (unsigned)(i - window))->correct;
        accuracies[i] = i + 1 >= window ? (double)correct_count / window : NAN;
    }
}
