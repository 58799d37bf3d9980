#include "protocol/resolve_element.h"

#include "protocol/element_geometry.h"
#include "protocol/element_update.h"
#include "protocol/frame_checks.h"
#include "protocol/output_checks.h"
#include "protocol/resolve_noise.h"
#include "protocol/resolve_textures.h"
#include "protocol/visibility.h"

#include <math.h>
#include <string.h>

static int evaluate_choice(const ItemScope *scope, const ChoiceSetting *setting)
{
    return choice_setting_evaluate(setting, &scope->resolver->error);
}

/* NULL where the item has no such setting. */
static void list_settings(const ItemScope *scope, const NumberSetting *list[PARAMETER_VERTICES])
{
    const Item *item = scope->item;
    const PatternSettings *pattern = &item->pattern;
    const DotFieldSettings *field = &item->dot_field;
    const NumberSetting *settings[PARAMETER_VERTICES] = {
        [PARAMETER_X] = &item->at.x,
        [PARAMETER_Y] = &item->at.y,
        [PARAMETER_SHIFT_X] = &scope->phase_spec->shift.x,
        [PARAMETER_SHIFT_Y] = &scope->phase_spec->shift.y,
        [PARAMETER_WIDTH] = &item->width,
        [PARAMETER_HEIGHT] = &item->height,
        [PARAMETER_OUTLINE] = &item->outline,
        [PARAMETER_DOT_X] = item->dot_count ? &item->dots[scope->dot_index].x : NULL,
        [PARAMETER_DOT_Y] = item->dot_count ? &item->dots[scope->dot_index].y : NULL,
        [PARAMETER_LAYOUT_X] = scope->layout_scales[0],
        [PARAMETER_LAYOUT_Y] = scope->layout_scales[1],
        [PARAMETER_LAYOUT_ROTATION] = item->array ? &item->array->rotation : NULL,
        [PARAMETER_ROTATION] = &item->rotation,
        [PARAMETER_DISPARITY] = &item->disparity,
        [PARAMETER_LINE_WIDTH] = &item->shape.line_width,
        [PARAMETER_HEAD_LENGTH] = &item->shape.head_length,
        [PARAMETER_APERTURE_SIZE] = &item->aperture.size,
        [PARAMETER_APERTURE_RAMP] = &item->aperture.ramp,
        [PARAMETER_WAVELENGTH] = &pattern->wavelength,
        [PARAMETER_FREQUENCY] = &pattern->frequency,
        [PARAMETER_SIGMA] = &pattern->sigma,
        [PARAMETER_ORIENTATION] = &pattern->orientation,
        [PARAMETER_ANGULAR_CYCLES] = &pattern->angular_cycles,
        [PARAMETER_GRAIN] = &pattern->grain,
        [PARAMETER_DOT_SIZE] = &field->dot_size,
        [PARAMETER_CENTER_SIZE] = &field->center_size,
        [PARAMETER_CENTER_DISPARITY] = &field->center_disparity,
        [PARAMETER_SPEED] = &field->speed,
        [PARAMETER_DIRECTION] = &field->direction,
        [PARAMETER_COHERENCE] = &field->coherence,
        [PARAMETER_PHASE] = &pattern->phase,
        [PARAMETER_CROSS_PHASE] = &pattern->cross_phase,
        [PARAMETER_OPACITY] = &item->opacity,
        [PARAMETER_CONTRAST] = &item->contrast,
        [PARAMETER_CARRIER_CONTRAST] = &pattern->contrast,
        [PARAMETER_NOISE_CONTRAST] = &pattern->noise_contrast,
        [PARAMETER_LUMINANCE] = &item->luminance,
        [PARAMETER_OUTLINE_LUMINANCE] = &item->outline_luminance,
    };
    for (int i = 0; i < 3; i++) {
        settings[PARAMETER_COLOR + i] = &item->color.coordinates[i];
        settings[PARAMETER_OUTLINE_COLOR + i] = &item->outline_color.coordinates[i];
    }
    memcpy(list, settings, sizeof settings);
}

