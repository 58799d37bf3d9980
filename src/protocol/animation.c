#include "protocol/animation.h"

#include "base/clock.h"
#include "protocol/element_geometry.h"
#include "protocol/element_update.h"

#include <string.h>

StepState element_get_step_state(const Element *element, int frame_index)
{
    const StepTiming *timing = &element->timing;
    if (!element->item->sequence)
        return STEP_VISIBLE;
    int frame = timing->period ? frame_index % timing->period : frame_index;
    if (frame < timing->first_frame || frame >= timing->end_frame)
        return STEP_INACTIVE;
    return frame - timing->first_frame < timing->visible_frame_count ? STEP_VISIBLE : STEP_BLANK;
}

void element_write_shape(const Element *element, StepState state, Scene *scene)
{
    Shape *shape = &scene->shapes[element->shape_index];
    *shape = element->shape;
    if (state == STEP_BLANK)
        shape->transparency = 1;
    if (element->points)
        memcpy(scene->points + shape->first_point, element->points,
               (size_t)shape->point_count * sizeof(Vector2));
}

/* The field appends its shapes and points, so the scene is cut back to where they belong. */
static void write_dots(const Element *element, int frame_index, Scene *scene)
{
    int shape_count = scene->count;
    int point_count = scene->point_count;
    scene->count = element->shape_index;
    scene->point_count = element->shape.first_point;
    DotFieldParameters parameters = element_get_dot_parameters(element);
    dot_field_add_shapes(element->dot_field, &parameters, frame_index, element->shape, scene);
    scene->count = shape_count;
    scene->point_count = point_count;
}

FrameVariables animation_get_variables(const PhaseAnimation *animation, int frame_index,
                                       const FrameInputs *inputs)
{
    int64_t time_ns = frame_index * animation->context.display->geometry.period_ns;
    return (FrameVariables){{[FRAME_VARIABLE_T] = (double)time_ns / NS_PER_S,
                             [FRAME_VARIABLE_FRAME] = frame_index,
                             [FRAME_VARIABLE_MOUSE_X] = inputs->mouse_x,
                             [FRAME_VARIABLE_MOUSE_Y] = inputs->mouse_y,
                             [FRAME_VARIABLE_GAZE_X] = inputs->gaze_x,
                             [FRAME_VARIABLE_GAZE_Y] = inputs->gaze_y,
                             [FRAME_VARIABLE_VALUE] = inputs->value}};
}

bool animation_update_background(PhaseAnimation *animation, const FrameVariables *variables,
                                 Scene *scene, GError **error)
{
    ColorContext *context = &animation->context.color;
    bool is_exact = background_resolve(&animation->background, context->colorimetry, variables,
                                       &context->background, error);
    scene->background = context->background;
    return is_exact;
}

static bool update_scene(const Animation *interface, Scene *scene, int frame_index,
                         const FrameInputs *inputs)
{
    PhaseAnimation *self = (PhaseAnimation *)interface;
    FrameVariables variables = animation_get_variables(self, frame_index, inputs);
    bool is_exact = !self->background.variable_mask ||
                    animation_update_background(self, &variables, scene, NULL);
    for (unsigned i = 0; i < self->elements->len; i++) {
        Element *element = self->elements->pdata[i];
        StepState state = element_get_step_state(element, frame_index);
        if (state == STEP_VISIBLE)
            is_exact &= element_advance(element, &variables, NULL);
        if (element->dot_field)
            write_dots(element, frame_index, scene);
        else if (state != STEP_INACTIVE)
            element_write_shape(element, state, scene);
    }
    return is_exact;
}

PhaseAnimation *animation_new(const ResolverConfig *config, const Scene *scene)
{
    PhaseAnimation *self = g_new(PhaseAnimation, 1);
    *self = (PhaseAnimation){
        .interface = {.update_scene = update_scene},
        .context = {.display = config->display,
                    .color = {.colorimetry = &config->display->profile.colorimetry},
                    .pixel_aspect_ratio = scene->pixel_aspect_ratio,
                    .is_format_2 = config->is_format_2},
        .elements = g_ptr_array_new_with_free_func((GDestroyNotify)element_free),
    };
    return self;
}

void animation_free(PhaseAnimation *animation)
{
    g_ptr_array_unref(animation->elements);
    background_clear(&animation->background);
    g_free(animation);
}

void animation_load_background(PhaseAnimation *animation, const ColorSetting *setting,
                               GError **error)
{
    background_load(&animation->background, setting, error);
    animation->variable_mask |= animation->background.variable_mask;
    animation->changes_in_time |= (animation->variable_mask & TIME_VARIABLES) != 0;
}

void animation_add_element(PhaseAnimation *animation, Element *element)
{
    g_ptr_array_add(animation->elements, element);
    const GPtrArray *values = element->dynamic_values;
    for (unsigned i = 0; values && i < values->len; i++)
        animation->variable_mask |= ((const DynamicValue *)values->pdata[i])->variable_mask;
    animation->changes_in_time |= element->item->sequence || element->dot_field ||
                                  (animation->variable_mask & TIME_VARIABLES);
}

void animation_attach(PhaseAnimation *animation, Phase *phase)
{
    unsigned mask = animation->variable_mask;
    animation->interface.needs_every_refresh = animation->changes_in_time || mask & GAZE_VARIABLES;
    phase->alternates_eyes =
        animation->context.display->output_format.stereo == STEREO_FRAME_SEQUENTIAL;
    phase->animation = animation->elements->len > 0 || mask ? &animation->interface : NULL;
    phase->input_mask = (mask & MOUSE_VARIABLES ? FRAME_INPUT_MOUSE : 0) |
                        (mask & GAZE_VARIABLES ? FRAME_INPUT_GAZE : 0) |
                        (mask & VALUE_VARIABLES ? FRAME_INPUT_VALUE : 0);
}
