/* Times each byte that arrives on a serial port, on a thread of its own. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* Bytes that have not been popped; later ones are dropped. */
enum { BYTE_TIMER_CAPACITY = 65536 };

typedef struct {
    uint8_t value;
    int64_t time_ns;
} TimedByte;

typedef struct ByteTimer ByteTimer;

ByteTimer *byte_timer_open(const char *port, int baud, GError **error);
void byte_timer_close(ByteTimer *timer);

/* The oldest byte, if there is one. Never blocks. */
bool byte_timer_pop(ByteTimer *timer, TimedByte *byte);

/* False once the device has been unplugged. */
bool byte_timer_is_connected(const ByteTimer *timer);
