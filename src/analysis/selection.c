#include "analysis/selection.h"

#include "base/suggestion.h"
#include "base/text.h"
#include "formats/cell.h"

const char *selection_get_text(const Analysis *analysis, const TrialRow *trial, const char *column)
{
    if (g_str_equal(column, SESSIONS_FIELD) && !trial_row_get_text(trial, column))
        return trial->design->first_pass->name;
    /* Each hold of a trial has its own value. */
    if (analysis->spec.measure == ANALYSIS_DURATION &&
        g_strcmp0(column, analysis->spec.response) == 0)
        return trial->response;
    return trial_row_get_text(trial, column);
}

double selection_parse_number(const char *text)
{
    double value = NAN;
    return text && cell_parse_number(text, DECIMAL_MARK_UNKNOWN, &value, NULL) ? value : NAN;
}

static char *list_fields(const TrialList *trials)
{
    GString *list = g_string_new(NULL);
    for (const char *const *field = trial_table_get_fields(trial_list_get(trials, 0)->table);
         *field; field++)
        if (trial_list_has_column(trials, *field))
            g_string_append_printf(list, "%s, ", *field);
    return g_string_free(g_string_append(list, SESSIONS_FIELD), false);
}

const char *selection_find_column(const Analysis *analysis, const char *field, GError **error)
{
    /* A field is renamed if the log has a column of its name. */
    static const char *const prefixes[] = {"variable_", "manifest_", ""};
    const TrialList *trials = analysis->input.trials;
    for (size_t i = g_str_equal(field, "level") ? 2 : 0; i < G_N_ELEMENTS(prefixes); i++) {
        const char *column = analysis_format(analysis, "%s%s", prefixes[i], field);
        if (trial_list_has_column(trials, column))
            return column;
    }
    if (g_str_equal(field, SESSIONS_FIELD))
        return SESSIONS_FIELD;
    g_autofree char *fields = list_fields(trials);
    fail_with_code(
        error, ERROR_NOT_FOUND,
        "no trial has a value for '%s'%s; besides the log's columns, the fields are %s", field,
        suggestion_format(field, trial_table_get_columns(trial_list_get(trials, 0)->table)),
        fields);
    return NULL;
}

/* `expected` is case-folded. The log's flags are 1 and 0, which a file may call true and false. */
static bool matches_value(const char *text, const char *expected)
{
    double number = selection_parse_number(text);
    bool flag = false;
    if (isnan(number)) {
        g_autofree char *folded = text_fold(text);
        return g_str_equal(folded, expected);
    }
    return number == selection_parse_number(expected) ||
           (cell_parse_boolean(expected, &flag, NULL) && number == flag);
}

bool selection_passes_filter(const Analysis *analysis, const TrialRow *trial,
                             const AnalysisFilter *filter, const char *column)
{
    const char *text = selection_get_text(analysis, trial, column);
    if (!filter->values) {
        double number = selection_parse_number(text);
        return number >= filter->min && number <= filter->max;
    }
    for (char **value = filter->values; text && *value; value++)
        if (matches_value(text, *value))
            return !filter->is_negated;
    return filter->is_negated;
}

static bool select_response(Analysis *analysis, const char *name, GError **error)
{
    /* A response's column is renamed if the log or a field has its name. */
    const char *column = analysis_format(analysis, "response_%s", name);
    if (!trial_list_has_column(analysis->input.trials, column))
        column = selection_find_column(analysis, name, error);
    if (!column)
        return false;
    const char *target = analysis_format(analysis, "%s_target", name);
    const char *correct = analysis_format(analysis, "%s_correct", name);
    const char *rt = analysis_format(analysis, "%s_rt_ms", name);
    for (unsigned i = 0; i < analysis->rows->len; i++) {
        TrialRow *row = &g_array_index(analysis->rows, TrialRow, i);
        row->response = trial_row_get_text(row, column);
        row->target = trial_row_get_text(row, target);
        row->is_scored = trial_row_get_text(row, correct) != NULL;
        row->correct = trial_table_get_flag(row->table, row->index, correct);
        row->rt_ms = trial_table_get_number(row->table, row->index, rt);
        row->timed_out = !row->response;
        row->has_numeric_response = analysis->response && analysis->response->kind == GIVES_NUMBER;
    }
    trial_rows_score_omissions((TrialRow *)analysis->rows->data, (int)analysis->rows->len);
    return true;
}

