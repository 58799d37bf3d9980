/* Eight trigger lines: a parallel port's data pins, or a box that sets its lines to each byte that
 * it gets from a serial port. */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct TriggerPort TriggerPort;

/* `path` is a /dev/parportN or a serial device, and must outlive the port. */
TriggerPort *trigger_port_open(const char *path, int baud, GError **error);
void trigger_port_close(TriggerPort *port);

/* Never blocks. */
bool trigger_port_write(TriggerPort *port, uint8_t code);

/* Opens the device again if it was unplugged. False if it is still missing. */
bool trigger_port_recover(TriggerPort *port);
