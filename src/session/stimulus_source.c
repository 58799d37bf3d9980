#include "session/stimulus_source.h"

#include "base/suggestion.h"
#include "protocol/showable.h"
#include "session/design_fields.h"

#define CONDITION_PREFIX "condition "

/* Draws of the variables in a survey, over all rows. */
enum { SURVEY_DRAW_COUNT = 2000 };

static char **list_columns(const StimulusSource *self)
{
    if (self->spec->conditions)
        return g_strdupv((char **)conditions_get_columns(self->spec->conditions));
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autoptr(json_t) columns = self->set ? stimuli_list_columns(self->study, self->set) : NULL;
    for (size_t i = 0; i < json_array_size(columns); i++)
        g_strv_builder_add(builder, json_string_value(json_array_get(columns, i)));
    return g_strv_builder_end(builder);
}

static bool has_column(const StimulusSource *self, const char *name)
{
    return g_str_equal(name, "target") || g_str_equal(name, "file") ||
           g_strv_contains((const char *const *)self->columns, name);
}

typedef struct {
    StimulusSource *source;
    GPtrArray *fields;  /* those of the protocol that are columns */
    GArray *levels;     /* that a procedure may set, or NULL */
    Field *first_trial; /* if the session sets it; otherwise NULL */
    int draws_per_row;
    uint64_t draw_count;
} Survey;

static bool survey_row(void *context, [[maybe_unused]] int64_t stimulus,
                       [[maybe_unused]] int64_t image, [[maybe_unused]] const char *target,
                       const char *const *values)
{
    Survey *survey = context;
    StimulusSource *source = survey->source;
    const Protocol *protocol = source->protocol;
    for (unsigned i = 0; i < survey->fields->len; i++)
        field_set_text(survey->fields->pdata[i], values[i]);
    /* Errors are reported when the trials are checked. */
    for (int i = 0; i < survey->draws_per_row; i++, survey->draw_count++) {
        if (survey->first_trial)
            field_set_number(survey->first_trial, (double)(i % 2));
        VariableDraw draw = {.seed = survey->draw_count, .slot_index = (int)survey->draw_count};
        variables_draw(&protocol->variables, draw, NULL);
        if (survey->levels)
            field_set_number(
                protocol->level,
                g_array_index(survey->levels, double, survey->draw_count % survey->levels->len));
        variables_update(&protocol->variables, protocol->level->text != NULL, NULL);
        trial_structure_add(&source->structure, protocol, source->spec->trial);
    }
    return true;
}

static void survey_rows(StimulusSource *self)
{
    const SessionSpec *spec = self->spec;
    const FieldTable *table = self->protocol->compiler.fields;
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (int i = 0; i < field_table_count(table); i++) {
        Field *field = field_table_get(table, i);
        field_set_text(field, json_get_string(self->default_fields, field->name));
        if (has_column(self, field->name)) {
            g_ptr_array_add(fields, field);
            g_ptr_array_add(names, (char *)field->name);
        }
    }
    g_ptr_array_add(names, NULL);
    g_autoptr(GArray) levels =
        spec->procedure_count ? procedure_list_levels(spec->procedures, NULL) : NULL;
    int row_count = stimulus_source_count_rows(self);
    Survey survey = {.source = self, .fields = fields, .levels = levels, .draws_per_row = 1};
    if (json_object_get(self->default_fields, "first_trial"))
        survey.first_trial = field_table_intern(self->protocol->compiler.fields, "first_trial");
    survey.draws_per_row += survey.first_trial != NULL;
    if (levels || self->protocol->variables.count)
        survey.draws_per_row += SURVEY_DRAW_COUNT / MAX(row_count, 1);
    if (!spec->conditions && self->set)
        stimuli_scan(self->study, self->set, (const char *const *)names->pdata, survey_row,
                     &survey);
    g_autofree const char **values = g_new0(const char *, names->len);
    for (int row = 0; spec->conditions && row < row_count; row++) {
        for (unsigned i = 0; i < fields->len; i++)
            values[i] = conditions_get_value(spec->conditions, row, names->pdata[i]);
        survey_row(&survey, 0, 0, NULL, values);
    }
    for (unsigned i = 0; i < fields->len; i++)
        field_set_text(fields->pdata[i], NULL);
}

