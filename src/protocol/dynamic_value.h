/* A numeric setting that is evaluated on each refresh, with the fields of one trial and element. */
#pragma once

#include "protocol/setting.h"

static constexpr unsigned TIME_VARIABLES = 1U << FRAME_VARIABLE_T | 1U << FRAME_VARIABLE_FRAME;
static constexpr unsigned MOUSE_VARIABLES =
    1U << FRAME_VARIABLE_MOUSE_X | 1U << FRAME_VARIABLE_MOUSE_Y;
static constexpr unsigned GAZE_VARIABLES =
    1U << FRAME_VARIABLE_GAZE_X | 1U << FRAME_VARIABLE_GAZE_Y;
static constexpr unsigned VALUE_VARIABLES = 1U << FRAME_VARIABLE_VALUE;

typedef struct {
    const NumberSetting *setting;
    unsigned variable_mask; /* bit i: it depends on FrameVariable i */
    bool is_size;           /* it may shrink to 0, which gives a negligible size */
    Quantity *result;
    double operands[]; /* see template_capture_operands */
} DynamicValue;

/* 0 if the setting is constant during a phase, with the fields' current values. */
unsigned number_setting_get_frame_variables(const NumberSetting *setting);

/* For a setting with frame variables. Sets the unit of *result. Free it with g_free. If *error is
 * already set, it is kept. */
DynamicValue *dynamic_value_new(const NumberSetting *setting, Quantity *result, GError **error);

/* Unchecked, in the unit of the result. */
double dynamic_value_evaluate(const DynamicValue *value, const FrameVariables *variables);

/* Sets the result. On failure that is the nearest value in range or, for NAN, stays as it was.
 * Allocates only to set *error. */
bool dynamic_value_update(const DynamicValue *value, const FrameVariables *variables,
                          GError **error);

/* Whether both give the same amount on every refresh. */
bool dynamic_value_equals(const DynamicValue *first, const DynamicValue *second);
