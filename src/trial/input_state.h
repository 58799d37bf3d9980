/* What the events so far say of the keys and the pointer. Initialize with {}. */
#pragma once

#include "trial/events.h"

#include <linux/input-event-codes.h>

typedef struct {
    int64_t pressed_ns[KEY_CNT]; /* of each key that is down; otherwise 0 */
    float pointer_x, pointer_y;  /* as in InputEvent */
} InputState;

void input_state_update(InputState *state, const InputEvent *input);

/* Higher codes are the buttons of mice, gamepads and button boxes. */
static inline bool key_is_on_keyboard(int key)
{
    return key < BTN_MISC;
}

static inline bool key_is_mouse_button(int key)
{
    return key >= BTN_LEFT && key <= BTN_TASK;
}

static inline bool key_is_enter(int key)
{
    return key == KEY_ENTER || key == KEY_KPENTER;
}