static void load_dynamic_value(const ItemScope *scope, Element *element, Parameter parameter,
                               const NumberSetting *setting)
{
    DynamicValue *value =
        dynamic_value_new(setting, &element->values[parameter], &scope->resolver->error);
    value->is_size = parameter == PARAMETER_WIDTH || parameter == PARAMETER_HEIGHT ||
                     parameter == PARAMETER_SIGMA || parameter == PARAMETER_APERTURE_SIZE ||
                     parameter == PARAMETER_CENTER_SIZE;
    if (!element->dynamic_values)
        element->dynamic_values = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(element->dynamic_values, value);
    element->dynamic_parts |= parameter_get_part(parameter);
    if (parameter_get_part(parameter) == PART_GEOMETRY)
        element->geometry_variable_mask |= value->variable_mask;
    if (value->variable_mask & VALUE_VARIABLES && !scope->probes.scale)
        resolver_reject(scope->resolver,
                        "%s: %s uses 'value', but the phase '%s' has no adjust, slider or angle "
                        "response, and the trial has no field 'value'",
                        setting->source.location, setting->rule->name, scope->phase->name);
}

static void load_value(const ItemScope *scope, Element *element, Parameter parameter,
                       const NumberSetting *setting)
{
    Quantity *value = &element->values[parameter];
    if (!setting->source.template)
        *value = setting->value;
    else if (number_setting_get_frame_variables(setting))
        load_dynamic_value(scope, element, parameter, setting);
    else
        *value = number_setting_evaluate(setting, &scope->resolver->error);
    Quantity length = *value;
    if (parameter == PARAMETER_FREQUENCY)
        length.length_unit = LENGTH_DEGREES;
    if (length.length_unit != LENGTH_PIXELS) {
        resolver_measure_quantity(scope->resolver, setting, length, MEASURE_WIDTH_PX);
        resolver_measure_quantity(scope->resolver, setting, length, MEASURE_HEIGHT_PX);
    }
}

/* Returns its space. Coordinates have been loaded, unless the whole color comes from a field. */
static ColorSpace load_color(const ItemScope *scope, const ColorSetting *setting, Quantity *values)
{
    if (!setting->text.source.template)
        return setting->space;
    ColorValue color = color_setting_evaluate(setting, &scope->resolver->error);
    for (int i = 0; i < 3; i++)
        values[i].amount = color.coordinates.v[i];
    return color.space;
}

/* Zero selects a default for some settings, which a procedure must not reach by accident. */
static void check_not_zero(const ItemScope *scope, const Element *element, Parameter parameter,
                           const NumberSetting *setting)
{
    if (!element_has_value(element, parameter) && setting_depends_on_level(setting->source) &&
        scope->resolver->mode >= RESOLVE_ANY_ROUNDING)
        reject_item(scope, "%s is 0 at this level", setting->rule->name);
}

static void load_values(const ItemScope *scope, Element *element,
                        const NumberSetting *const *settings)
{
    const Item *item = scope->item;
    for (Parameter i = 0; i < PARAMETER_VERTICES; i++)
        if (settings[i])
            load_value(scope, element, i, settings[i]);
    for (int i = 0; i < item->shape.vertex_count; i++) {
        load_value(scope, element, parameter_get_vertex(i), &item->shape.vertices[i].x);
        load_value(scope, element, parameter_get_vertex(i) + 1, &item->shape.vertices[i].y);
    }
    element->color_space = load_color(scope, &item->color, &element->values[PARAMETER_COLOR]);
    element->outline_color_space =
        load_color(scope, &item->outline_color, &element->values[PARAMETER_OUTLINE_COLOR]);
    check_not_zero(scope, element, PARAMETER_HEIGHT, &item->height);
    check_not_zero(scope, element, PARAMETER_SIGMA, &item->pattern.sigma);
}

typedef struct {
    Parameter parameter;
    Measure measure;
    double min_shown;
    const char *label;
} Rounding;

static void record_rounding(const ItemScope *scope, const NumberSetting *const *settings,
                            Rounding rounding)
{
    const NumberSetting *setting = settings[rounding.parameter];
    if (!setting || !setting->source.location || number_setting_get_frame_variables(setting))
        return;
    bool is_shift =
        setting == &scope->phase_spec->shift.x || setting == &scope->phase_spec->shift.y;
    resolver_quantize(scope->resolver,
                      (QuantizedValue){.setting = setting,
                                       .measure = rounding.measure,
                                       .min_shown = rounding.min_shown,
                                       .owner = is_shift ? scope->phase->name : scope->item->name,
                                       .label = rounding.label});
}

