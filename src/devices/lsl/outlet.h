/* Sends a stream of Lab Streaming Layer of type "Markers": one channel of strings, each a code in
 * decimal. The functions are thread-safe. */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct LslOutlet LslOutlet;

/* Call it at normal priority. */
LslOutlet *lsl_outlet_open(const char *name, GError **error);
void lsl_outlet_close(LslOutlet *outlet);

/* Markers that are pushed while there is none are not kept. */
bool lsl_outlet_has_consumer(const LslOutlet *outlet);

/* May allocate and take a lock, but does not wait for the network. */
bool lsl_outlet_push(LslOutlet *outlet, int code, int64_t time_ns);