static bool select_level(Analysis *analysis, const char *field, GError **error)
{
    const char *column = selection_find_column(analysis, field, error);
    for (unsigned i = 0; column && i < analysis->rows->len; i++) {
        TrialRow *row = &g_array_index(analysis->rows, TrialRow, i);
        row->level = selection_parse_number(trial_row_get_text(row, column));
        row->track = NULL; /* its procedure says nothing of this field */
    }
    return column != NULL;
}

bool selection_copy_trials(Analysis *analysis, GError **error)
{
    const AnalysisSpec *spec = &analysis->spec;
    const TrialList *trials = analysis->input.trials;
    for (unsigned i = 0; i < trials->len; i++)
        if (trial_list_get(trials, i)->valid || spec->measure == ANALYSIS_TIMING)
            g_array_append_vals(analysis->rows, trial_list_get(trials, i), 1);
    if (spec->response && !g_str_equal(spec->response, "response") &&
        !select_response(analysis, spec->response, error))
        return false;
    return !spec->level || g_str_equal(spec->level, "level") ||
           select_level(analysis, spec->level, error);
}

bool selection_apply_filters(Analysis *analysis, GError **error)
{
    const AnalysisSpec *spec = &analysis->spec;
    const char *columns[ANALYSIS_MAX_FILTERS] = {};
    for (int i = 0; i < spec->filter_count; i++) {
        columns[i] = selection_find_column(analysis, spec->filters[i].field, error);
        if (!columns[i])
            return false;
    }
    for (unsigned i = 0; i < analysis->rows->len; i++) {
        TrialRow *row = &g_array_index(analysis->rows, TrialRow, i);
        bool passes = true;
        for (int j = 0; passes && j < spec->filter_count; j++)
            passes = selection_passes_filter(analysis, row, &spec->filters[j], columns[j]);
        if (passes)
            g_ptr_array_add(analysis->trials, row);
    }
    if (analysis->trials->len > 0)
        return true;
    return fail(error, "no valid trial%s", spec->filter_count ? " passes 'where'" : " is left");
}

void selection_keep(Analysis *analysis, TrialPredicate predicate)
{
    g_autoptr(TrialList) all = analysis->trials;
    analysis->trials = trial_list_filter(all, predicate);
}

bool selection_mentions_field(const AnalysisSpec *spec, const char *field)
{
    for (int i = 0; i < spec->filter_count; i++)
        if (g_str_equal(spec->filters[i].field, field))
            return true;
    return g_strv_contains(spec->by, field);
}

const char *selection_split_label(const Analysis *analysis, const char *label, const char **unit)
{
    const char *open = g_str_has_suffix(label, ")") ? g_strrstr(label, " (") : NULL;
    *unit = open ? analysis_format(analysis, "%.*s", (int)strlen(open + 2) - 1, open + 2) : NULL;
    return open ? analysis_format(analysis, "%.*s", (int)(open - label), label) : label;
}

const char *selection_get_label(const Analysis *analysis, const char *field, const char **unit)
{
    GHashTable *labels = analysis->spec.labels;
    const char *given = labels ? g_hash_table_lookup(labels, field) : NULL;
    FieldUse use = protocol_outline_get_field_use(analysis->input.outline, field);
    if (given)
        return selection_split_label(analysis, given, unit);
    *unit = use.unit;
    bool is_level = g_str_equal(field, "level");
    if (is_level && !*unit && analysis->trials->len > 0) {
        const TrialRow *first = trial_list_get(analysis->trials, 0);
        if (trial_row_get_procedure(first).axis == LEVEL_AXIS_DECIBELS)
            *unit = "dB";
    }
    g_autofree char *name =
        g_strdelimit(g_strdup(is_level && use.setting ? use.setting : field), "_", ' ');
    static const char *const acronyms[] = {"soa", "ctoa", "isi", "iti", "ssd",
                                           "sf",  "tf",   "snr", NULL};
    size_t capital_count = g_strv_contains(acronyms, name) ? strlen(name) : 1;
    for (size_t i = 0; i < capital_count; i++)
        name[i] = g_ascii_toupper(name[i]);
    return analysis_format(analysis, "%s", name);
}
