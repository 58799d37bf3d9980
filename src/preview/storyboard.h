/* A preview as one PNG file: the instructions, a row of frames for each example trial, and the
 * feedback. */
#pragma once

#include "preview/preview.h"
#include "preview/storyboard_layout.h"

typedef struct {
    int max_panel_width_px; /* of one eye's view */
    bool is_brief;          /* without the instructions and the feedback */
} StoryboardOptions;

/* Returns a new array of PanelPlacement. */
GArray *storyboard_write(const Preview *preview, const StoryboardOptions *options, const char *path,
                         GError **error);
