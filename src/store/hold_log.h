/* Reads back the intervals for which keys were held. */
#pragma once

#include "store/study.h"

typedef struct {
    int session, trial;
    const char *choice; /* interned */
    double duration_ms;
    bool is_truncated; /* by the start or the end of the response's window */
} StoredHold;

/* Those of one response, by session, trial and time: a new array of StoredHold. */
GArray *hold_log_load(Study *study, const char *observer, const char *protocol,
                      const char *response);
