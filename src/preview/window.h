/* An ordinary, resizable window that shows part of a scene above a line of text. It measures no
 * timing, and leaves the display's settings and the keyboard alone. */
#pragma once

#include "display/display.h"
#include "display/view_layout.h"

typedef struct PreviewWindow PreviewWindow;

PreviewWindow *preview_window_open(const char *title, GError **error);
void preview_window_close(PreviewWindow *window);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PreviewWindow, preview_window_close)

/* Prepares to draw scenes in an 8-bit framebuffer, which has one view or two side by side. After a
 * failure, only the text is shown. */
bool preview_window_configure(PreviewWindow *window, const FramebufferConfig *framebuffer,
                              GError **error);

/* It has only load_image, which needs a configured window. */
DisplayDevice *preview_window_get_display(PreviewWindow *window);

/* An error's text is white on red. */
void preview_window_set_text(PreviewWindow *window, const char *text, bool is_error);

/* Shows the center of each view: pixel for pixel, or reduced until `crop` fits. `scene` may be
 * NULL. */
void preview_window_present(PreviewWindow *window, const Scene *scene, PixelRect crop);

/* Never blocks. Positions are in the view's pixels, and events have no time. Closing the window,
 * SIGINT and SIGTERM give FAULT_STOPPED. */
bool preview_window_read_input(PreviewWindow *window, InputEvent *event);
