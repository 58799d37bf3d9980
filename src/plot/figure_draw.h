/* Draws a figure. Private to src/plot. */
#pragma once

#include "plot/series.h"

#include <glib.h>

struct Figure {
    char *x_label, *y_label;
    GArray *series; /* each owns its label and arrays, and has `low` and `high` or neither */
    double band_low, band_high, reference_y; /* NAN if there is none */
    double min_x, max_x, min_y, max_y;       /* NAN until a point is included */
    char **categories;                       /* of the x axis, or NULL */
    GArray *x_ticks;                         /* doubles, or NULL for round ones */
    char *interval_name;                     /* or NULL */
    bool log_x, log_y;
    bool is_square;
    Heatmap heatmap; /* owns its label and values, which are NULL if there is none */
};

/* In any format but FIGURE_CSV. */
GBytes *figure_draw(const struct Figure *figure, FigureFormat format);
