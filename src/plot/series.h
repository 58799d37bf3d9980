/* The data that a figure shows. */
#pragma once

#include "plot/style.h"

typedef struct {
    const char *label; /* NULL keeps it out of the legend */
    bool is_unlisted;  /* so does this, while the CSV still has the label */
    SeriesStyle style;
    PlotColor color;
    int count;
    const double *x, *y;      /* points with a NAN are left out */
    const double *error;      /* half the length of each point's bar, or NULL */
    const double *low, *high; /* or the ends of each point's interval */
    bool is_connected;        /* a line joins its marks */
    double x_offset_pt;       /* to the right, so that series do not hide each other */
} Series;

/* Values on a grid. */
typedef struct {
    const char *label;
    const double *values; /* [rows][columns], from the lowest y and x */
    int columns, rows;
    double left, right, bottom, top;
    bool is_image; /* signed, in gray, with square cells; otherwise no value is negative */
} Heatmap;
