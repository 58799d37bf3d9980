#include "arcs/curvature_fit.h"

#include "analysis/performance.h"
#include "arcs/arc.h"
#include "math/statistics.h"

enum { MIN_LEVELS = 3 };

bool curvature_is_arc_task(const TrialList *trials)
{
    for (unsigned i = 0; i < trials->len; i++)
        if (arc_find_location(trial_list_get(trials, i)->target) < 0)
            return false;
    return true;
}

/* Responses to one image are correlated, so the image is the unit. A drawn stimulus has none. */
static void append_image_key(GString *key, const TrialRow *trial, const void *)
{
    if (trial->stimulus)
        g_string_append(key, trial->stimulus);
    else
        g_string_append_printf(key, "%d", trial->index);
}

/* `observer_accuracies` maps a code's address to a double. */
static double compute_mean_residual(const TrialList *trials, GHashTable *observer_accuracies)
{
    double sum = 0;
    for (unsigned i = 0; i < trials->len; i++) {
        const TrialRow *trial = trial_list_get(trials, i);
        const double *accuracy = g_hash_table_lookup(observer_accuracies, trial->observer);
        sum += trial->correct - *accuracy;
    }
    return sum / trials->len;
}

static double test_any_difference(const TrialList *answered, const GPtrArray *levels)
{
    g_autoptr(GHashTable) observer_accuracies = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GPtrArray) by_observer = trial_list_group_by_column(answered, "observer");
    for (unsigned i = 0; i < by_observer->len; i++) {
        double accuracy = proportion_get_value(trial_list_get_accuracy(by_observer->pdata[i]));
        g_hash_table_insert(observer_accuracies,
                            (char *)trial_list_get(by_observer->pdata[i], 0)->observer,
                            g_memdup2(&accuracy, sizeof accuracy));
    }
    g_autofree double *residuals = g_new(double, answered->len);
    int image_counts[CURVATURE_MAX_LEVELS] = {}, residual_count = 0;
    for (unsigned level = 0; level < levels->len; level++) {
        g_autoptr(GPtrArray) images =
            trial_list_group(levels->pdata[level], append_image_key, NULL);
        image_counts[level] = (int)images->len;
        for (unsigned i = 0; i < images->len; i++)
            residuals[residual_count++] =
                compute_mean_residual(images->pdata[i], observer_accuracies);
    }
    return inference_test_group_means(residuals, image_counts, (int)levels->len);
}

bool curvature_fit_trials(CurvatureFit *fit, const TrialList *answered)
{
    g_autoptr(GPtrArray) levels = trial_list_group_by_column(answered, "curvature");
    if (levels->len < MIN_LEVELS || levels->len > CURVATURE_MAX_LEVELS)
        return false;
    *fit = (CurvatureFit){.level_count = (int)levels->len};
    double squares[CURVATURE_MAX_LEVELS] = {}, accuracies[CURVATURE_MAX_LEVELS] = {};
    for (int i = 0; i < fit->level_count; i++) {
        const TrialList *trials = levels->pdata[i];
        if (trials->len < PERFORMANCE_MIN_CELL_TRIALS)
            return false;
        const TrialRow *first = trial_list_get(trials, 0);
        fit->curvatures[i] = trial_table_get_number(first->table, first->index, "curvature");
        fit->correct[i] = trial_list_get_accuracy(trials);
        squares[i] = fit->curvatures[i] * fit->curvatures[i];
        accuracies[i] = proportion_get_value(fit->correct[i]);
    }
    LinearFit line = statistics_fit_line(squares, accuracies, fit->level_count);
    fit->a = line.intercept;
    fit->b = line.slope;
    fit->correlation = line.correlation;
    fit->p_value = inference_test_correlation(line.correlation, fit->level_count);
    fit->p_any_difference = test_any_difference(answered, levels);
    return !isnan(line.correlation);
}
