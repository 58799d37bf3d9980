/* Decides which columns hold drive levels and which luminances: by the options, else by the header,
 * else by the values. Where that is ambiguous, it fails. Messages lack the file's name. Private to
 * this directory. */
#pragma once

#include "calibration/numeric_table.h"
#include "calibration/reading_options.h"

/* Fails if no column at all can hold luminances. */
bool column_roles_check_luminance(const NumericTable *table, const ReadingOptions *options,
                                  GError **error);

const NumericColumn *column_roles_find_level(const NumericTable *table,
                                             const ReadingOptions *options, GError **error);

/* A new array of `const NumericColumn *`, in the file's order: repeats of one measurement or, with
 * sum_guns, three guns. `level_column` may be NULL. `levels` has each row's, from 0 to 1. */
GPtrArray *column_roles_find_luminances(const NumericTable *table,
                                        const NumericColumn *level_column, const double *levels,
                                        const ReadingOptions *options, GError **error);

/* Appends the columns that are named gray or white, to those of the guns. */
void column_roles_add_gray(const NumericTable *table, const NumericColumn *level_column,
                           GPtrArray *columns);

/* "column 2 (Y)", "columns 2, 3". The caller frees it. */
char *column_roles_format_list(const GPtrArray *columns);
