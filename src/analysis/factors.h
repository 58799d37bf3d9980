/* Divides an analysis's trials by the fields of `by`. Private to this directory. */
#pragma once

#include "analysis/analysis.h"

/* A numeric field with more values is binned. */
enum { FACTOR_MAX_NUMERIC_VALUES = 16 };

/* Sets analysis->factors, from the values that analysis->trials have. */
bool factors_build(Analysis *analysis, GError **error);

/* A factor for which the trial has none of those values gets CONDITION_ANY_VALUE. */
Condition factors_get_condition(const Analysis *analysis, const TrialRow *trial);

/* Adds a row to analysis->table for each observer and condition that has trials. Those with an
 * empty field are in no row. */
bool factors_add_rows(Analysis *analysis, GError **error);
