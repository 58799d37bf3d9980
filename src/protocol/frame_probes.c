#include "protocol/frame_probes.h"

enum { POSITION_COUNT = 9, VALUE_COUNT = 34 };

static int count_inputs(unsigned variable_mask)
{
    if (variable_mask & VALUE_VARIABLES)
        return VALUE_COUNT;
    return variable_mask & (MOUSE_VARIABLES | GAZE_VARIABLES) ? POSITION_COUNT : 1;
}

int probe_space_count(const ProbeSpace *space, unsigned variable_mask)
{
    int frame_count = variable_mask & TIME_VARIABLES ? space->frame_count : 1;
    return count_inputs(variable_mask) + frame_count - 1;
}

static Probe build_probe(const ProbeSpace *space, int frame_index, int input_index)
{
    static const int signs[] = {0, -1, 1};
    const DisplayGeometry *geometry = &space->animation->context.display->geometry;
    Probe probe = {.frame_index = frame_index};
    FrameInputs *inputs = &probe.inputs;
    inputs->mouse_x = inputs->gaze_x = signs[input_index % 3] * geometry->width_px / 2.0;
    inputs->mouse_y = inputs->gaze_y = signs[input_index / 3 % 3] * geometry->height_px / 2.0;
    if (space->scale && input_index == 0)
        inputs->value = space->scale->start;
    else if (space->scale)
        inputs->value = scale_get_value(space->scale, (input_index - 1.0) / (VALUE_COUNT - 2));
    probe.variables = animation_get_variables(space->animation, frame_index, inputs);
    return probe;
}

Probe probe_space_get(const ProbeSpace *space, unsigned variable_mask, int index)
{
    int input_count = count_inputs(variable_mask);
    return build_probe(space, MAX(index - input_count + 1, 0), index % input_count);
}

Probe probe_space_get_at_rest(const ProbeSpace *space, int frame_index)
{
    return build_probe(space, frame_index, 0);
}

char *probe_describe(const Probe *probe, unsigned variable_mask)
{
    const FrameInputs *inputs = &probe->inputs;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "at t = %.4g s, frame %d", probe->variables.values[FRAME_VARIABLE_T],
                    probe->frame_index);
    if (variable_mask & MOUSE_VARIABLES)
        g_string_append_printf(text, ", mouse_x = %g, mouse_y = %g", inputs->mouse_x,
                               inputs->mouse_y);
    if (variable_mask & GAZE_VARIABLES)
        g_string_append_printf(text, ", gaze_x = %g, gaze_y = %g", inputs->gaze_x, inputs->gaze_y);
    if (variable_mask & VALUE_VARIABLES)
        g_string_append_printf(text, ", value = %g", inputs->value);
    return g_string_free(text, false);
}