StimulusSource *stimulus_source_new(Study *study, const Protocol *protocol, const SessionSpec *spec,
                                    const char *observer)
{
    StimulusSource *self = g_new(StimulusSource, 1);
    *self = (StimulusSource){
        .study = study,
        .protocol = protocol,
        .spec = spec,
        .set_name = observer ? protocol_get_set_name(spec, observer) : g_strdup(spec->set),
    };
    self->set = study ? stimuli_find_set(study, self->set_name) : 0;
    self->columns = list_columns(self);
    DesignState start = {
        .observer_number = 1, .block = 1, .trial_number = 1, .is_first_trial = true};
    self->default_fields =
        design_fields_build(protocol, spec, (const char *const *)self->columns, start);
    if (trial_kind_has_variable_items(spec->trial))
        survey_rows(self);
    else
        trial_structure_add(&self->structure, protocol, spec->trial);
    self->selects_by_level = spec->procedure_count > 0 &&
                             !trial_structure_uses_level(&self->structure, protocol, spec->trial);
    return self;
}

void stimulus_source_free(StimulusSource *source)
{
    if (!source)
        return;
    g_clear_pointer(&source->ids, g_array_unref);
    json_decref(source->default_fields);
    g_strfreev(source->columns);
    g_free(source->set_name);
    g_free(source);
}

static bool is_variable(const Protocol *protocol, const char *name)
{
    return variables_find(&protocol->variables, name) != NULL;
}

static const char *describe_rows(const SessionSpec *spec)
{
    return spec->conditions ? "its conditions have" : "its set's manifest has";
}

/* As suggestion_format, among the columns and the fields that have a value or a meaning. */
static const char *suggest_field(const StimulusSource *source, const char *name)
{
    const FieldTable *table = source->protocol->compiler.fields;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)source->columns);
    for (int i = 0; i < field_table_count(table); i++) {
        const Field *field = field_table_get(table, i);
        if (field->text || is_variable(source->protocol, field->name))
            g_strv_builder_add(builder, field->name);
    }
    g_strv_builder_add_many(builder, "target", "level", "index", "element_angle", "element_x",
                            "element_y", "step", "frame", "value", "mouse_x", "mouse_y", "gaze_x",
                            "gaze_y", "first_trial", "trial_number", "block", "observer_number",
                            NULL);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    return suggestion_format(name, (const char *const *)names);
}

/* The plan is made from these, before any variable is drawn. */
static bool check_planned_columns(const StimulusSource *source, const char *setting,
                                  const char *const *names, GError **error)
{
    const SessionSpec *spec = source->spec;
    for (; *names; names++) {
        bool is_drawn = is_variable(source->protocol, *names) && !g_str_equal(setting, "balance");
        if (is_drawn)
            return fail(error,
                        "%s: '%s' names the variable '%s', but needs a column. List its values "
                        "under 'conditions'",
                        spec->location, setting, *names);
        if (!has_column(source, *names) && !g_str_equal(*names, "folder"))
            return fail(error, "%s: '%s' names '%s', but %s no such column%s", spec->location,
                        setting, *names, describe_rows(spec), suggest_field(source, *names));
    }
    return true;
}

