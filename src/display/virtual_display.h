/* A display that draws nothing, on a clock that jumps from refresh to refresh. */
#pragma once

#include "display/display.h"

typedef struct {
    int width_px, height_px;
    int bits;
    OutputFormat output_format;
    int64_t period_ns;
    int64_t last_refresh; /* the first flip comes on the one after */

    /* Sees each frame as it appears. It may push input, and may change the feedback's time and
     * counter to imitate a faulty display. Optional. */
    void (*on_frame)(void *context, DisplayDevice *display, const Scene *scene,
                     PresentFeedback *feedback);
    void *context;
} VirtualDisplayConfig;

DisplayDevice *virtual_display_new(const VirtualDisplayConfig *config);

/* Drops the events that have not been delivered. */
void virtual_display_discard_input(DisplayDevice *display);

/* The event is delivered once the clock has reached its time. */
void virtual_display_push_input(DisplayDevice *display, const InputEvent *input);
