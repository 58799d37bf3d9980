/* What the user says about a file of readings, where the file itself is ambiguous. */
#pragma once

/* Each member is NULL or zero if not given. Columns are given by name, or by number from 1. */
typedef struct {
    const char *level_column;
    const char *luminance_columns; /* separated by commas */
    bool sum_guns;                 /* add three columns, counting their black once */
    const char *levels;            /* "first:step:last", for a file without a level column */
    double level_max;              /* the level that means full drive */
    const char *units;             /* "cd" or "fl"; also asserts that the values are luminances */
    const char *ignore_lines;      /* "2-97,130" */
    const char *primaries;         /* a file with the colors of the guns */
} ReadingOptions;
