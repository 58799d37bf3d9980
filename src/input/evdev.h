/* One input device of the kernel. */
#pragma once

#include "input/key_queue.h"
#include "input/key_set.h"

/* A non-blocking descriptor whose events have CLOCK_MONOTONIC times, or -1 with errno set. */
int evdev_open(const char *path);

/* The keys and buttons that the device has. False if it does not say. */
bool evdev_get_supported_keys(int fd, KeySet *keys);

/* Whether a keyboard key is down. Mouse and joystick buttons do not count. */
bool evdev_has_held_key(int fd);

/* While a device is grabbed, no other reader gets its events, the console included. Closing the
 * descriptor ends the grab. False if another process holds one. */
bool evdev_set_grab(int fd, bool is_grabbed);

/* Records all pending keys in `queue`, with `state`. False if the device has been removed. */
bool evdev_read_events(int fd, KeyQueue *queue, KernelKeyState state);

/* From now on evdev_read_events() also moves the queue's pointer. */
void evdev_enable_motion(int fd);
