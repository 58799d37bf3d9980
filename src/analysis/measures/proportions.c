/* `accuracy` and `proportion`. */
#include "analysis/measures/measure.h"

static const char JEFFREYS[] = "Jeffreys interval";

static void add_proportion(Analysis *analysis, const char *key, const char *label, bool is_plotted)
{
    result_table_add_quantity(analysis->table, (ResultQuantity){.key = key,
                                                                .label = label,
                                                                .interval = JEFFREYS,
                                                                .scale = SCALE_PROPORTION,
                                                                .is_plotted = is_plotted});
}

static bool is_no_go_trial(const TrialRow *trial)
{
    return g_strcmp0(trial->target, WITHHELD_RESPONSE) == 0;
}

static bool has_no_go_trials(const Analysis *analysis)
{
    bool is_key = analysis->response &&
                  g_ptr_array_find_with_equal_func(analysis->response->choices, WITHHELD_RESPONSE,
                                                   g_str_equal, NULL);
    return !is_key && trial_list_contains(analysis->trials, is_no_go_trial);
}

static bool prepare_accuracy(Analysis *analysis, GError **error)
{
    if (!measure_keep_trials(analysis, trial_row_is_scored, "a response with a target", error))
        return false;
    add_proportion(analysis, "accuracy", "Proportion correct", true);
    if (!has_no_go_trials(analysis)) {
        g_string_append(analysis->method, "The proportion correct among the answered trials.");
        return true;
    }
    add_proportion(analysis, "commission_rate", "Commission error rate", true);
    add_proportion(analysis, "omission_rate", "Omission error rate", false);
    g_string_append(analysis->method,
                    "The proportion correct. Commission errors are the proportion of no-go trials "
                    "with a response, and omission errors that of go trials without one.");
    return true;
}

static void estimate_accuracy(const Analysis *analysis, ResultRow *row)
{
    row->estimates[0] = estimate_proportion(trial_list_get_accuracy(row->trials));
    if (analysis->table->quantity_count == 1)
        return;
    Proportion commissions = {}, omissions = {};
    for (unsigned i = 0; i < row->trials->len; i++) {
        const TrialRow *trial = trial_list_get(row->trials, i);
        if (is_no_go_trial(trial))
            proportion_add(&commissions, !trial->correct);
        else
            proportion_add(&omissions, trial_row_is_withheld(trial));
    }
    row->estimates[1] = estimate_proportion(commissions);
    row->estimates[2] = estimate_proportion(omissions);
}

static double get_correctness([[maybe_unused]] const Analysis *analysis, const TrialRow *trial)
{
    return trial->correct;
}

const MeasureMethods ACCURACY_MEASURE = {
    .title = "Accuracy",
    .prepare = prepare_accuracy,
    .estimate_row = estimate_accuracy,
    .get_value = get_correctness,
};

static bool prepare_proportion(Analysis *analysis, GError **error)
{
    if (!measure_keep_trials(analysis, trial_row_has_usable_answer, "an answer", error))
        return false;
    if (!analysis->spec.answer)
        analysis->spec.answer = measure_get_first_choice(analysis);
    const char *answer = analysis->spec.answer;
    add_proportion(analysis, "proportion", analysis_format(analysis, "Proportion “%s”", answer),
                   true);
    g_string_append_printf(analysis->method, "The proportion of the answers that were “%s”.",
                           answer);
    return measure_check_answer(analysis, error);
}

static double get_match(const Analysis *analysis, const TrialRow *trial)
{
    return g_str_equal(trial->response, analysis->spec.answer);
}

static void estimate_matches(const Analysis *analysis, ResultRow *row)
{
    Proportion matches = {};
    for (unsigned i = 0; i < row->trials->len; i++)
        proportion_add(&matches, get_match(analysis, trial_list_get(row->trials, i)) > 0);
    row->estimates[0] = estimate_proportion(matches);
}

const MeasureMethods PROPORTION_MEASURE = {
    .title = "Responses",
    .prepare = prepare_proportion,
    .estimate_row = estimate_matches,
    .get_value = get_match,
};
