/* What only some measures have: psychometric functions, ROCs, distributions and images. */
#pragma once

#include "analysis/analysis.h"
#include "report/context.h"

/* Adds those figures for one observer or (NULL) the group. */
void analysis_add_details(const Report *report, const Analysis *analysis, const char *observer);

/* Of functions that fit poorly. */
void analysis_add_detail_alerts(const Report *report, const Analysis *analysis);

/* For a row that has a `detail`. */
void analysis_add_detail_to_json(json_t *object, const Analysis *analysis, const ResultRow *row);

/* Some rows of one observer or of the group, which share a figure. */
typedef struct {
    const Report *report;
    const Analysis *analysis;
    const char *observer;
    const ResultRow *const *rows;
    int count;
} DetailRows;

void detail_plot_psychometric(const DetailRows *rows);
void detail_plot_roc(const DetailRows *rows);
void detail_plot_distribution(const DetailRows *rows);
void detail_plot_classification_images(const DetailRows *rows);
