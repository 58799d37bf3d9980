/* Where each eye's view lies in the framebuffer. */
#pragma once

#include "scene/output_format.h"
#include "scene/rect.h"

typedef struct {
    int width_px, height_px;
    int bits; /* of each channel */
    OutputFormat format;
} FramebufferConfig;

typedef struct {
    PixelRect area; /* of the framebuffer, which the background fills */
    PixelRect box;  /* of the view itself, within that */
    bool is_mirrored;
    int row_parity; /* of the rows that it has, from the top; -1 for all */
    bool has_gun[3];
} ViewLayout;

/* The whole framebuffer, as one view. */
ViewLayout view_layout_create_full(const FramebufferConfig *config);

ViewLayout view_layout_create(const FramebufferConfig *config, int view);

/* The framebuffer's pixels that show a rectangle of the view. */
PixelRect view_layout_map_rect(const ViewLayout *layout, PixelRect rect);
