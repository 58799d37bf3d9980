#include "analysis/result_table.h"

#include "math/circular.h"

int condition_compare(const Condition *first, const Condition *second)
{
    for (int i = 0; i < ANALYSIS_MAX_FIELDS; i++)
        if (first->values[i] != second->values[i])
            return first->values[i] - second->values[i];
    return 0;
}

static int compare_conditions(const void *first, const void *second)
{
    return condition_compare(first, second);
}

void conditions_sort_distinct(GArray *conditions)
{
    g_array_sort(conditions, compare_conditions);
    Condition *sorted = (Condition *)conditions->data;
    unsigned count = 0;
    for (unsigned i = 0; i < conditions->len; i++)
        if (count == 0 || condition_compare(&sorted[count - 1], &sorted[i]) != 0)
            sorted[count++] = sorted[i];
    g_array_set_size(conditions, count);
}

ResultTable *result_table_new(void)
{
    ResultTable *table = g_new0(ResultTable, 1);
    table->rows = g_ptr_array_new();
    return table;
}

void result_table_free(ResultTable *table)
{
    for (unsigned i = 0; i < table->rows->len; i++) {
        g_autofree ResultRow *row = result_table_get_row(table, i);
        g_ptr_array_unref(row->trials);
        g_clear_pointer(&row->detail, table->free_detail);
    }
    g_ptr_array_unref(table->rows);
    g_free(table);
}

void result_table_add_quantity(ResultTable *table, ResultQuantity quantity)
{
    g_assert(table->quantity_count < RESULT_MAX_QUANTITIES);
    table->quantities[table->quantity_count++] = quantity;
}

ResultRow *result_table_add_row(ResultTable *table, const char *observer, Condition condition,
                                TrialList *trials)
{
    ResultRow *row = g_new(ResultRow, 1);
    *row = (ResultRow){
        .observer = observer, .condition = condition, .trials = g_ptr_array_ref(trials)};
    for (int i = 0; i < RESULT_MAX_QUANTITIES; i++)
        row->estimates[i] = NO_ESTIMATE;
    g_ptr_array_add(table->rows, row);
    return row;
}

GPtrArray *result_table_select_observer(const ResultTable *table, const char *observer)
{
    GPtrArray *rows = g_ptr_array_new();
    for (unsigned i = 0; i < table->rows->len; i++)
        if (result_table_get_row(table, i)->observer == observer)
            g_ptr_array_add(rows, table->rows->pdata[i]);
    return rows;
}

GPtrArray *result_table_select_condition(const ResultTable *table, const Condition *condition)
{
    GPtrArray *rows = g_ptr_array_new();
    for (unsigned i = 0; i < table->rows->len; i++) {
        ResultRow *row = result_table_get_row(table, i);
        if (row->observer && condition_compare(&row->condition, condition) == 0)
            g_ptr_array_add(rows, row);
    }
    return rows;
}

Estimate quantity_wrap(const ResultQuantity *quantity, Estimate estimate)
{
    if (quantity->scale != SCALE_CIRCULAR)
        return estimate;
    double shift = quantity->period * floor((estimate.value - quantity->min) / quantity->period);
    return (Estimate){estimate.value - shift, estimate.low - shift, estimate.high - shift};
}

static double convert_for_mean(const ResultQuantity *quantity, double value)
{
    if (quantity->scale == SCALE_CIRCULAR)
        return 2 * M_PI * value / quantity->period;
    return quantity->scale == SCALE_LOGARITHMIC ? log(value) : value;
}

static double clamp_proportion(double value)
{
    return CLAMP(value, 0, 1);
}

Estimate quantity_estimate_mean(const ResultQuantity *quantity, const double *values, int count)
{
    g_autofree double *converted = g_new0(double, (size_t)count + 1);
    int finite_count = 0;
    for (int i = 0; i < count; i++) {
        converted[finite_count] = convert_for_mean(quantity, values[i]);
        finite_count += isfinite(converted[finite_count]) != 0;
    }
    if (quantity->scale == SCALE_CIRCULAR) {
        Estimate radians = circular_summarize(converted, finite_count).mean;
        return quantity_wrap(quantity, estimate_scale(radians, quantity->period / (2 * M_PI)));
    }
    Estimate mean = estimate_mean(converted, finite_count);
    if (quantity->scale == SCALE_LOGARITHMIC)
        return estimate_transform(mean, exp);
    return quantity->scale == SCALE_PROPORTION ? estimate_transform(mean, clamp_proportion) : mean;
}

static void add_group_row(ResultTable *table, Condition condition)
{
    g_autoptr(GPtrArray) members = result_table_select_condition(table, &condition);
    g_autoptr(TrialList) trials = g_ptr_array_new();
    ResultRow *group = result_table_add_row(table, NULL, condition, trials);
    for (unsigned i = 0; i < members->len; i++) {
        const ResultRow *member = members->pdata[i];
        g_ptr_array_extend(trials, member->trials, NULL, NULL);
        group->observer_count += member->status == NULL;
    }
    g_autofree double *values = g_new(double, members->len);
    for (int quantity = 0; quantity < table->quantity_count; quantity++) {
        for (unsigned i = 0; i < members->len; i++)
            values[i] = ((const ResultRow *)members->pdata[i])->estimates[quantity].value;
        group->estimates[quantity] =
            quantity_estimate_mean(&table->quantities[quantity], values, (int)members->len);
    }
}

void result_table_add_group(ResultTable *table)
{
    g_autoptr(GArray) conditions = g_array_new(false, false, sizeof(Condition));
    for (unsigned i = 0; i < table->rows->len; i++)
        g_array_append_vals(conditions, &result_table_get_row(table, i)->condition, 1);
    conditions_sort_distinct(conditions);
    for (unsigned i = 0; i < conditions->len; i++)
        add_group_row(table, g_array_index(conditions, Condition, i));
}
