#include "analysis/analysis.h"

const char *analysis_format(const Analysis *analysis, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert_const(analysis->strings, text);
}

const char *analysis_format_label(const Analysis *analysis, const char *label, const char *unit)
{
    return unit ? analysis_format(analysis, "%s (%s)", label, unit) : label;
}

const char *analysis_format_condition(const Analysis *analysis, const Condition *condition)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < analysis->factor_count; i++) {
        const Factor *factor = &analysis->factors[i];
        if (condition->values[i] == CONDITION_ANY_VALUE)
            continue;
        g_string_append(text, text->len ? ", " : "");
        g_string_append_printf(text, "%s: %s", factor->label,
                               factor_get_value(factor, condition->values[i])->text);
        if (factor->is_numeric && factor->unit)
            g_string_append_printf(text, " %s", factor->unit);
    }
    return analysis_format(analysis, "%s", text->str);
}

void analysis_free(Analysis *analysis)
{
    if (!analysis)
        return;
    for (int i = 0; i < analysis->factor_count; i++)
        g_array_unref(analysis->factors[i].values);
    for (unsigned i = 0; i < analysis->effects->len; i++)
        result_table_free(g_array_index(analysis->effects, Effect, i).table);
    g_array_unref(analysis->effects);
    result_table_free(analysis->table);
    g_string_free(analysis->method, true);
    g_ptr_array_unref(analysis->observers);
    g_ptr_array_unref(analysis->trials);
    g_array_unref(analysis->rows);
    g_string_chunk_free(analysis->strings);
    g_clear_pointer(&analysis->state, analysis->free_state);
    g_free(analysis);
}
