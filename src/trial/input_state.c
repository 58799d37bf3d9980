#include "trial/input_state.h"

#include <string.h>

void input_state_update(InputState *state, const InputEvent *input)
{
    if (input->kind == INPUT_PRESS || input->kind == INPUT_RELEASE)
        state->pressed_ns[input->key] = input->kind == INPUT_PRESS ? input->time_ns : 0;
    /* After a fault, the releases may never be reported. */
    if (input->kind == INPUT_FAULT)
        memset(state->pressed_ns, 0, sizeof state->pressed_ns);
    if (input->kind == INPUT_MOVE) {
        state->pointer_x = input->x;
        state->pointer_y = input->y;
    }
}