/* Lists what element_update_shape and the display will round. */
static void record_roundings(const ItemScope *scope, const Element *element,
                             const NumberSetting *const *settings)
{
    bool is_text = scope->item->kind == ITEM_TEXT;
    const Rounding lengths[] = {
        {PARAMETER_X, MEASURE_OFFSET_X_PX, -INFINITY, "x_px"},
        {PARAMETER_Y, MEASURE_OFFSET_Y_PX, -INFINITY, "y_px"},
        {PARAMETER_SHIFT_X, MEASURE_OFFSET_X_PX, -INFINITY, "shift_x_px"},
        {PARAMETER_SHIFT_Y, MEASURE_OFFSET_Y_PX, -INFINITY, "shift_y_px"},
        {PARAMETER_WIDTH, is_text ? MEASURE_HEIGHT_PX : MEASURE_WIDTH_PX, 1,
         is_text ? "size_px" : "width_px"},
        {PARAMETER_HEIGHT, MEASURE_HEIGHT_PX, 1, "height_px"},
        {PARAMETER_OUTLINE, MEASURE_WIDTH_PX, 0, "outline_px"},
        {PARAMETER_LINE_WIDTH, MEASURE_HEIGHT_PX, 1, "line_width_px"},
        {PARAMETER_DOT_X, MEASURE_OFFSET_X_PX, -INFINITY, NULL},
        {PARAMETER_DOT_Y, MEASURE_OFFSET_Y_PX, -INFINITY, NULL},
    };
    static const Rounding luminances[] = {
        {PARAMETER_LUMINANCE, MEASURE_CODES, 0, "luminance"},
        {PARAMETER_OUTLINE_LUMINANCE, MEASURE_CODES, 0, "outline_luminance"},
    };
    bool rounds_lengths = element->is_on_whole_pixels && !scope->resolver->config.is_format_2;
    for (size_t i = 0; i < G_N_ELEMENTS(lengths) && rounds_lengths; i++)
        if (lengths[i].parameter != PARAMETER_HEIGHT ||
            element_has_value(element, PARAMETER_HEIGHT))
            record_rounding(scope, settings, lengths[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(luminances) && !scope->phase->scene.dither; i++)
        if (settings[luminances[i].parameter]->source.template)
            record_rounding(scope, settings, luminances[i]);
    record_rounding(scope, settings, (Rounding){PARAMETER_GRAIN, MEASURE_WIDTH_PX, 1, "grain_px"});
}

static bool is_placed_on_pixels(const ItemScope *scope, const Element *element)
{
    int placement = evaluate_choice(scope, &scope->item->placement);
    if (scope->resolver->config.is_format_2)
        return true;
    if (placement >= 0)
        return placement == PLACEMENT_PIXEL;
    /* An image between pixels is blurred; but one that moves by whole pixels judders. */
    return item_is_image(scope->item) && !element->geometry_variable_mask;
}

static void prepare_polygon(const ItemScope *scope, Element *element)
{
    const ShapeSettings *settings = &scope->item->shape;
    int count = settings->vertex_count;
    if (count == 0)
        count = item_scope_quantize(scope, &settings->side_count, MEASURE_NUMBER, "sides");
    element->points = g_new(Vector2, count);
    for (int i = 0; i < count; i++) {
        double angle = 2 * M_PI * i / count;
        element->points[i] = (Vector2){.x = (float)sin(angle) / 2, .y = (float)-cos(angle) / 2};
    }
    scene_add_points(&scope->phase->scene, &element->shape, count);
}

static void prepare_figure(const ItemScope *scope, Element *element)
{
    static const ShapeKind kinds[] = {
        [FIGURE_CIRCLE] = SHAPE_ELLIPSE, [FIGURE_RECTANGLE] = SHAPE_BOX,
        [FIGURE_LINE] = SHAPE_BOX,       [FIGURE_POLYGON] = SHAPE_POLYGON,
        [FIGURE_CROSS] = SHAPE_CROSS,    [FIGURE_ARROW] = SHAPE_ARROW};
    const ShapeSettings *settings = &scope->item->shape;
    int figure = evaluate_choice(scope, &settings->figure);
    if (figure < 0)
        reject_item(scope, "'shape' is empty");
    element->figure = (FigureKind)MAX(figure, 0);
    element->shape.kind = kinds[element->figure];
    element->shape.is_hollow = !evaluate_choice(scope, &settings->is_filled);
    int count = settings->vertex_count;
    if (count > 0 && !(figure == FIGURE_POLYGON && count >= 3) &&
        !(figure == FIGURE_LINE && count == 2))
        reject_item(scope,
                    "'vertices' needs a polygon with at least 3 positions, or a line with 2");
    if (figure == FIGURE_POLYGON)
        prepare_polygon(scope, element);
}

static void prepare_pattern(const ItemScope *scope, Element *element)
{
    const PatternSettings *settings = &scope->item->pattern;
    ShapePattern *pattern = &element->shape.pattern;
    element->shape.kind = SHAPE_PATTERN;
    pattern->seed = (uint32_t)random_bits(scope->random);
    pattern->carrier = (CarrierKind)evaluate_choice(scope, &settings->carrier);
    /* The contrast of a dynamic value is still its unit here, which is not 0. */
    pattern->is_dynamic = evaluate_choice(scope, &settings->is_dynamic) &&
                          element_has_value(element, PARAMETER_NOISE_CONTRAST);
    if (pattern->carrier < CARRIER_RADIAL && settings->angular_cycles.source.location &&
        !settings->carrier.source.template)
        reject_item(scope, "gabor.angular_cycles needs 'carrier: radial' or 'radial-square'");
}

static DotFieldConfig prepare_dot_field(const ItemScope *scope, Element *element)
{
    const DotFieldSettings *settings = &scope->item->dot_field;
    const OutputFormat *format = &scope->resolver->config.display->output_format;
    element->shape.kind = SHAPE_DOTS;
    element->shape.dot = (DotStyle){.is_square = evaluate_choice(scope, &settings->is_square),
                                    .is_bipolar = evaluate_choice(scope, &settings->is_bipolar)};
    DotFieldConfig config = {.algorithm =
                                 (DotAlgorithm)evaluate_choice(scope, &settings->algorithm),
                             .holds_pairs = format->stereo == STEREO_FRAME_SEQUENTIAL,
                             .seed = random_bits(scope->random)};
    config.count = item_scope_quantize(scope, &settings->count, MEASURE_NUMBER, "dot_count");
    if (settings->lifetime.source.location) {
        config.lifetime_frames =
            item_scope_quantize(scope, &settings->lifetime, MEASURE_FRAMES, "lifetime_ms");
        resolver_check_rounding(scope->resolver, &settings->lifetime, scope->item->location,
                                "dot_field.lifetime");
    }
    return config;
}

static Element *create_element(const ItemScope *scope, int shape_index)
{
    const Item *item = scope->item;
    Element *element = element_new(item, &scope->animation->context);
    element->shape = (Shape){
        .item = (int)(item - scope->resolver->config.protocol->items),
        .array_index = item->array ? scope->array_index : scope->dot_index,
        .blend = (BlendMode)evaluate_choice(scope, &item->blend),
        .eye = (Eye)evaluate_choice(scope, &item->eye),
        .aperture = {.kind = (ApertureKind)evaluate_choice(scope, &item->aperture.kind)},
    };
    if (scope->resolver->config.is_format_2)
        element->shape.blend = BLEND_REPLACE;
    element->shape_index = shape_index;
    element->timing = scope->timing;
    element->layout = scope->layout;
    element->is_layout_a_radius = scope->is_layout_a_radius;
    const NumberSetting *settings[PARAMETER_VERTICES];
    list_settings(scope, settings);
    load_values(scope, element, settings);
    element->is_on_whole_pixels = is_placed_on_pixels(scope, element);
    if (scope->array_index == 0 && scope->step_index == 0)
        record_roundings(scope, element, settings);
    return element;
}

static bool check_pixel_size(const Element *element, GError **error)
{
    const Item *item = element->item;
    return !element->is_on_whole_pixels || !item->width.source.location ||
           item->kind == ITEM_TEXT || element->geometry_variable_mask ||
           element_measure(element, PARAMETER_WIDTH, MEASURE_WIDTH_PX, 1) >= 0.5 ||
           fail(error, "size is below one pixel");
}

/* Gives the shape its state on the element's first refresh. Only an element that keeps that state
 * is checked here. */
static bool build_shape(const ItemScope *scope, Element *element, GError **error)
{
    Probe probe = probe_space_get_at_rest(&scope->probes, scope->timing.first_frame);
    if (element->dynamic_values)
        element_advance(element, &probe.variables, NULL);
    bool is_constant_color = !(element->dynamic_parts & PART_COLOR);
    if (!element_update_shape(element, PART_ALL, is_constant_color ? error : NULL) &&
        is_constant_color)
        return false;
    bool is_hinted_text = scope->item->kind == ITEM_TEXT && element->shape.kind == SHAPE_IMAGE;
    return check_pixel_size(element, error) &&
           (element->dynamic_values || is_hinted_text ||
            element_check_geometry(element, scope->phase, error));
}

static bool check_visibility(const ItemScope *scope, const Element *element, GError **error)
{
    const Resolver *resolver = scope->resolver;
    const Shape *shape = &element->shape;
    if (resolver->mode < RESOLVE_ANY_ROUNDING || element->dynamic_values)
        return true;
    const Texture *texture = NULL;
    if (shape->kind == SHAPE_IMAGE)
        texture = &g_array_index(resolver->textures, Texture, shape->slot - resolver->first_slot);
    return visibility_check_shape(shape, texture, &scope->phase->scene, resolver->config.display,
                                  error);
}

/* Returns whether the dots change. */
static bool add_dot_field(const ItemScope *scope, Element *element, const DotFieldConfig *config)
{
    Scene *scene = &scope->phase->scene;
    int end = scene->point_count + 2 * config->count;
    scene_reserve(scene, scene->count + 2, end);
    element->shape.first_point = scene->point_count;
    element->dot_field = dot_field_new(config);
    DotFieldParameters parameters = element_get_dot_parameters(element);
    dot_field_add_shapes(element->dot_field, &parameters, 0, element->shape, scene);
    memset(scene->points + scene->point_count, 0,
           (size_t)(end - scene->point_count) * sizeof(Vector2));
    scene->point_count = end;
    scope->resolver->evaluation_count += config->count;
    return !dot_field_is_static(config, &parameters);
}

static void add_shape(const ItemScope *scope, const Element *element)
{
    Scene *scene = &scope->phase->scene;
    if (element->shape_index < scene->count)
        return;
    scene_add_shape(scene, element->shape);
    element_write_shape(element, STEP_VISIBLE, scene);
}

/* Whether its color is computed from a background that changes during the phase. */
static bool follows_background(const ItemScope *scope, const Element *element)
{
    return scope->animation->background.variable_mask &&
           (scope->item->kind == ITEM_PATTERN || color_space_is_relative(element->color_space) ||
            color_space_is_relative(element->outline_color_space));
}

void resolve_element(const ItemScope *scope, int shape_index)
{
    Resolver *resolver = scope->resolver;
    const Item *item = scope->item;
    g_autoptr(Element) element = create_element(scope, shape_index);
    DotFieldConfig dots = {};
    if (item->kind == ITEM_SHAPE)
        prepare_figure(scope, element);
    else if (item->kind == ITEM_PATTERN)
        prepare_pattern(scope, element);
    else if (item->kind == ITEM_DOT_FIELD)
        dots = prepare_dot_field(scope, element);
    if (resolver->error || resolver->mode == RESOLVE_QUANTIZATION)
        return;
    Texture texture = {};
    bool has_texture = item->kind == ITEM_TEXT || item_is_image(item);
    if (has_texture && !resolve_texture_source(scope, element, &texture))
        return;
    if (!build_shape(scope, element, &resolver->error) ||
        (has_texture && !resolve_texture_levels(scope, element, &texture, &resolver->error)) ||
        !resolve_noise_texture(scope, element, &resolver->error) ||
        (resolver->mode >= RESOLVE_ANY_ROUNDING &&
         !output_check_element(element, texture.image, &resolver->error)) ||
        !check_visibility(scope, element, &resolver->error)) {
        element_prefix_error(element, &resolver->error);
        return;
    }
    if (follows_background(scope, element))
        element->dynamic_parts |= PART_COLOR;
    bool is_animated = element->dynamic_parts || item->sequence;
    if (item->kind == ITEM_DOT_FIELD)
        is_animated |= add_dot_field(scope, element, &dots);
    else
        add_shape(scope, element);
    if (is_animated)
        animation_add_element(scope->animation, g_steal_pointer(&element));
}
