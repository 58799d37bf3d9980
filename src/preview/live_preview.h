/* Plays a preview's trials in a window, in a loop, and reloads them when a file is saved. */
#pragma once

#include "preview/preview.h"

/* Blocks until the window is closed. While the protocol has an error, the window shows that over
 * the last version without one. */
bool live_preview_run(const PreviewOptions *options, GError **error);
