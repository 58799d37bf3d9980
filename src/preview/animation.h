/* A preview as a looping, lossless WebP file, in which nobody responds. */
#pragma once

#include "preview/preview.h"

/* `max_width_px` is that of one eye's view. Long phases are shortened as in trial_player.h. */
bool animation_write(const Preview *preview, int max_width_px, const char *path, int *duration_ms,
                     GError **error);