bool stimulus_source_check_columns(const StimulusSource *source, GError **error)
{
    const SessionSpec *spec = source->spec;
    const Protocol *protocol = source->protocol;
    const char *rows = describe_rows(spec);
    if (!check_planned_columns(source, "target_column", (const char *[]){spec->target_column, NULL},
                               error) ||
        !check_planned_columns(source, "blocks_by", spec->order.blocks_by, error) ||
        !check_planned_columns(source, "max_run", spec->order.limited_columns, error) ||
        !check_planned_columns(source, "balance", spec->balance, error))
        return false;
    if (is_variable(protocol, "target") &&
        (spec->target_column || (spec->conditions && conditions_have_targets(spec->conditions))))
        return fail(error, "%s: 'target' is a variable, but %s targets too", spec->location, rows);
    for (const char *const *name = spec->tracks_by; *name; name++)
        if (!has_column(source, *name) && !is_variable(protocol, *name))
            return fail(error, "%s: 'tracks_by' names '%s', but %s no such column%s",
                        spec->location, *name, rows, suggest_field(source, *name));
    for (char **column = source->columns; *column; column++)
        if (is_variable(protocol, *column))
            return fail(error, "%s: '%s' is a variable, but %s a column of that name too",
                        spec->location, *column, rows);
    if (source->selects_by_level && !has_column(source, "level"))
        return fail(error,
                    "%s: the session '%s' has a procedure, but nothing that it shows before the "
                    "feedback uses $level, and %s no column 'level' to choose by",
                    spec->location, spec->name, rows);
    return true;
}

int stimulus_source_count_rows(StimulusSource *source)
{
    if (source->spec->conditions)
        return conditions_get_row_count(source->spec->conditions);
    if (!source->set)
        return 0;
    if (!source->ids)
        source->ids = stimuli_list_ids(source->study, source->set);
    return (int)source->ids->len;
}

typedef struct {
    GHashTable *combinations; /* of values, as one text each */
    GHashTable *ids;          /* of the first stimulus with each */
} DistinctRows;

static bool add_distinct_row(void *context, int64_t stimulus, [[maybe_unused]] int64_t image,
                             const char *target, const char *const *values)
{
    DistinctRows *rows = context;
    g_autofree char *joined = g_strjoinv("\n", (char **)values);
    if (g_hash_table_add(rows->combinations, g_strconcat(joined, "\n", target, NULL)))
        g_hash_table_add(rows->ids, GSIZE_TO_POINTER(stimulus));
    return true;
}

static void find_distinct_rows(const StimulusSource *self, GHashTable *ids)
{
    const FieldTable *table = self->protocol->compiler.fields;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (char **column = self->columns; *column; column++)
        if (field_table_find(table, *column) || g_strcmp0(*column, self->spec->target_column) == 0)
            g_strv_builder_add(builder, *column);
    if (field_table_find(table, "file"))
        g_strv_builder_add(builder, "file");
    g_auto(GStrv) names = g_strv_builder_end(builder);
    g_autoptr(GHashTable) combinations =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    stimuli_scan(self->study, self->set, (const char *const *)names, add_distinct_row,
                 &(DistinctRows){.combinations = combinations, .ids = ids});
}

GArray *stimulus_source_sample_rows(StimulusSource *source, int max_count, bool with_distinct)
{
    int row_count = max_count ? stimulus_source_count_rows(source) : 0;
    int sample_count = MIN(row_count, max_count);
    g_autoptr(GHashTable) distinct_ids = g_hash_table_new(NULL, NULL);
    if (with_distinct && sample_count < row_count && !source->spec->conditions)
        find_distinct_rows(source, distinct_ids);
    GArray *rows = g_array_new(false, false, sizeof(int));
    for (int row = 0, sample = 0; row < row_count; row++) {
        bool is_sampled = row == (int64_t)sample * row_count / sample_count;
        sample += is_sampled;
        if (is_sampled ||
            (source->ids && g_hash_table_contains(distinct_ids, GSIZE_TO_POINTER(g_array_index(
                                                                    source->ids, int64_t, row)))))
            g_array_append_val(rows, row);
    }
    return rows;
}

void stimulus_source_scan(const StimulusSource *source, const char *const *columns,
                          StimulusVisitor visit, void *context)
{
    const Conditions *conditions = source->spec->conditions;
    if (source->set) {
        stimuli_scan(source->study, source->set, columns, visit, context);
        return;
    }
    g_autofree const char **values = g_new0(const char *, g_strv_length((char **)columns) + 1);
    for (int row = 0; conditions && row < conditions_get_row_count(conditions); row++) {
        const char *target = conditions_get_target(conditions, row);
        for (int i = 0; columns[i]; i++) {
            const char *value = g_str_equal(columns[i], "target")
                                    ? target
                                    : conditions_get_value(conditions, row, columns[i]);
            values[i] = value ? value : "";
        }
        visit(context, row + 1, 0, target, values);
    }
}

