#include "protocol/frame_checks.h"

#include "protocol/clipping.h"
#include "protocol/element_geometry.h"
#include "protocol/element_update.h"
#include "protocol/output_checks.h"
#include "protocol/temporal_sampling.h"
#include "protocol/visibility.h"

#include <math.h>

/* Of the settings of one phase, between its refreshes. Beyond it, a spread of each item's elements
 * is followed, and those at which an operand is smallest or largest. */
static constexpr double MAX_SUBFRAME_EVALUATIONS = 2e5;

void element_prefix_error(const Element *element, GError **error)
{
    const Item *item = element->item;
    if (item->array)
        g_prefix_error(error, "%s: item '%s', index %d: ", item->location, item->name,
                       element->shape.array_index);
    else
        g_prefix_error(error, "%s: item '%s': ", item->location, item->name);
}

static bool check_fit(const Element *element, const Phase *phase, GError **error)
{
    /* What follows the mouse or the gaze may leave the screen with it. */
    if (element->geometry_variable_mask & (MOUSE_VARIABLES | GAZE_VARIABLES))
        return true;
    const DisplayGeometry *geometry = &element->context->display->geometry;
    Rect rect = element_get_extent(element);
    double margin = phase->jiggle_px - 1e-3;
    if (rect.x >= margin && rect.x + rect.width + margin <= geometry->width_px &&
        rect.y >= margin && rect.y + rect.height + margin <= geometry->height_px)
        return true;
    return fail(error, "%.4g x %.4g px at [%.4g px, %.4g px] does not fit on the %d x %d screen",
                rect.width, rect.height, rect.x + rect.width / 2.0 - geometry->width_px / 2.0,
                geometry->height_px / 2.0 - rect.height / 2.0 - rect.y, geometry->width_px,
                geometry->height_px);
}

static bool check_pattern(const Element *element, GError **error)
{
    const Shape *shape = &element->shape;
    double wavelength_px = element_get_min_wavelength(element);
    if (wavelength_px < 2)
        return fail(error, "gabor.wavelength is %.3g px, below the Nyquist limit of 2 px",
                    wavelength_px);
    if (element->box.width == 0)
        return fail(error, "gabor.sigma is 0, which gives a grating, so 'size' is required");
    double rim_px = M_PI * fminf(shape->box.width, shape->box.height);
    return rim_px >= 2 * shape->pattern.angular_cycles ||
           fail(error,
                "gabor.angular_cycles is %g, so even at the rim a cycle is below the Nyquist "
                "limit of 2 px",
                shape->pattern.angular_cycles);
}

bool element_check_geometry(const Element *element, const Phase *phase, GError **error)
{
    if (element->shape.kind == SHAPE_PATTERN && !check_pattern(element, error))
        return false;
    return element->shape.transparency >= 1 || check_fit(element, phase, error);
}

typedef struct {
    Resolver *resolver;
    const Phase *phase;
    const ProbeSpace *space;
    const GPtrArray *elements;
    Scene scene;     /* at the current probe */
    bool *has_codes; /* [elements]: it has been visible without dither at some probe */
} Checker;

static bool check_element(Checker *self, unsigned index, const Probe *probe, GError **error)
{
    Element *element = self->elements->pdata[index];
    const DisplayModel *display = self->resolver->config.display;
    if (!element_advance(element, &probe->variables, error))
        return false;
    if (!self->has_codes[index] && visibility_is_intended(&element->shape, &self->scene))
        self->has_codes[index] =
            visibility_check_codes(&element->shape, NULL, &self->scene, display, NULL);
    /* A drift changes nothing else, and four refreshes show how the pixels sample its phases. */
    if (!element->dynamic_parts || (element->dynamic_parts == PART_PHASE && probe->frame_index > 4))
        return true;
    return element_check_geometry(element, self->phase, error) &&
           output_check_element(element, NULL, error) &&
           visibility_check_range(&element->shape, &self->scene, error);
}

