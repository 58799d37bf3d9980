#include "preview/example_trial.h"

#include "base/log.h"
#include "base/random_streams.h"
#include "base/text.h"
#include "protocol/showable.h"
#include "session/design_fields.h"

enum { PLACEHOLDER_SIZE_PX = 64, MAX_ATTEMPT_COUNT = 1000 };

struct ExampleSource {
    ExampleConfig config;
    StimulusSource *source;
    PoolCache *pools;
    TrialLoader *loader;
    Image *placeholder;
    GArray *rows; /* int64_t: indices of conditions, or ids of stimuli; empty without the set */
    json_t *overrides; /* the assignments that select no row, and the assumed fields */

    /* Of the trial last resolved. */
    Stimulus *stimulus;
    json_t *fields;
};

/* A gray square with a dark border and diagonals. */
static Image *create_placeholder(void)
{
    enum { LAST = PLACEHOLDER_SIZE_PX - 1 };
    Image *image = image_new(PLACEHOLDER_SIZE_PX, PLACEHOLDER_SIZE_PX);
    for (int y = 1; y < LAST; y++)
        for (int x = 1; x < LAST; x++)
            image->pixels[y * PLACEHOLDER_SIZE_PX + x] =
                x == y || x + y == LAST ? 0 : IMAGE_WHITE / 4;
    return image;
}

static bool are_values_equal(const char *first, const char *second)
{
    double first_number = 0, second_number = 0;
    if (text_parse_number(first, &first_number) && text_parse_number(second, &second_number))
        return first_number == second_number;
    return g_ascii_strcasecmp(first, second) == 0;
}

typedef struct {
    const char *value;
    GHashTable *matches;
} RowFilter;

static bool add_matching_row(void *context, int64_t stimulus, int64_t, const char *,
                             const char *const *values)
{
    const RowFilter *filter = context;
    if (are_values_equal(values[0], filter->value))
        g_hash_table_add(filter->matches, GSIZE_TO_POINTER(stimulus));
    return true;
}

/* Keeps the rows that have that value, unless there are none. */
static bool filter_rows(ExampleSource *self, const char *column, const char *value)
{
    const Conditions *conditions = self->config.spec->conditions;
    g_autoptr(GHashTable) matches = g_hash_table_new(NULL, NULL);
    if (!conditions && self->source->set)
        stimuli_scan(self->config.study, self->source->set, (const char *[]){column, NULL},
                     add_matching_row, &(RowFilter){.value = value, .matches = matches});
    unsigned count = 0;
    int64_t *rows = (int64_t *)self->rows->data;
    for (unsigned i = 0; i < self->rows->len; i++) {
        const char *text =
            conditions ? conditions_get_value(conditions, (int)rows[i], column) : NULL;
        if (text ? are_values_equal(text, value)
                 : g_hash_table_contains(matches, GSIZE_TO_POINTER(rows[i])))
            rows[count++] = rows[i];
    }
    if (count > 0)
        g_array_set_size(self->rows, count);
    return count > 0;
}

static bool is_computed(const ExampleSource *self, const char *name)
{
    const Variable *variable = variables_find(&self->config.protocol->variables, name);
    return variable && variable_is_computed(variable);
}

static void select_rows(ExampleSource *self)
{
    const SessionSpec *spec = self->config.spec;
    bool has_images = !spec->conditions && self->source->set;
    self->rows = has_images ? stimuli_list_ids(self->config.study, self->source->set)
                            : g_array_new(false, false, sizeof(int64_t));
    for (int64_t row = 0; spec->conditions && row < conditions_get_row_count(spec->conditions);
         row++)
        if (!spec->order.weights || spec->order.weights[row] > 0)
            g_array_append_val(self->rows, row);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)self->config.assignments, name, value)
        if (!is_computed(self, name) && !filter_rows(self, name, json_string_value(value)))
            json_object_set(self->overrides, name, value);
}

ExampleSource *example_source_new(const ExampleConfig *config, GError **error)
{
    ExampleSource *self = g_new(ExampleSource, 1);
    *self = (ExampleSource){
        .config = *config,
        .source = stimulus_source_new(config->study, config->protocol, config->spec, NULL),
        .pools = pool_cache_new(config->study, config->protocol),
        .placeholder = create_placeholder(),
        .overrides = json_object()};
    self->loader = trial_loader_new(&(TrialLoaderConfig){.source = self->source,
                                                         .pools = self->pools,
                                                         .display = config->display,
                                                         .allows_missing_sets = true,
                                                         .placeholder = self->placeholder});
    select_rows(self);
    if (study_check_error(config->study, error) &&
        (self->rows->len == 0 || stimulus_source_check_columns(self->source, error)))
        return self;
    example_source_free(self);
    return NULL;
}

void example_source_free(ExampleSource *source)
{
    if (!source)
        return;
    json_decref(source->fields);
    stimulus_free(source->stimulus);
    json_decref(source->overrides);
    g_array_unref(source->rows);
    trial_loader_free(source->loader);
    g_free(source->placeholder);
    pool_cache_free(source->pools);
    stimulus_source_free(source->source);
    g_free(source);
}

int example_source_count_trials(const ExampleSource *source)
{
    int max_count = source->config.max_trial_count;
    return source->config.repeats_rows ? max_count : CLAMP((int)source->rows->len, 1, max_count);
}

