#include "analysis/effects.h"

#include "analysis/selection.h"

/* The observer's rows that differ from the one at `index` only in that factor, as a new array; or
 * NULL unless it is the first of them. */
static GPtrArray *collect_series(const ResultTable *table, unsigned index, int factor)
{
    const ResultRow *first = result_table_get_row(table, index);
    g_autoptr(GPtrArray) series = result_table_select_observer(table, first->observer);
    for (unsigned i = series->len; i-- > 0;) {
        Condition condition = ((const ResultRow *)series->pdata[i])->condition;
        condition.values[factor] = first->condition.values[factor];
        if (condition_compare(&condition, &first->condition) != 0)
            g_ptr_array_remove_index(series, i);
    }
    return series->pdata[0] == first ? g_steal_pointer(&series) : NULL;
}

static void estimate_slope(const Analysis *analysis, const Factor *factor, TrialValueFunc get_value,
                           ResultRow *row)
{
    int count = (int)row->trials->len;
    g_autofree double *x = g_new(double, count);
    g_autofree double *y = g_new(double, count);
    for (int i = 0; i < count; i++) {
        const TrialRow *trial = trial_list_get(row->trials, (unsigned)i);
        x[i] = selection_parse_number(selection_get_text(analysis, trial, factor->column));
        y[i] = get_value(analysis, trial);
    }
    LineEstimate line = estimate_line(x, y, count);
    row->estimates[0] = line.slope;
    row->estimates[1] = line.intercept;
}

static Estimate compare_estimates(const ResultQuantity *quantity, Estimate first, Estimate second)
{
    if (quantity->scale != SCALE_LOGARITHMIC)
        return quantity_wrap(quantity, estimate_difference(first, second));
    return estimate_transform(
        estimate_difference(estimate_transform(first, log), estimate_transform(second, log)), exp);
}

static void add_rows(const Analysis *analysis, const Effect *effect, TrialValueFunc get_value)
{
    for (unsigned i = 0; i < analysis->table->rows->len; i++) {
        g_autoptr(GPtrArray) series = collect_series(analysis->table, i, effect->factor);
        if (!series || series->len < 2)
            continue;
        const ResultRow *first = series->pdata[0], *second = series->pdata[1];
        if (effect->kind == EFFECT_DIFFERENCE &&
            isnan(first->estimates[0].value + second->estimates[0].value))
            continue;
        g_autoptr(TrialList) trials = g_ptr_array_new();
        for (unsigned j = 0; j < series->len; j++)
            g_ptr_array_extend(trials, ((const ResultRow *)series->pdata[j])->trials, NULL, NULL);
        ResultRow *row =
            result_table_add_row(effect->table, first->observer, first->condition, trials);
        row->condition.values[effect->factor] = CONDITION_ANY_VALUE;
        if (effect->kind == EFFECT_SLOPE)
            estimate_slope(analysis, &analysis->factors[effect->factor], get_value, row);
        else
            row->estimates[0] = compare_estimates(&effect->table->quantities[0],
                                                  first->estimates[0], second->estimates[0]);
    }
}

static ResultTable *create_slope_table(const Analysis *analysis, const Factor *factor)
{
    const char *unit = analysis->table->quantities[0].unit;
    const char *denominator =
        factor->unit ? factor->unit : analysis_format(analysis, "unit of %s", factor->field);
    ResultTable *table = result_table_new();
    result_table_add_quantity(
        table, (ResultQuantity){.key = "slope",
                                .label = "Slope",
                                .unit = analysis_format(analysis, "%s%sper %s", unit ? unit : "",
                                                        unit ? " " : "", denominator),
                                .interval = "confidence interval"});
    result_table_add_quantity(table, (ResultQuantity){.key = "intercept",
                                                      .label = "Intercept",
                                                      .unit = unit,
                                                      .interval = "confidence interval"});
    return table;
}

static ResultTable *create_difference_table(const Analysis *analysis, const Factor *factor)
{
    ResultQuantity quantity = analysis->table->quantities[0];
    bool is_ratio = quantity.scale == SCALE_LOGARITHMIC;
    quantity.key = is_ratio ? "ratio" : "difference";
    quantity.label =
        analysis_format(analysis, "%s %s %s", factor_get_value(factor, 1)->text,
                        is_ratio ? "over" : "minus", factor_get_value(factor, 0)->text);
    quantity.unit = is_ratio ? NULL : quantity.unit;
    quantity.min = -quantity.period / 2;
    if (quantity.scale == SCALE_PROPORTION)
        quantity.scale = SCALE_LINEAR;
    ResultTable *table = result_table_new();
    result_table_add_quantity(table, quantity);
    return table;
}

static bool has_slope(const Analysis *analysis, const Factor *factor)
{
    QuantityScale scale = analysis->table->quantities[0].scale;
    if (!factor->is_numeric || scale == SCALE_CIRCULAR)
        return false;
    if (analysis->spec.slope == SLOPE_AUTOMATIC)
        return factor->values->len > 2 && scale != SCALE_LOGARITHMIC;
    return analysis->spec.slope == SLOPE_ON;
}

void effects_build(Analysis *analysis, TrialValueFunc get_value)
{
    for (int i = 0; i < analysis->factor_count && analysis->table->quantity_count > 0; i++) {
        const Factor *factor = &analysis->factors[i];
        Effect effect = {.kind = EFFECT_SLOPE, .factor = i};
        if (get_value && has_slope(analysis, factor)) {
            effect.table = create_slope_table(analysis, factor);
        } else if (factor->values->len == 2) {
            effect.kind = EFFECT_DIFFERENCE;
            effect.table = create_difference_table(analysis, factor);
        } else {
            continue;
        }
        add_rows(analysis, &effect, get_value);
        if (effect.table->rows->len > 0)
            g_array_append_val(analysis->effects, effect);
        else
            result_table_free(effect.table);
    }
}
