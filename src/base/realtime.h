/* Real-time scheduling and memory locking, where the resource limits allow them. */
#pragma once

/* The shell command that raises both limits. */
#define REALTIME_LIMITS_COMMAND                                                                    \
    "printf '%s\\n' \"$USER - rtprio 50\" \"$USER - memlock unlimited\" | sudo tee "               \
    "/etc/security/limits.d/tachisto.conf"

/* SCHED_FIFO levels. Input is above drawing, so that a press is timed at once. */
typedef enum {
    PRIORITY_NORMAL = 0,
    PRIORITY_NETWORK = 10,
    PRIORITY_DISPLAY = 20,
    PRIORITY_GAZE = 30,
    PRIORITY_AUDIO = 42,
    PRIORITY_MARKERS = 44,
    PRIORITY_INPUT = 45
} Priority;

/* For the calling thread, and those that it starts from now on. False if not allowed. */
bool realtime_set_priority(Priority priority);

/* Prevents resident pages from being paged out, or freed to the system. False if not allowed. */
bool realtime_lock_memory(void);
