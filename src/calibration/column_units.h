/* Converts columns to drive levels from 0 to 1, and to cd/m². Messages lack the file's name.
 * Private to this directory. */
#pragma once

#include "calibration/numeric_table.h"
#include "calibration/reading_options.h"

/* The level that means full drive; 0 on failure. `levels` has each row's highest; `column` is NULL
 * for levels from --levels. */
double column_units_find_full_scale(const NumericTable *table, const double *levels,
                                    const NumericColumn *column, const ReadingOptions *options,
                                    GError **error);

/* Each row's level from 0 to 1, in a new array. Sets *column to theirs, or NULL with --levels. */
double *column_units_read_levels(const NumericTable *table, const ReadingOptions *options,
                                 const NumericColumn **column, GError **error);

/* The factor that converts the column to cd/m²; 0 on failure. `stated_unit` may be NULL. */
double column_units_find_factor(const NumericTable *table, const NumericColumn *column,
                                const char *stated_unit, GError **error);