/* Sets *changed_parts to those that differ from the previous probe. */
static bool check_probe(Checker *self, const Probe *probe, unsigned *changed_parts, GError **error)
{
    PhaseAnimation *animation = self->space->animation;
    if (animation->background.variable_mask) {
        *changed_parts |= PART_COLOR;
        if (!animation_update_background(animation, &probe->variables, &self->scene, error))
            return false;
    }
    for (unsigned i = 0; i < self->elements->len; i++) {
        const Element *element = self->elements->pdata[i];
        StepState state = element_get_step_state(element, probe->frame_index);
        if (state == STEP_INACTIVE)
            continue;
        if (state == STEP_VISIBLE && !check_element(self, i, probe, error)) {
            element_prefix_error(element, error);
            return false;
        }
        *changed_parts |= element->dynamic_parts;
        if (element->item->sequence && probe->frame_index == element->timing.first_frame)
            *changed_parts = PART_ALL;
        element_write_shape(element, state, &self->scene);
    }
    return true;
}

static bool check_probes(Checker *self, const char *location, GError **error)
{
    const PhaseAnimation *animation = self->space->animation;
    unsigned mask = animation->variable_mask | (animation->changes_in_time ? TIME_VARIABLES : 0);
    g_autoptr(ClippingChecker) clipping = clipping_checker_new(self->resolver);
    bool holds_for_all_phases = false;
    for (int i = 0; i < probe_space_count(self->space, mask); i++) {
        Probe probe = probe_space_get(self->space, mask, i);
        unsigned changed_parts = i == 0 ? PART_ALL : 0;
        bool ok = check_probe(self, &probe, &changed_parts, error);
        if (ok && changed_parts & ~(unsigned)PART_PHASE)
            holds_for_all_phases = clipping_holds_for_all_phases(clipping, &self->scene);
        if (ok && changed_parts && !holds_for_all_phases &&
            !clipping_check_scene(clipping, &self->scene, error)) {
            g_prefix_error(error, "%s: phase '%s': ", location, self->phase->name);
            ok = false;
        }
        self->resolver->evaluation_count += self->elements->len;
        if (!ok && mask) {
            g_autofree char *description = probe_describe(&probe, mask);
            error_append(error, " (%s)", description);
        }
        if (!ok)
            return false;
    }
    return true;
}

/* A ramp may pass through contrasts of under one code, but must not stay there. */
static bool check_codes(const Checker *self, GError **error)
{
    for (unsigned i = 0; i < self->elements->len; i++) {
        const Element *element = self->elements->pdata[i];
        if (!self->has_codes[i] && !visibility_check_codes(&element->shape, NULL, &self->scene,
                                                           self->resolver->config.display, error)) {
            element_prefix_error(element, error);
            return false;
        }
    }
    return true;
}

/* The degrees after which the element looks the same; 0 if the parameter is not an angle. */
static double get_angular_period(const Element *element, Parameter parameter)
{
    const ShapePattern *pattern = &element->shape.pattern;
    if (parameter == PARAMETER_ORIENTATION || parameter == PARAMETER_ROTATION) {
        if (pattern->angular_cycles > 0)
            return 360 / pattern->angular_cycles;
        return element->item->pattern.has_gabor ? 180 : 360;
    }
    return parameter_get_part(parameter) == PART_PHASE || parameter == PARAMETER_LAYOUT_ROTATION
               ? 360
               : 0;
}

