#include "analysis/measures/measure.h"

#include "analysis/selection.h"

bool measure_keep_trials(Analysis *analysis, TrialPredicate predicate, const char *requirement,
                         GError **error)
{
    selection_keep(analysis, predicate);
    return analysis->trials->len > 0 || fail(error, "no trial has %s", requirement);
}

bool measure_check_answer(const Analysis *analysis, GError **error)
{
    const char *answer = analysis->spec.answer;
    if (analysis->response &&
        g_ptr_array_find_with_equal_func(analysis->response->choices, answer, g_str_equal, NULL))
        return true;
    for (unsigned i = 0; i < analysis->rows->len; i++)
        if (g_strcmp0(g_array_index(analysis->rows, TrialRow, i).response, answer) == 0)
            return true;
    return fail_with_code(error, ERROR_NOT_FOUND,
                          "'%s' is not one of the responses; set 'answer' to one", answer);
}

double *measure_list_values(const Analysis *analysis, const TrialList *trials,
                            TrialValueFunc get_value)
{
    double *values = g_new(double, trials->len);
    for (unsigned i = 0; i < trials->len; i++)
        values[i] = get_value(analysis, trial_list_get(trials, i));
    return values;
}

void measure_add_summary_quantities(Analysis *analysis, const char *noun, const char *suffix,
                                    const char *unit)
{
    ResultQuantity mean = {.key = analysis_format(analysis, "mean%s", suffix),
                           .label = analysis_format(analysis, "Mean %s", noun),
                           .unit = unit,
                           .interval = "confidence interval of the mean (Student's t)"};
    ResultQuantity median = {.key = analysis_format(analysis, "median%s", suffix),
                             .label = analysis_format(analysis, "Median %s", noun),
                             .unit = unit,
                             .interval = "confidence interval of the median (order statistics)"};
    ResultQuantity sd = {.key = analysis_format(analysis, "sd%s", suffix),
                         .label = analysis_format(analysis, "SD of %s", noun),
                         .unit = unit,
                         .interval = "confidence interval (chi-squared)"};
    result_table_add_quantity(analysis->table, analysis->spec.uses_median ? median : mean);
    result_table_add_quantity(analysis->table, analysis->spec.uses_median ? mean : median);
    result_table_add_quantity(analysis->table, sd);
}

void measure_estimate_summary(const Analysis *analysis, ResultRow *row, const double *values,
                              int count)
{
    int mean_index = analysis->spec.uses_median;
    row->estimates[mean_index] = estimate_mean(values, count);
    row->estimates[1 - mean_index] = estimate_median(values, count);
    row->estimates[2] = estimate_sd(values, count);
}

const char *measure_get_first_choice(const Analysis *analysis)
{
    if (analysis->response && analysis->response->kind == GIVES_CHOICE &&
        analysis->response->choices->len > 0)
        return analysis->response->choices->pdata[0];
    g_autoptr(GPtrArray) by_response = trial_list_group_by_response(analysis->trials);
    return trial_list_get(by_response->pdata[0], 0)->response;
}
