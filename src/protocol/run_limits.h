/* Orders trials so that no value of a column comes too often in a row. */
#pragma once

#include "base/random.h"

/* The end of what came before: so many trials with that value. The length may be 0. */
typedef struct {
    int value, length;
} Run;

typedef struct {
    const int *values; /* by trial; equal numbers, from 0, stand for equal values */
    int value_count;
    int max_length;
    Run preceding[2]; /* neither may be continued past the limit */
} RunLimit;

/* Permutes `trials`, which are indices into each limit's values, unless they keep the limits
 * already. Returns false if it finds no order that does; it then leaves one with few violations. */
bool run_limits_arrange(const RunLimit *limits, int limit_count, int *trials, int trial_count,
                        Random *random);