/* Evenly spaced from the first row to the last, and then advanced by `attempt`. */
static Stimulus *load_row(const ExampleSource *self, int index, int attempt, int64_t *id,
                          GError **error)
{
    int64_t row_count = self->rows->len;
    if (row_count == 0) {
        Stimulus *stimulus = g_new(Stimulus, 1);
        *stimulus = (Stimulus){.file = g_strdup(""),
                               .target = g_strdup(self->config.protocol->responses[0])};
        return stimulus;
    }
    int trial_count = example_source_count_trials(self);
    int64_t position = trial_count >= row_count ? index % row_count
                                                : index * (row_count - 1) / MAX(trial_count - 1, 1);
    int64_t row = g_array_index(self->rows, int64_t, (position + attempt) % row_count);
    if (self->config.spec->conditions)
        return stimulus_source_load_row(self->source, (int)row, id, error);
    *id = row;
    return stimuli_load(self->config.study, row, error);
}

static bool choose_level(const ExampleSource *self, GError **error)
{
    const SessionSpec *spec = self->config.spec;
    if (spec->procedure_count == 0 || self->source->selects_by_level)
        return true;
    const Procedure *procedure = spec->procedures;
    g_autoptr(GArray) showable = NULL;
    if (!trial_loader_list_levels(self->loader, procedure, &showable, error) ||
        !procedure_check_levels(procedure, showable, error))
        return false;
    g_autoptr(GArray) levels = procedure_list_levels(procedure, showable);
    double level = g_array_index(levels, double, levels->len > 1);
    const char *assigned = json_get_string(self->overrides, "level");
    if (assigned && !text_parse_number(assigned, &level))
        return fail_usage(error, "--set: the level must be a number, not '%s'", assigned);
    return protocol_set_level(self->config.protocol, level, error);
}

static bool begin_trial(ExampleSource *self, int index, int attempt, uint64_t *seed, GError **error)
{
    int slot_index = index + attempt * example_source_count_trials(self);
    *seed = random_derive_seed(self->config.seed, STREAM_SLOT, (uint64_t)slot_index);
    DesignState state = {
        .observer_number = 1, .block = 1, .trial_number = index + 1, .is_first_trial = index == 0};
    json_decref(self->fields);
    self->fields = design_fields_build(self->config.protocol, self->config.spec,
                                       (const char *const *)self->source->columns, state);
    json_object_update(self->fields, self->overrides);
    TrialInputs inputs = {
        .draw = {.seed = *seed, .session_seed = self->config.seed, .slot_index = slot_index},
        .fields = self->fields,
        .observer_number = 1};
    stimulus_free(self->stimulus);
    inputs.stimulus = self->stimulus = load_row(self, index, attempt, &inputs.stimulus_id, error);
    return self->stimulus && trial_loader_begin(self->loader, &inputs, error) &&
           choose_level(self, error);
}

/* A computed variable whose value is not the assigned one, or NULL. */
static const Field *find_mismatch(const ExampleSource *self)
{
    const VariableList *list = &self->config.protocol->variables;
    for (int i = 0; i < list->count; i++) {
        const Field *field = list->variables[i].field;
        const char *assigned = json_get_string(self->config.assignments, field->name);
        if (assigned && field->text && variable_is_computed(&list->variables[i]) &&
            !are_values_equal(field->text, assigned))
            return field;
    }
    return NULL;
}

/* Tries other rows and draws until the computed variables have their assigned values. */
static const Resolver *resolve_trial(ExampleSource *self, int index, ResolveMode mode,
                                     GError **error)
{
    for (int attempt = 0; attempt < MAX_ATTEMPT_COUNT; attempt++) {
        uint64_t seed = 0;
        if (!begin_trial(self, index, attempt, &seed, error))
            return NULL;
        if (!find_mismatch(self))
            return trial_loader_resolve(self->loader, seed, mode, error);
    }
    const char *name = find_mismatch(self)->name;
    fail(error, "--set: the variable '%s' is computed, and was not '%s' in any of %d trials", name,
         json_get_string(self->config.assignments, name), MAX_ATTEMPT_COUNT);
    return NULL;
}

/* An external program, or the manifest of a missing set, would supply the field. */
static bool assume_missing_field(ExampleSource *self, const GError *failure)
{
    const Field *field = field_table_find_missing(self->config.protocol->compiler.fields);
    bool may_be_supplied = self->config.spec->external.argv || self->rows->len == 0;
    if (!may_be_supplied || error_get_code(failure) != ERROR_NOT_FOUND || !field ||
        json_object_get(self->overrides, field->name))
        return false;
    log_info("The field '%1$s' is assumed to be 1. To change that, pass --set %1$s=VALUE.",
             field->name);
    json_object_set_new(self->overrides, field->name, json_string("1"));
    return true;
}

bool example_source_resolve(ExampleSource *source, int index, ResolveMode mode, ExampleTrial *trial,
                            GError **error)
{
    g_autoptr(GError) failure = NULL;
    const Resolver *resolver = NULL;
    do {
        g_clear_error(&failure);
        resolver = resolve_trial(source, index, mode, &failure);
    } while (failure && assume_missing_field(source, failure));
    *trial = (ExampleTrial){
        .loader = source->loader, .resolver = resolver, .stimulus = source->stimulus};
    if (error_propagate(error, g_steal_pointer(&failure)))
        return true;
    return source->stimulus &&
           stimulus_source_locate_error(source->source, source->stimulus, error);
}
