/* Limits and round ticks for a linear axis. */
#pragma once

typedef struct {
    double low, high; /* at or beyond the data */
    double step;      /* 1, 2 or 5 times a power of ten; ticks are its multiples */
    int decimals;     /* that a tick's label needs */
} Axis;

/* For data from `min` to `max`, which are NAN if there are none. */
Axis axis_fit_with_margin(double min, double max);
Axis axis_fit_exact(double min, double max);

/* The smallest of 1, 2 or 5 times a power of ten that is at least `value`. */
double axis_round_up(double value);
