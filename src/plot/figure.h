/* Plots for papers, drawn with Cairo: one column wide, vector, and legible in gray. */
#pragma once

#include "plot/series.h"

#include <glib.h>

typedef struct Figure Figure;

/* The axes fit the data. Labels are plain text. */
Figure *figure_new(const char *x_label, const char *y_label);
void figure_free(Figure *figure);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Figure, figure_free)

/* Copies the series. Later ones are drawn on top. */
void figure_add_series(Figure *figure, const Series *series);

bool figure_is_empty(const Figure *figure);

/* Shades the full width from `low` to `high`, as for a tolerance. */
void figure_set_band(Figure *figure, double low, double high);

/* A gray line across the full width, as for chance. */
void figure_set_reference_line(Figure *figure, double y);

/* Makes the axes reach this point too. Either may be NAN. */
void figure_include_point(Figure *figure, double x, double y);

/* Makes the x axis reach beyond `min` and `max` by that fraction of their distance. */
void figure_pad_x(Figure *figure, double min, double max, double fraction);

/* x is then an index into these names, which end with NULL. */
void figure_set_x_categories(Figure *figure, const char *const *names);

/* Ticks at just these values, as for the conditions of an experiment. */
void figure_set_x_ticks(Figure *figure, const double *values, int count);

/* Says in the legend and the CSV what error bars and bands are, as in "95% CI". */
void figure_set_interval_name(Figure *figure, const char *name);

/* Makes the axes equally long, and draws their diagonal, as for an ROC. */
void figure_set_square(Figure *figure);

/* The axis is then spaced by its logarithm, so its values must be positive. */
void figure_set_log_x(Figure *figure);
void figure_set_log_y(Figure *figure);

/* Copies the heatmap, which fills the axes. */
void figure_set_heatmap(Figure *figure, const Heatmap *heatmap);

/* The CSV has a row for each point. */
GBytes *figure_render(const Figure *figure, FigureFormat format);
