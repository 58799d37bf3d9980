/* `dprime`. */
#pragma once

#include "analysis/analysis.h"

/* With ratings, a row's `detail` is a GArray of these: one for each criterion between two ratings,
 * from the strictest. All rows of an analysis have the same criteria. */
typedef struct {
    Estimate false_alarm_rate, hit_rate;
} RocPoint;

/* The target of signal trials, if the targets are those of a yes-no or go/no-go task; or NULL. */
const char *dprime_find_signal(const TrialList *trials);
