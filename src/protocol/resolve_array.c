#include "protocol/resolve_array.h"

#include "protocol/array_layout.h"
#include "protocol/element_geometry.h"

#include <math.h>

static constexpr double DEFAULT_REGION_FRACTION = 0.75; /* of the screen's shorter side */

static bool is_given(const NumberSetting *setting)
{
    return setting->source.location != NULL;
}

/* Of a setting that may change during the phase. */
static double measure_at_start(const ItemScope *scope, const NumberSetting *setting,
                               Measure measure)
{
    Resolver *resolver = scope->resolver;
    if (!number_setting_get_frame_variables(setting))
        return resolver_measure(resolver, setting, measure, 1);
    Quantity quantity = {};
    g_autofree DynamicValue *value = dynamic_value_new(setting, &quantity, &resolver->error);
    Probe probe = probe_space_get_at_rest(&scope->probes, 0);
    if (!resolver->error)
        dynamic_value_update(value, &probe.variables, NULL);
    return resolver_measure_quantity(resolver, setting, quantity, measure);
}

static void measure_region(const ItemScope *scope, LayoutRequest *request)
{
    Resolver *resolver = scope->resolver;
    const ArraySettings *array = scope->item->array;
    const DisplayGeometry *geometry = &resolver->config.display->geometry;
    double aspect = scope->animation->context.pixel_aspect_ratio;
    request->width = request->height =
        DEFAULT_REGION_FRACTION * fmin(geometry->width_px, geometry->height_px / aspect);
    if (is_given(&array->width)) {
        request->width = resolver_measure(resolver, &array->width, MEASURE_WIDTH_PX, 1);
        request->height = resolver_measure(resolver, &array->height, MEASURE_WIDTH_PX, 1);
    }
    request->is_disc = request->layout == LAYOUT_RANDOM && is_given(&array->radius);
    if (request->is_disc)
        request->width = request->height =
            2 * resolver_measure(resolver, &array->radius, MEASURE_OFFSET_X_PX, 1);
    request->inner_radius =
        resolver_measure(resolver, &array->inner_radius, MEASURE_OFFSET_X_PX, 1);
    request->min_distance = resolver_measure(resolver, &array->min_distance, MEASURE_WIDTH_PX, 1);
}

/* In horizontal pixels on both axes. */
static Offset find_default_scale(const LayoutRequest *request, bool has_size)
{
    if (request->layout == LAYOUT_RANDOM)
        return (Offset){.x = 1, .y = 1};
    if (request->layout == LAYOUT_RING)
        return (Offset){.x = request->width / 2, .y = request->height / 2};
    int row_count = (MAX(request->count, 1) - 1) / request->column_count + 1;
    if (has_size)
        return (Offset){.x = request->width / request->column_count,
                        .y = request->height / row_count};
    double spacing = request->min_distance > 0
                         ? request->min_distance
                         : request->width / MAX(request->column_count, row_count);
    return (Offset){.x = spacing, .y = spacing};
}

static void choose_scales(ItemScope *scope, ArrayPlan *plan, const LayoutRequest *request)
{
    const ArraySettings *array = scope->item->array;
    Offset scale = find_default_scale(request, is_given(&array->width));
    plan->default_scales[0].value.amount = scale.x;
    plan->default_scales[1].value.amount = scale.y * scope->animation->context.pixel_aspect_ratio;
    const NumberSetting **scales = scope->layout_scales;
    scales[0] = &plan->default_scales[0];
    scales[1] = &plan->default_scales[1];
    scope->is_layout_a_radius = request->layout == LAYOUT_RING && is_given(&array->radius);
    if (scope->is_layout_a_radius)
        scales[0] = scales[1] = &array->radius;
    if (request->layout == LAYOUT_GRID && is_given(&array->spacing_x)) {
        scales[0] = &array->spacing_x;
        scales[1] = &array->spacing_y;
    }
    bool is_radius = scope->is_layout_a_radius;
    plan->scale_px.x =
        measure_at_start(scope, scales[0], is_radius ? MEASURE_OFFSET_X_PX : MEASURE_WIDTH_PX);
    plan->scale_px.y =
        measure_at_start(scope, scales[1], is_radius ? MEASURE_OFFSET_Y_PX : MEASURE_HEIGHT_PX);
    plan->rotation = measure_at_start(scope, &array->rotation, MEASURE_NUMBER) * M_PI / 180;
}

/* For a ring or a grid, in which the nearest element follows or lies beneath another. */
static void check_distances(const ItemScope *scope, const ArrayPlan *plan,
                            const LayoutRequest *request)
{
    double scale_y = plan->scale_px.y / scope->animation->context.pixel_aspect_ratio;
    double min = INFINITY;
    for (int i = 1; i < request->count; i++) {
        const Offset *point = &plan->offsets[i];
        const Offset *neighbors[] = {point - 1, point - MIN(request->column_count, i)};
        for (int j = 0; j < 2; j++)
            min = fmin(min, hypot((point->x - neighbors[j]->x) * plan->scale_px.x,
                                  (point->y - neighbors[j]->y) * scale_y));
    }
    if (min < request->min_distance * (1 - 1e-6))
        reject_item(scope,
                    "its %d elements are %.4g px apart, less than array.min_distance of %.4g px",
                    request->count, min, request->min_distance);
}

void resolve_array(ItemScope *scope, ArrayPlan *plan, Random random)
{
    Resolver *resolver = scope->resolver;
    const ArraySettings *array = scope->item->array;
    scope->array_count = item_scope_quantize(scope, &array->count, MEASURE_NUMBER, "count");
    LayoutRequest request = {
        .layout = (ArrayLayout)choice_setting_evaluate(&array->layout, &resolver->error),
        .count = scope->array_count,
        .column_count = is_given(&array->column_count)
                            ? item_scope_quantize(scope, &array->column_count, MEASURE_NUMBER, NULL)
                            : MAX((int)ceil(sqrt(scope->array_count)), 1)};
    measure_region(scope, &request);
    choose_scales(scope, plan, &request);
    if (resolver->mode == RESOLVE_QUANTIZATION)
        request.count = MIN(request.count, 1);
    if (resolver->error)
        return;
    plan->offsets = array_layout_generate(&request, &random);
    if (!plan->offsets) {
        reject_item(scope,
                    "%d elements do not fit at random in %.4g x %.4g px with array.min_distance "
                    "of %.4g px. Enlarge array.size or array.radius, or lower the count",
                    request.count, request.width, request.height, request.min_distance);
        return;
    }
    if (request.layout != LAYOUT_RANDOM)
        check_distances(scope, plan, &request);
    bool is_shuffled = choice_setting_evaluate(&array->is_shuffled, &resolver->error);
    if (is_shuffled)
        random_shuffle(&random, plan->offsets, (size_t)request.count, sizeof(Offset));
    plan->is_random = is_shuffled || request.layout == LAYOUT_RANDOM;
}

void array_plan_clear(ArrayPlan *plan)
{
    g_free(plan->offsets);
}

Offset array_select_element(ItemScope *scope, const ArrayPlan *plan, int index)
{
    scope->array_index = index;
    scope->layout = plan->offsets[index];
    Offset position = offset_rotate(
        (Offset){.x = scope->layout.x * plan->scale_px.x, .y = scope->layout.y * plan->scale_px.y},
        plan->rotation, scope->animation->context.pixel_aspect_ratio);
    /* Otherwise the top of a ring would be at x = 1e-14. */
    return (Offset){.x = round(position.x * 1e6) / 1e6, .y = round(position.y * 1e6) / 1e6};
}
