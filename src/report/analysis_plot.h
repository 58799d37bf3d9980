/* The figure of one of an analysis's quantities against its fields. */
#pragma once

#include "analysis/analysis.h"
#include "report/context.h"

enum { ANALYSIS_SERIES_PER_FIGURE = 6 };

/* For one observer or (NULL) the group. With many series it adds several figures. */
void analysis_plot_quantity(const Report *report, const Analysis *analysis, int quantity,
                            const char *observer);

/* Adds a figure of an analysis, with a file name that ends in `name` and the observer. */
void analysis_add_figure(const Report *report, const Analysis *analysis, const Figure *figure,
                         const char *name, const char *observer, const char *caption);

/* A series without points, in the style of that index within a figure. */
Series analysis_create_series(const char *label, int index);

/* "protocol-measure-field-field", for the names of files. It belongs to the analysis. */
const char *analysis_get_file_stem(const Analysis *analysis);
