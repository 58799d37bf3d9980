/* A second keyboard and pointer on SDL's Wayland connection: SDL discards their timestamps. */
#pragma once

#include "base/error.h"
#include "input/source.h"

struct wl_display;

/* `scale` is the number of framebuffer pixels in a unit of the surface. */
InputSource *input_source_new_wayland(struct wl_display *display, float scale, GError **error);
