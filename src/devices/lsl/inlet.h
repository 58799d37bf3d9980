/* Receives a numeric stream of Lab Streaming Layer. For one thread at a time; liblsl's own threads
 * inherit the priority of the one that opens it. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* Exactly one stream must match. */
typedef struct {
    const char *name; /* or NULL for any stream of `type` */
    const char *type;
    const char *host; /* or NULL for any */
} LslQuery;

typedef struct {
    const double *values;    /* [channel count], until the next sample */
    int64_t source_time_ns;  /* on the sender's clock */
    int64_t clock_offset_ns; /* liblsl's latest estimate of what to add for our clock */
} LslSample;

typedef enum { LSL_PULL_SAMPLE, LSL_PULL_TIMED_OUT, LSL_PULL_LOST } LslPullStatus;

typedef struct LslInlet LslInlet;

/* Blocks for about 2 s: it searches the network, and measures the clock offset. Fails with
 * ERROR_NOT_FOUND if no stream matches. */
LslInlet *lsl_inlet_open(const LslQuery *query, GError **error);
void lsl_inlet_close(LslInlet *inlet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LslInlet, lsl_inlet_close)

int lsl_inlet_get_channel_count(const LslInlet *inlet);

/* After LSL_PULL_LOST, the inlet must be closed. */
LslPullStatus lsl_inlet_pull(LslInlet *inlet, int64_t timeout_ns, LslSample *sample);
