#include "analysis/factors.h"

#include "analysis/selection.h"
#include "base/plural.h"
#include "base/text.h"
#include "math/statistics.h"

enum { DEFAULT_BIN_COUNT = 6 };

static void add_value(Factor *factor, const char *text, double number, Interval range)
{
    FactorValue value = {.text = text, .number = number, .range = range};
    g_array_append_val(factor->values, value);
}

/* Into bins of about equal counts; equal numbers share a bin. */
static void add_bins(const Analysis *analysis, Factor *factor, const double *sorted, int count,
                     int bin_count)
{
    for (int bin = 1, start = 0; start < count; bin++) {
        int end = MAX(start + 1, (int)((int64_t)count * bin / bin_count));
        while (end < count && sorted[end] == sorted[end - 1])
            end++;
        const char *range =
            analysis_format(analysis, "%.4g to %.4g", sorted[start], sorted[end - 1]);
        add_value(factor, range, statistics_compute_mean(sorted + start, end - start),
                  (Interval){sorted[start], sorted[end - 1]});
        start = end;
    }
}

static void add_numeric_values(const Analysis *analysis, Factor *factor, double *numbers, int count)
{
    statistics_sort(numbers, count);
    int distinct_count = 0, bin_count = analysis->spec.bin_count;
    for (int i = 0; i < count; i++)
        distinct_count += i == 0 || numbers[i] != numbers[i - 1];
    /* A designed field has many trials at each value. */
    bool is_continuous = distinct_count > FACTOR_MAX_NUMERIC_VALUES &&
                         (g_str_equal(factor->field, "level") ||
                          count < 10 * distinct_count * (int)analysis->observers->len);
    factor->is_binned = bin_count ? distinct_count > bin_count : is_continuous;
    if (factor->is_binned) {
        add_bins(analysis, factor, numbers, count, bin_count ? bin_count : DEFAULT_BIN_COUNT);
        return;
    }
    for (int i = 0; i < count; i++)
        if (i == 0 || numbers[i] != numbers[i - 1])
            add_value(factor, analysis_format(analysis, "%.15g", numbers[i]), numbers[i],
                      (Interval){numbers[i], numbers[i]});
}

static void add_text_values(Factor *factor, GHashTable *distinct)
{
    unsigned count = 0;
    g_autofree void **texts = g_hash_table_get_keys_as_array(distinct, &count);
    qsort((void *)texts, count, sizeof *texts, text_compare_numeric);
    for (unsigned i = 0; i < count; i++)
        add_value(factor, texts[i], NAN, (Interval){});
}

static void find_values(const Analysis *analysis, Factor *factor)
{
    const TrialList *trials = analysis->trials;
    g_autoptr(GHashTable) distinct = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree double *numbers = g_new(double, trials->len);
    int count = 0;
    factor->is_numeric = !g_str_equal(factor->field, "observer");
    for (unsigned i = 0; i < trials->len; i++) {
        const char *text = selection_get_text(analysis, trial_list_get(trials, i), factor->column);
        if (!text)
            continue;
        g_hash_table_add(distinct, (char *)text);
        numbers[count] = selection_parse_number(text);
        factor->is_numeric &= !isnan(numbers[count++]);
    }
    if (factor->is_numeric)
        add_numeric_values(analysis, factor, numbers, count);
    else
        add_text_values(factor, distinct);
}

bool factors_build(Analysis *analysis, GError **error)
{
    for (const char *const *field = analysis->spec.by; *field; field++) {
        Factor *factor = &analysis->factors[analysis->factor_count++];
        *factor = (Factor){.field = *field,
                           .column = selection_find_column(analysis, *field, error),
                           .values = g_array_new(false, false, sizeof(FactorValue))};
        if (!factor->column)
            return false;
        factor->label = selection_get_label(analysis, *field, &factor->unit);
        find_values(analysis, factor);
        if (factor->values->len > ANALYSIS_MAX_CONDITIONS)
            return fail_with_code(error, ERROR_LIMIT, "'%s' has %u values, and the limit is %d",
                                  *field, factor->values->len, ANALYSIS_MAX_CONDITIONS);
    }
    return true;
}

static int find_value(const Factor *factor, const char *text)
{
    double number = factor->is_numeric ? selection_parse_number(text) : NAN;
    for (int i = 0; text && i < (int)factor->values->len; i++) {
        const FactorValue *value = factor_get_value(factor, i);
        if (factor->is_numeric ? number >= value->range.low && number <= value->range.high
                               : g_str_equal(text, value->text))
            return i;
    }
    return CONDITION_ANY_VALUE;
}

Condition factors_get_condition(const Analysis *analysis, const TrialRow *trial)
{
    Condition condition = {};
    for (int i = 0; i < analysis->factor_count; i++) {
        const Factor *factor = &analysis->factors[i];
        condition.values[i] =
            find_value(factor, selection_get_text(analysis, trial, factor->column));
    }
    return condition;
}

static void append_condition_key(GString *key, const TrialRow *trial, const void *analysis)
{
    Condition condition = factors_get_condition(analysis, trial);
    for (int i = 0; i < ANALYSIS_MAX_FIELDS; i++)
        g_string_append_printf(key, "%d ", condition.values[i]);
}

static int compare_groups(const void *first, const void *second, void *analysis)
{
    Condition a = factors_get_condition(analysis, trial_list_get(*(TrialList *const *)first, 0));
    Condition b = factors_get_condition(analysis, trial_list_get(*(TrialList *const *)second, 0));
    return condition_compare(&a, &b);
}

static bool is_complete(const Condition *condition)
{
    for (int i = 0; i < ANALYSIS_MAX_FIELDS; i++)
        if (condition->values[i] == CONDITION_ANY_VALUE)
            return false;
    return true;
}

bool factors_add_rows(Analysis *analysis, GError **error)
{
    g_autoptr(GPtrArray) by_observer = trial_list_group_by_column(analysis->trials, "observer");
    unsigned omitted_count = 0;
    for (unsigned i = 0; i < by_observer->len; i++) {
        g_autoptr(GPtrArray) groups =
            trial_list_group(by_observer->pdata[i], append_condition_key, analysis);
        if (groups->len > ANALYSIS_MAX_CONDITIONS)
            return fail_with_code(error, ERROR_LIMIT,
                                  "'by' gives %u conditions, and the limit is %d", groups->len,
                                  ANALYSIS_MAX_CONDITIONS);
        g_ptr_array_sort_with_data(groups, compare_groups, analysis);
        for (unsigned j = 0; j < groups->len; j++) {
            TrialList *trials = groups->pdata[j];
            const TrialRow *first = trial_list_get(trials, 0);
            Condition condition = factors_get_condition(analysis, first);
            if (is_complete(&condition))
                result_table_add_row(analysis->table, first->observer, condition, trials);
            else
                omitted_count += trials->len;
        }
    }
    if (analysis->table->rows->len == 0)
        return fail(error, "no trial has a value for every field of 'by'");
    if (omitted_count > 0)
        g_string_append_printf(analysis->method, " %u trial%s with an empty field %s in no row.",
                               omitted_count, plural_suffix(omitted_count),
                               plural_select(omitted_count, "is", "are"));
    return true;
}
