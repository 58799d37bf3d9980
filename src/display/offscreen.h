/* A display that draws with the window's own shaders, but into memory. It needs EGL, and no display
 * server. */
#pragma once

#include "display/display.h"
#include "display/view_layout.h"

/* It has set_profiles, load_image and destroy only. Its depth is 8, 10 or 16. Only one may be open
 * at a time. */
DisplayDevice *offscreen_open(const FramebufferConfig *config, GError **error);

/* The same without a gamma table: its codes are proportional to light. */
DisplayDevice *offscreen_open_linear(const FramebufferConfig *config, GError **error);

/* `refresh` and `patch` are as for renderer_draw. */
void offscreen_render(DisplayDevice *display, const Scene *scene, int64_t refresh, PixelRect patch);

/* A new image of the framebuffer's codes in `region`, scaled to the image's range: gray if every
 * pixel is, and otherwise RGB. */
Image *offscreen_read(DisplayDevice *display, PixelRect region);

/* Renders, and reads the whole framebuffer. */
Image *offscreen_draw(DisplayDevice *display, const Scene *scene, int64_t refresh, PixelRect patch);
