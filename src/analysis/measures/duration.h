/* `duration`. The analysis has a copy of each trial for each key, whose name is its `response`;
 * or, if it pools the keys, one copy whose `response` is NULL. */
#pragma once

#include "analysis/analysis.h"

/* The complete holds of those trials and keys, in seconds: a new array of doubles. */
GArray *duration_list_holds(const Analysis *analysis, const TrialList *trials);
