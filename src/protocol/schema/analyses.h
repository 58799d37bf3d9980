/* The settings of `analyses`. */
#pragma once

#include "formats/schema.h"

/* An analysis's variant is its measure. */
extern const ValueSchema ANALYSIS_SCHEMA, FILTER_SCHEMA;
extern const char *const STATISTIC_NAMES[];
