/* The block of numbers in a file of readings. Private to this directory. */
#pragma once

#include "base/error.h"

typedef struct {
    int number;     /* from 1, as in the file */
    char *name;     /* the header's, followed by any unit that the cells carry; may be "" */
    double *values; /* [row_count]; NAN where missing */
} NumericColumn;

typedef struct {
    int row_count;
    int *lines;       /* [row_count] */
    GPtrArray *texts; /* char *: each row's cells outside the numeric columns, joined by tabs */
    int column_count;
    NumericColumn *columns; /* only those that hold numbers */
    char *free_text;        /* titles, comments and footers, a line each */
    /* It is comma-separated and has only integers, so 1,39 may have been split in two. */
    bool may_split_decimals;
} NumericTable;

/* Refuses any cell in the block that is neither a number nor a mark for a missing one.
 * `ignore_lines` is as in ReadingOptions. */
NumericTable *numeric_table_parse(const char *name, const char *text, const char *ignore_lines,
                                  GError **error);
void numeric_table_free(NumericTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NumericTable, numeric_table_free)

/* `pattern` is a regular expression for the name, in any letter case. */
bool numeric_column_matches(const NumericColumn *column, const char *pattern);

/* The first column that matches, or NULL. */
const NumericColumn *numeric_table_find_column(const NumericTable *table, const char *pattern);
