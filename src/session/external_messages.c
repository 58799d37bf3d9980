#include "session/external_messages.h"

#include "base/text.h"

#include <string.h>

enum { MAX_ANSWER_FIELDS = 256, MAX_QUOTED_LENGTH = 200 };

/* A number if JSON would read the text as one. */
static json_t *convert_text(const char *text)
{
    json_t *number = json_loads(text, JSON_DECODE_ANY, NULL);
    if (json_is_number(number))
        return number;
    json_decref(number);
    return json_string(text);
}

static json_t *convert_cell(const LogColumn *column, const char *cell)
{
    if (!cell)
        return json_null();
    if (column->type == LOG_COLUMN_FLAG)
        return json_boolean(g_str_equal(cell, "1"));
    return column->type == LOG_COLUMN_TEXT ? json_string(cell) : convert_text(cell);
}

typedef struct {
    const GArray *columns;
    json_t *results;
    bool has_header;
} ResultCollector;

static bool add_result(void *context, const char *const *cells, int count)
{
    ResultCollector *self = context;
    g_autoptr(json_t) result = json_object();
    for (int i = 0; self->has_header && i < count; i++) {
        const LogColumn *column = &g_array_index(self->columns, LogColumn, i);
        json_object_set_new(result, column->name, convert_cell(column, cells[i]));
    }
    self->has_header = true;
    if (json_get_boolean(result, "valid"))
        json_array_append(self->results, result);
    return true;
}

json_t *external_messages_load_results(Study *study, const TrialFilter *filter)
{
    g_autoptr(StudySnapshot) snapshot = study_snapshot_begin(study);
    g_autoptr(GArray) columns = trial_log_list_columns(study, filter);
    ResultCollector collector = {.columns = columns, .results = json_array()};
    trial_log_scan(study, filter, add_result, &collector);
    return collector.results;
}

json_t *external_messages_describe_condition(const StimulusSource *source, const Stimulus *stimulus)
{
    json_t *condition =
        json_pack("{ss?}", "target", stimulus_source_get_value(source, stimulus, "target"));
    if (!source->spec->conditions)
        json_object_set_new(condition, "file", json_string(stimulus->file));
    for (char **column = source->columns; *column; column++)
        json_object_set_new(condition, *column,
                            convert_text(stimulus_source_get_value(source, stimulus, *column)));
    return condition;
}

/* Returns false for an object, or a list within a list. */
static bool append_scalar(GString *text, const json_t *value)
{
    if (json_is_string(value)) {
        g_string_append(text, json_string_value(value));
    } else if (json_is_integer(value)) {
        g_string_append_printf(text, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    } else if (json_is_real(value)) {
        Field rounded = {};
        field_set_number(&rounded, json_real_value(value));
        g_string_append(text, rounded.text);
    } else if (json_is_boolean(value)) {
        g_string_append_c(text, json_is_true(value) ? '1' : '0');
    }
    return !json_is_object(value) && !json_is_array(value);
}

/* A list becomes its elements, separated by spaces. R's jsonlite writes even one value as a list.
 */
static bool append_value(GString *text, const json_t *value)
{
    bool is_valid = json_is_array(value) || append_scalar(text, value);
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (i > 0)
            g_string_append_c(text, ' ');
        is_valid &= append_scalar(text, json_array_get(value, i));
    }
    return is_valid;
}

static bool add_field(json_t *fields, const char *key, const json_t *value,
                      const Protocol *protocol, GError **error)
{
    g_autofree char *name = text_fold(key);
    g_autoptr(GString) text = g_string_new(NULL);
    const Variable *variable = variables_find(&protocol->variables, name);
    if (!append_value(text, value))
        return fail(
            error, "gave '%s' a value that is not a number, string, boolean or list of those", key);
    if (!g_unichar_isalpha(g_utf8_get_char(name)) || g_str_equal(name, "file"))
        return fail(error, "gave a field '%s'; a name starts with a letter, and is not 'file'",
                    key);
    if (variable && variable_is_computed(variable))
        return fail(error, "gave '%s', which the protocol computes under 'variables'", key);
    if (g_str_equal(name, "level") && !json_is_null(value)) {
        g_autoptr(json_t) level = convert_text(text->str);
        if (!json_is_number(level))
            return fail(error, "gave the level '%s', which is not a number", text->str);
    }
    json_object_set_new(fields, name, json_string(text->str));
    return true;
}

json_t *external_messages_parse_answer(const char *line, const Protocol *protocol,
                                       bool *ends_session, GError **error)
{
    g_autoptr(json_t) answer = json_loads(line, JSON_REJECT_DUPLICATES, NULL);
    if (!json_is_object(answer) || json_object_size(answer) > MAX_ANSWER_FIELDS) {
        g_autofree char *quoted =
            g_utf8_make_valid(line, (gssize)MIN(strlen(line), MAX_QUOTED_LENGTH));
        fail(error,
             "wrote '%s', but an answer is one line with a JSON object of at most %d fields. Other "
             "output belongs on standard error",
             quoted, MAX_ANSWER_FIELDS);
        return NULL;
    }
    g_autoptr(json_t) fields = json_object();
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (answer, key, value)
        if (!add_field(fields, key, value, protocol, error))
            return NULL;
    *ends_session = g_strcmp0(json_get_string(fields, "end"), "1") == 0;
    json_object_del(fields, "end");
    return g_steal_pointer(&fields);
}
