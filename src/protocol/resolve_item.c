/* An item is an array of sequences of dots, where each of the three may have a single member. This
 * file walks them, and binds the fields of each element. */
#include "protocol/resolve_item.h"

#include "base/random_streams.h"
#include "base/text.h"
#include "protocol/frame_checks.h"
#include "protocol/phase_overlay.h"
#include "protocol/resolve_array.h"
#include "protocol/resolve_element.h"
#include "protocol/resolve_responses.h"
#include "protocol/resolve_sequence.h"
#include "protocol/resolve_sound.h"

#include <math.h>

enum {
    MAX_LOGGED_ELEMENTS = 100,
    EVALUATIONS_PER_ELEMENT = 40, /* resolving one takes about as long as so many updates */
    MAX_CHECKED_SECONDS = 60,     /* of a phase without a duration */
};

/* Fields that hold an element's values for a while. */
typedef struct {
    Field *field;
    Field original;
} SavedField;

static void restore_field(void *pointer)
{
    SavedField *saved = pointer;
    *saved->field = saved->original;
}

static GArray *create_bindings(void)
{
    GArray *bindings = g_array_new(false, false, sizeof(SavedField));
    g_array_set_clear_func(bindings, restore_field);
    return bindings;
}

static void bind_field(GArray *bindings, Field *field)
{
    SavedField saved = {.field = field, .original = *field};
    g_array_append_val(bindings, saved);
    field->is_per_element = true;
}

/* NULL if no setting uses the name, or the trial has its own field of that name. */
static Field *bind_name(const ItemScope *scope, GArray *bindings, const char *name)
{
    FieldTable *table = scope->resolver->config.protocol->compiler.fields;
    const Field *found = field_table_find(table, name);
    if (!found || found->text)
        return NULL;
    Field *field = field_table_intern(table, name);
    bind_field(bindings, field);
    return field;
}

static void set_bound_field(Field *field, double number)
{
    if (field)
        field_set_number(field, number);
}

static void bind_variables(GArray *bindings, const VariableList *list)
{
    for (int i = 0; i < list->count; i++)
        bind_field(bindings, list->variables[i].field);
}

static void draw_variables(const ItemScope *scope, const VariableList *list, uint64_t seed,
                           int index)
{
    Resolver *resolver = scope->resolver;
    bool has_level = resolver->config.protocol->level->text != NULL;
    if (list->count == 0 || resolver->error)
        return;
    /* A draw without replacement then differs between the elements. */
    VariableDraw draw = {.seed = random_derive_seed(seed, "", 1 + (uint64_t)index),
                         .mode = resolver->draw_mode,
                         .session_seed = seed,
                         .slot_index = index};
    if (variables_draw(list, draw, &resolver->error))
        variables_update(list, has_level, &resolver->error);
}

/* Appends to the export's column ITEM_NAME, a JSON array of the values of all elements. */
static void log_field(const ItemScope *scope, const Field *field, bool is_first)
{
    g_autofree char *item_name = text_fold(scope->item->name);
    g_autofree char *column = g_strconcat(item_name, "_", field->name, NULL);
    json_t *columns = scope->resolver->element_columns;
    if (is_first || !json_object_get(columns, column))
        json_object_set_new(columns, column, json_array());
    json_t *value = isnan(field->number) ? json_string(field->text) : json_real(field->number);
    json_array_append_new(json_object_get(columns, column), value);
}

static void log_variables(const ItemScope *scope, const VariableList *list, bool is_first)
{
    for (int i = 0; i < list->count && !scope->resolver->error; i++)
        if (list->variables[i].field->text)
            log_field(scope, list->variables[i].field, is_first);
}

static void log_position(const ItemScope *scope, Offset position)
{
    log_field(scope, &(Field){.name = "x_px", .number = position.x}, scope->array_index == 0);
    log_field(scope, &(Field){.name = "y_px", .number = position.y}, scope->array_index == 0);
}

/* One member shows all that is quantized. */
static bool is_pending(const ItemScope *scope, int index, int count)
{
    const Resolver *resolver = scope->resolver;
    return index < (resolver->mode == RESOLVE_QUANTIZATION ? MIN(count, 1) : count) &&
           !resolver->error;
}

/* `first_shape` is where its shapes begin in the scene. */
static void resolve_dots(ItemScope *scope, int first_shape)
{
    g_autoptr(GArray) bindings = scope->item->dot_count ? create_bindings() : NULL;
    Field *index = bindings ? bind_name(scope, bindings, "index") : NULL;
    for (int i = 0; i < MAX(scope->item->dot_count, 1) && !scope->resolver->error; i++) {
        scope->dot_index = i;
        set_bound_field(index, i);
        if (++scope->element_count > PHASE_MAX_ELEMENTS)
            reject_item(scope, "the phase '%s' has more than %d elements", scope->phase->name,
                        PHASE_MAX_ELEMENTS);
        else
            resolve_element(scope, first_shape + i);
    }
}

