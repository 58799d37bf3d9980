/* Text as unhinted outlines, which scale and move by any fraction of a pixel. */
#pragma once

#include "image/font.h"
#include "image/image.h"

/* Lengths are in ems. x and y run right and down from the center of the lines' layout box, which
 * does not depend on accents or descenders. */
typedef struct {
    double left, top, right, bottom;
} TextExtents;

/* Fails, naming the character, if no installed font has an outline for one. */
bool text_check_glyphs(const char *text, GError **error);

typedef struct TextOutline TextOutline;

/* Lays out plain UTF-8 as centered lines, which break between words at `max_width_em`, or only at
 * newlines if that is INFINITY. Nothing is hyphenated. `font` may be NULL, for the default. Fails
 * as text_check_glyphs does. */
TextOutline *text_outline_new(const char *text, const Font *font, double max_width_em,
                              GError **error);
void text_outline_free(TextOutline *outline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TextOutline, text_outline_free)

/* The bounds of the ink; all zero if there is none. */
TextExtents text_outline_get_ink(const TextOutline *outline);
TextExtents text_outline_get_layout_box(const TextOutline *outline);

/* Where to draw an outline in an image of `width` x `height`, in pixels from its top left. */
typedef struct {
    int width, height;
    double center_x, center_y;
    double em_width_px, em_height_px;
    double rotation; /* radians clockwise, about the center */
} TextPlacement;

/* A new image of the fraction of each pixel that the ink covers. */
Image *text_outline_rasterize(const TextOutline *outline, const TextPlacement *placement);
