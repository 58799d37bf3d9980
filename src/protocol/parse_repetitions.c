#include "protocol/parse_repetitions.h"

#include "protocol/parse_common.h"
#include "protocol/parse_variables.h"
#include "protocol/schema/items.h"

static const QuantityRule ARRAY_COUNT = {.name = "array.count", .max = PHASE_MAX_ELEMENTS};
static const QuantityRule MIN_DISTANCE = LENGTH_RULE("array.min_distance");
static const QuantityRule REGION_SIZE = POSITIVE_LENGTH_RULE("array.size");
static const QuantityRule RADIUS = LENGTH_RULE("array.radius");
static const QuantityRule INNER_RADIUS = LENGTH_RULE("array.inner_radius");
static const QuantityRule COLUMN_COUNT = {
    .name = "array.columns", .min = 1, .max = PHASE_MAX_ELEMENTS};
static const QuantityRule SPACING = LENGTH_RULE("array.spacing");
static const QuantityRule ROTATION = ANGLE_RULE("array.rotation");

static const QuantityRule STEP_COUNT = {.name = "sequence.count", .max = PHASE_MAX_ELEMENTS};
static const QuantityRule STEP_DURATION = DURATION_RULE("sequence.duration");
static const QuantityRule GAP = {
    .name = "sequence.gap", .kind = QUANTITY_DURATION, .max = MAX_DURATION_MS};

/* One length serves for both axes. */
static void parse_pair(Protocol *protocol, ConfigNode node, const QuantityRule *rule,
                       NumberSetting *x, NumberSetting *y)
{
    int count = config_count_items(node);
    if (count > 2)
        config_reject(node, "expected one length, or [horizontal, vertical]");
    *x = number_setting_compile(&protocol->compiler, config_get_item(node, 0), rule, 0);
    *y = number_setting_compile(&protocol->compiler, config_get_item(node, count > 1), rule, 0);
}

static ArrayLayout infer_layout(ConfigNode node)
{
    if (config_has_member(node, "columns") || config_has_member(node, "spacing"))
        return LAYOUT_GRID;
    config_require_member(node, "layout");
    return LAYOUT_RING;
}

/* A setting that the layout does not use would be ignored without notice. */
static void check_layout_settings(const ArraySettings *array, ConfigNode node)
{
    if (!array->layout.source.template)
        config_check_settings(node, &ARRAY_SCHEMA, LAYOUT_NAMES[array->layout.value]);
    if (config_has_member(node, "size") &&
        (config_has_member(node, "radius") || config_has_member(node, "spacing")))
        config_reject(node, "'size' cannot be given with 'radius' or 'spacing'");
}

ArraySettings *parse_array(Protocol *protocol, const Item *item, ConfigNode node)
{
    if (!node.node)
        return NULL;
    ArraySettings *array = parse_allocate(protocol, 1, sizeof *array);
    config_check_settings(node, &ARRAY_SCHEMA, NULL);
    array->layout =
        parse_choice_member(protocol, node, "layout", LAYOUT_NAMES, (int)infer_layout(node));
    check_layout_settings(array, node);
    array->count = parse_number_member(protocol, node, "count", &ARRAY_COUNT, 1);
    array->min_distance = parse_number_member(protocol, node, "min_distance", &MIN_DISTANCE, 0);
    array->radius = parse_number_member(protocol, node, "radius", &RADIUS, 0);
    array->inner_radius = parse_number_member(protocol, node, "inner_radius", &INNER_RADIUS, 0);
    array->column_count = parse_number_member(protocol, node, "columns", &COLUMN_COUNT, 0);
    array->rotation = parse_number_member(protocol, node, "rotation", &ROTATION, 0);
    array->is_shuffled = parse_choice_member(protocol, node, "shuffle", NULL, false);
    parse_pair(protocol, config_get_member(node, "size"), &REGION_SIZE, &array->width,
               &array->height);
    parse_pair(protocol, config_get_member(node, "spacing"), &SPACING, &array->spacing_x,
               &array->spacing_y);
    array->seed_name = config_get_text(config_get_member(node, "seed"), item->name);
    variables_compile(&array->variables, &protocol->compiler, config_get_member(node, "variables"));
    return array;
}

SequenceSettings *parse_sequence(Protocol *protocol, ConfigNode node)
{
    if (!node.node)
        return NULL;
    SequenceSettings *sequence = parse_allocate(protocol, 1, sizeof *sequence);
    bool has_images = config_has_member(node, "images");
    config_check_settings(node, &SEQUENCE_SCHEMA, has_images ? "images" : "steps");
    variables_compile(&sequence->variables, &protocol->compiler,
                      config_get_member(node, "variables"));
    ConfigNode texts = config_get_member(node, "texts");
    if (!texts.node && !has_images && !config_has_member(node, "count"))
        config_reject(node, "a sequence needs 'texts', 'images' or 'count'");
    sequence->count = parse_number_member(protocol, node, "count", &STEP_COUNT, 0);
    sequence->duration = parse_number_member(protocol, node, "duration", &STEP_DURATION, 1);
    sequence->gap = parse_number_member(protocol, node, "gap", &GAP, 0);
    sequence->loops = parse_choice_member(protocol, node, "loop", NULL, false);
    sequence->text_count = config_count_limited(texts, PHASE_MAX_ELEMENTS, "texts");
    if (texts.node && sequence->text_count == 0)
        config_reject(texts, "'texts' needs at least one text");
    sequence->splits_text = texts.node && config_get_item(texts, 0).node == texts.node;
    sequence->texts = parse_allocate(protocol, sequence->text_count, sizeof *sequence->texts);
    for (int i = 0; i < sequence->text_count; i++)
        sequence->texts[i] = text_setting_compile(&protocol->compiler, config_get_item(texts, i));
    return sequence;
}
