/* A display shows scenes and reports keys. It is physical, offscreen or virtual. Use it only from
 * the thread that created it. */
#pragma once

#include "color/display_profile.h"
#include "display/display_info.h"
#include "image/image.h"
#include "scene/scene.h"
#include "trial/input_state.h"

typedef struct DisplayDevice DisplayDevice;

/* Sees each event first, and withholds it by returning true. */
typedef struct {
    bool (*consume)(void *context, const InputEvent *event);
    void *context;
} InputFilter;

struct DisplayDevice {
    DisplayInfo info;
    InputFilter input_filter; /* of display_read_input; optional */
    InputState input_state;   /* after the events that display_read_input has returned */

    /* These two may allocate and take several frames: call them between trials. */
    void (*set_profiles)(DisplayDevice *display, const DisplayProfile *left,
                         const DisplayProfile *right);
    void (*load_image)(DisplayDevice *display, int slot, const Image *image);

    /* Blocks until the scene is on the screen. */
    void (*present)(DisplayDevice *display, const Scene *scene, Flip *flip);

    /* Draws the scene without showing it, and returns the nanoseconds until the driver finished.
     * Only a physical display has it. */
    int64_t (*time_drawing)(DisplayDevice *display, const Scene *scene);

    /* The next key, mouse button, motion or fault, if there is one. Never blocks. */
    bool (*next_input)(DisplayDevice *display, InputEvent *event);

    /* As input_thread_get_undelivered_press. NULL on a display without input devices. */
    int64_t (*get_undelivered_press)(DisplayDevice *display, int key);

    /* As input_thread_center_pointer. NULL on a display without a mouse. */
    void (*center_pointer)(DisplayDevice *display);

    /* Queries the state that raises no event, such as the gamma table. Between trials only. */
    Fault (*inspect)(DisplayDevice *display);

    /* Before a pause ends: restores what it can, and returns a fault that still holds. */
    Fault (*recover)(DisplayDevice *display);

    void (*destroy)(DisplayDevice *display);
};

/* As next_input, and keeps input_state up to date. */
static inline bool display_read_input(DisplayDevice *display, InputEvent *event)
{
    const InputFilter *filter = &display->input_filter;
    do {
        if (!display->next_input(display, event))
            return false;
    } while (filter->consume && filter->consume(filter->context, event));
    input_state_update(&display->input_state, event);
    return true;
}

static inline void display_free(DisplayDevice *display)
{
    if (display)
        display->destroy(display);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DisplayDevice, display_free)
