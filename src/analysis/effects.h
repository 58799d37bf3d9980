/* Slopes over numeric fields, and differences between two values. Private to this directory. */
#pragma once

#include "analysis/measures/measure.h"

/* Sets analysis->effects from the observers' rows. Without `get_value` there are no slopes. */
void effects_build(Analysis *analysis, TrialValueFunc get_value);