Stimulus *stimulus_source_load_row(StimulusSource *source, int index, int64_t *id, GError **error)
{
    const Conditions *conditions = source->spec->conditions;
    *id = conditions ? 0 : g_array_index(source->ids, int64_t, index);
    if (!conditions)
        return stimuli_load(source->study, *id, error);
    Stimulus *stimulus = g_new(Stimulus, 1);
    *stimulus = (Stimulus){.file = g_strdup_printf(CONDITION_PREFIX "%d", index + 1),
                           .target = g_strdup(conditions_get_target(conditions, index)),
                           .fields = conditions_get_stored_fields(conditions, index)};
    return stimulus;
}

const char *stimulus_source_get_value(const StimulusSource *source, const Stimulus *stimulus,
                                      const char *column)
{
    const char *value = json_get_string(stimulus->fields, column);
    if (value)
        return value;
    if (g_str_equal(column, "target"))
        return stimulus->target;
    if (g_str_equal(column, "file"))
        return stimulus->file;
    return has_column(source, column) ? "" : NULL;
}

static const char *find_field_text(const StimulusSource *source, const Stimulus *stimulus,
                                   const json_t *overrides, const char *name)
{
    const char *text = json_get_string(overrides, name);
    if (!text)
        text = stimulus_source_get_value(source, stimulus, name);
    return text ? text : json_get_string(source->default_fields, name);
}

static const char *find_target(const StimulusSource *source, const Stimulus *stimulus,
                               const json_t *overrides)
{
    const char *column = source->spec->target_column;
    const char *text = find_field_text(source, stimulus, overrides, column ? column : "target");
    if (!text)
        return NULL;
    g_autofree char *target =
        target_normalize(protocol_get_key_map(source->protocol), text, column != NULL);
    return g_intern_string(target);
}

void stimulus_source_bind(const StimulusSource *source, const Stimulus *stimulus,
                          const json_t *overrides)
{
    const FieldTable *table = source->protocol->compiler.fields;
    for (int i = 0; i < field_table_count(table); i++) {
        Field *field = field_table_get(table, i);
        field_set_text(field, find_field_text(source, stimulus, overrides, field->name));
    }
    field_set_text(source->protocol->target, find_target(source, stimulus, overrides));
}

json_t *stimulus_source_restore_fields(const StimulusSource *source, const json_t *logged)
{
    json_t *fields = json_object();
    const char *name = NULL;
    json_t *value = NULL;
    /* Only an external program overrides a column. A second pass may have gained one. */
    json_object_foreach ((json_t *)logged, name, value)
        if (source->spec->external.argv || !has_column(source, name))
            json_object_set(fields, g_str_equal(name, "target_text") ? "target" : name, value);
    return fields;
}

int stimulus_source_find_condition(const StimulusSource *source, const Stimulus *stimulus)
{
    const Conditions *conditions = source->spec->conditions;
    guint64 number = 0;
    if (conditions && g_str_has_prefix(stimulus->file, CONDITION_PREFIX))
        g_ascii_string_to_unsigned(stimulus->file + strlen(CONDITION_PREFIX), 10, 1,
                                   (guint64)conditions_get_row_count(conditions), &number, NULL);
    return (int)number - 1;
}

bool stimulus_source_locate_error(const StimulusSource *source, const Stimulus *stimulus,
                                  GError **error)
{
    const Field *missing = field_table_find_missing(source->protocol->compiler.fields);
    if (missing && error && error_get_code(*error) == ERROR_NOT_FOUND)
        error_append(error, "%s", suggest_field(source, missing->name));
    int row = stimulus_source_find_condition(source, stimulus);
    if (row >= 0)
        error_append(error, " (for the condition at %s)",
                     conditions_get_location(source->spec->conditions, row));
    else if (*stimulus->file)
        error_append(error, " (for '%s' of the set '%s')", stimulus->file, source->set_name);
    return false;
}
