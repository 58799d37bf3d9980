/* Draws scenes offscreen with the renderer of `run`, and converts part of the view to sRGB. */
#pragma once

#include "preview/label.h"
#include "preview/preview.h"

typedef struct FrameCapture FrameCapture;

/* Only one may be open at a time. */
FrameCapture *frame_capture_new(const Preview *preview, GError **error);

/* The same for crops within `region` of the view, which is faster. */
FrameCapture *frame_capture_new_cropped(const Preview *preview, PixelRect region, GError **error);

void frame_capture_free(FrameCapture *capture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FrameCapture, frame_capture_free)

/* For loading textures. */
DisplayDevice *frame_capture_get_display(const FrameCapture *capture);

/* A new RGB24 surface with the crop of each view, the left eye's first. A crop that is wider than
 * `max_width_px` is reduced in linear light. The scene's dither is omitted. */
cairo_surface_t *frame_capture_draw(const FrameCapture *capture, const Scene *scene, PixelRect crop,
                                    int max_width_px);