static bool check_time_courses(const Checker *self, const Element *element, const Element *previous,
                               GError **error)
{
    const GPtrArray *values = element->dynamic_values;
    const GPtrArray *others = previous ? previous->dynamic_values : NULL;
    for (unsigned i = 0; values && i < values->len; i++) {
        const DynamicValue *value = values->pdata[i];
        if (!(value->variable_mask & 1U << FRAME_VARIABLE_T) ||
            (others && i < others->len && dynamic_value_equals(value, others->pdata[i])))
            continue;
        double period_deg =
            get_angular_period(element, (Parameter)(value->result - element->values));
        self->resolver->evaluation_count +=
            (int64_t)self->space->frame_count * TEMPORAL_SUBFRAME_COUNT;
        if (!temporal_sampling_check(value, period_deg, self->space, error)) {
            element_prefix_error(element, error);
            return false;
        }
    }
    return true;
}

static bool check_background_time_course(const Checker *self, GError **error)
{
    const Background *background = &self->space->animation->background;
    for (int i = 0; i < 3; i++) {
        const DynamicValue *value = background->dynamic_values[i];
        if (value && value->variable_mask & 1U << FRAME_VARIABLE_T &&
            !temporal_sampling_check(value, 0, self->space, error)) {
            g_prefix_error(error, "%s: background: ", background->setting->location);
            return false;
        }
    }
    return true;
}

/* NAN if the element has no such operand. */
static double get_operand(const Element *element, unsigned value_index, int operand_index)
{
    const GPtrArray *values = element->dynamic_values;
    const DynamicValue *value =
        values && value_index < values->len ? values->pdata[value_index] : NULL;
    return value && operand_index < template_count_operands(value->setting->source.template)
               ? value->operands[operand_index]
               : NAN;
}

/* Among `count` elements of one item, sets is_extreme for the two ends of each operand's range. */
static void mark_extremes(const Element *const *elements, unsigned count, bool *is_extreme)
{
    const GPtrArray *values = elements[0]->dynamic_values;
    for (unsigned i = 0; values && i < values->len; i++) {
        const DynamicValue *value = values->pdata[i];
        for (int j = 0; j < template_count_operands(value->setting->source.template); j++) {
            unsigned min = 0;
            unsigned max = 0;
            for (unsigned k = 1; k < count; k++) {
                double operand = get_operand(elements[k], i, j);
                min = operand < get_operand(elements[min], i, j) ? k : min;
                max = operand > get_operand(elements[max], i, j) ? k : max;
            }
            is_extreme[min] = is_extreme[max] = true;
        }
    }
}

static bool check_temporal_sampling(const Checker *self, GError **error)
{
    const Element *const *elements = (const Element *const *)self->elements->pdata;
    unsigned count = self->elements->len;
    g_autofree bool *is_extreme = g_new0(bool, count);
    for (unsigned first = 0, end = 0; first < count; first = end) {
        while (end < count && elements[end]->item == elements[first]->item)
            end++;
        mark_extremes(elements + first, end - first, is_extreme + first);
    }
    unsigned stride = 1 + (unsigned)((double)count * self->space->frame_count *
                                     TEMPORAL_SUBFRAME_COUNT / MAX_SUBFRAME_EVALUATIONS);
    const Element *previous = NULL;
    for (unsigned i = 0; i < count; i++) {
        if (i % stride && !is_extreme[i])
            continue;
        if (!check_time_courses(self, elements[i], previous, error))
            return false;
        previous = elements[i];
    }
    return check_background_time_course(self, error);
}

void frame_checks_run(Resolver *resolver, const Phase *phase, const ProbeSpace *space,
                      const char *location)
{
    const GPtrArray *elements = space->animation->elements;
    g_autofree bool *has_codes = g_new0(bool, elements->len);
    Checker checker = {.resolver = resolver,
                       .phase = phase,
                       .space = space,
                       .elements = elements,
                       .has_codes = has_codes};
    scene_copy(&checker.scene, &phase->scene);
    GError **error = &resolver->error;
    if (!output_check_phase(&resolver->config, phase, error))
        g_prefix_error(error, "%s: phase '%s': ", location, phase->name);
    else if (check_temporal_sampling(&checker, error) && check_probes(&checker, location, error))
        check_codes(&checker, error);
    scene_clear(&checker.scene);
}
