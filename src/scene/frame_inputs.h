/* The observer's inputs on which a frame may depend. They are logged for each frame that uses them,
 * so that it can be drawn again. */
#pragma once

/* Positions are pixels right of and above the screen's center. All values are finite. */
typedef struct {
    double mouse_x, mouse_y;
    double gaze_x, gaze_y;
    double value; /* the present setting of an `adjust` or `slider` response */
} FrameInputs;

/* Bits of a mask. */
typedef enum {
    FRAME_INPUT_MOUSE = 1 << 0,
    FRAME_INPUT_GAZE = 1 << 1,
    FRAME_INPUT_VALUE = 1 << 2,
} FrameInput;