static void resolve_steps(ItemScope *scope)
{
    const SequenceSettings *sequence = scope->item->sequence;
    int first_shape = scope->phase->scene.count;
    if (!sequence) {
        resolve_dots(scope, first_shape);
        return;
    }
    g_auto(SequencePlan) plan = resolve_sequence(scope);
    g_autoptr(GArray) bindings = create_bindings();
    Field *index = bind_name(scope, bindings, "index");
    Field *step = bind_name(scope, bindings, "step");
    bind_variables(bindings, &sequence->variables);
    uint64_t seed =
        random_derive_seed(random_derive_seed(scope->resolver->element_seed, STREAM_SEQUENCE, 0),
                           scope->item->name, (uint64_t)scope->array_index);
    g_autoptr(GString) buffer = g_string_new(NULL);
    for (int i = 0; is_pending(scope, i, plan.count); i++) {
        set_bound_field(index, i);
        set_bound_field(step, i);
        draw_variables(scope, &sequence->variables, seed, i);
        if ((int64_t)plan.count * scope->array_count <= MAX_LOGGED_ELEMENTS)
            log_variables(scope, &sequence->variables, i == 0 && scope->array_index == 0);
        sequence_select_step(scope, &plan, i, buffer);
        resolve_dots(scope, first_shape);
    }
}

static void resolve_array_elements(ItemScope *scope)
{
    const ArraySettings *array = scope->item->array;
    uint64_t seed = random_derive_seed(
        random_derive_seed(scope->resolver->element_seed, STREAM_ARRAY, 0), array->seed_name, 0);
    g_auto(ArrayPlan) plan = {};
    resolve_array(scope, &plan, (Random){.key = seed});
    g_autoptr(GArray) bindings = create_bindings();
    Field *index = bind_name(scope, bindings, "index");
    Field *x = bind_name(scope, bindings, "element_x");
    Field *y = bind_name(scope, bindings, "element_y");
    Field *angle = bind_name(scope, bindings, "element_angle");
    bind_variables(bindings, &array->variables);
    for (int i = 0; is_pending(scope, i, scope->array_count); i++) {
        Offset position = array_select_element(scope, &plan, i);
        set_bound_field(index, i);
        set_bound_field(x, position.x);
        set_bound_field(y, position.y);
        double up = position.y / scope->animation->context.pixel_aspect_ratio;
        set_bound_field(angle, fmod(atan2(up, position.x) * 180 / M_PI + 360, 360));
        draw_variables(scope, &array->variables, seed, i);
        if (scope->array_count <= MAX_LOGGED_ELEMENTS)
            log_variables(scope, &array->variables, i == 0);
        if (scope->array_count <= MAX_LOGGED_ELEMENTS && plan.is_random)
            log_position(scope, position);
        resolve_steps(scope);
    }
}

static int count_checked_frames(const Resolver *resolver, const Phase *phase)
{
    if (!phase->is_unlimited)
        return MAX(phase->max_frames, 1);
    Duration limit = {.amount = MAX_CHECKED_SECONDS * 1e3};
    return (int)geometry_convert_duration(&resolver->config.display->geometry, limit);
}

static void resolve_background(const ItemScope *scope)
{
    Resolver *resolver = scope->resolver;
    const ColorSetting *setting =
        phase_get_background(resolver->config.protocol, scope->phase_spec);
    animation_load_background(scope->animation, setting, &resolver->error);
    unsigned variable_mask = scope->animation->background.variable_mask;
    if (variable_mask & VALUE_VARIABLES && !scope->probes.scale)
        resolver_reject(resolver,
                        "%s: background uses 'value', but the phase '%s' has no adjust or slider "
                        "response, and the trial has no field 'value'",
                        setting->location, scope->phase->name);
    /* One that changes is checked at every probe, with the phase's elements. */
    bool is_checked = !resolver->error && !variable_mask && resolver->mode != RESOLVE_QUANTIZATION;
    Probe probe = probe_space_get_at_rest(&scope->probes, 0);
    animation_update_background(scope->animation, &probe.variables, &scope->phase->scene,
                                is_checked ? &resolver->error : NULL);
}

void resolve_items(Resolver *resolver, const PhaseSpec *phase_spec, const ShownItems *shown,
                   Phase *phase, Random *random)
{
    PhaseAnimation *animation = animation_new(&resolver->config, &phase->scene);
    g_ptr_array_add(resolver->animations, animation);
    ResponseScale scale = {};
    const ItemScope phase_scope = {
        .resolver = resolver,
        .phase_spec = phase_spec,
        .phase = phase,
        .animation = animation,
        .probes = {.animation = animation,
                   .frame_count = count_checked_frames(resolver, phase),
                   .scale = resolve_value_scale(resolver, phase_spec, &scale) ? &scale : NULL},
        .random = random,
        .array_count = 1};
    resolve_background(&phase_scope);
    int element_count = 0;
    for (int i = 0; i < shown->count && !resolver->error; i++) {
        ItemScope scope = phase_scope;
        scope.element_count = element_count;
        scope.item = &resolver->config.protocol->items[shown->indices[i]];
        if (overlay_take_item(&scope))
            continue;
        if (scope.item->kind == ITEM_SOUND)
            resolve_sound(resolver, scope.item, phase);
        else if (scope.item->array)
            resolve_array_elements(&scope);
        else
            resolve_steps(&scope);
        element_count = scope.element_count;
    }
    resolver->evaluation_count += (int64_t)element_count * EVALUATIONS_PER_ELEMENT;
    animation_attach(animation, phase);
    if (resolver->mode >= RESOLVE_ANY_ROUNDING && !resolver->error)
        frame_checks_run(resolver, phase, &phase_scope.probes, phase_spec->location);
}

bool phase_animates_item(const Phase *phase, int item_index)
{
    const PhaseAnimation *animation = (const PhaseAnimation *)phase->animation;
    for (unsigned i = 0; animation && i < animation->elements->len; i++)
        if (((const Element *)animation->elements->pdata[i])->shape.item == item_index)
            return true;
    return false;
}
