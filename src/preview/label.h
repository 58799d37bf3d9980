/* Plain text on a cairo surface, for the labels of a preview. */
#pragma once

#include <cairo.h>
#include <glib.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cairo_t, cairo_destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(cairo_surface_t, cairo_surface_destroy)

typedef struct {
    int size_px;
    int max_width_px;   /* lines wrap here */
    int max_line_count; /* of each paragraph, which then ends with an ellipsis */
    bool is_bold;
} LabelStyle;

/* Draws in the current source from the top left corner (x, y); if `cairo` is NULL, only measures.
 * Returns the height in pixels, which is 0 for an empty text. */
int label_draw(cairo_t *cairo, const char *text, LabelStyle style, int x, int y);
