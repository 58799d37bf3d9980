/* Arranges labeled panels in rows, and writes them as one PNG file. */
#pragma once

#include "base/error.h"
#include "preview/label.h"
#include "scene/rect.h"

typedef struct StoryboardLayout StoryboardLayout;

/* `title` and `subtitle` are at the top of the image. All texts here are copied. */
StoryboardLayout *storyboard_layout_new(const char *title, const char *subtitle);
void storyboard_layout_free(StoryboardLayout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StoryboardLayout, storyboard_layout_free)

/* Starts a row, which wraps if it is long. `details` follows the heading; either may be empty. */
void storyboard_layout_add_row(StoryboardLayout *layout, const char *heading, const char *details);

/* Appends to the last row, and takes ownership of `surface`. */
void storyboard_layout_add_panel(StoryboardLayout *layout, cairo_surface_t *surface,
                                 const char *title, const char *caption);

/* The strings are interned. */
typedef struct {
    const char *heading; /* the details of its row */
    const char *title, *caption;
    PixelRect box; /* in the file */
} PanelPlacement;

/* Returns a new array of PanelPlacement. */
GArray *storyboard_layout_write(StoryboardLayout *layout, const char *path, GError **error);
