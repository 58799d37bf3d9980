/* The input thread. It sleeps until a device or the display server reports a key, so that a press
 * is timed alike whatever the display thread is doing. Nothing typed into another window or on
 * another virtual terminal is delivered. */
#pragma once

#include "input/device_set.h"
#include "input/source.h"
#include "scene/output_format.h"

typedef struct InputThread InputThread;

/* Takes ownership of `source`, even on failure. `source` is NULL unless `access` is
 * INPUT_ACCESS_SHARED. `button_box_paths` is NULL-terminated, and must outlive the thread. */
InputThread *input_thread_start(InputSource *source, InputAccess access,
                                const char *const *button_box_paths, GError **error);
void input_thread_stop(InputThread *thread);

/* Before the first event is taken. The pointer moves over the whole screen, and its events have the
 * corresponding position in one eye's view. */
void input_thread_set_screen(InputThread *thread, ViewSize screen, ViewSize view);

/* Moves the pointer to the center soon, unless the server is a Wayland compositor. Never blocks. */
void input_thread_center_pointer(InputThread *thread);

/* The time of the last press of the key that only the kernel has reported, or 0. */
int64_t input_thread_get_undelivered_press(const InputThread *thread, int key);

/* Never blocks. False if there is no event. */
bool input_thread_pop_event(InputThread *thread, InputEvent *event);

/* The number of keyboards and button boxes that had kernel timestamps at the start. */
int input_thread_get_device_count(const InputThread *thread);

/* The keys that the server and the devices present at the start can deliver. */
const KeySet *input_thread_get_supported_keys(const InputThread *thread);

/* A fault that has been reported and still holds, or FAULT_NONE. */
Fault input_thread_get_active_fault(const InputThread *thread);
