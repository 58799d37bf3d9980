/* How often each of an observer's models predicts the response. */
#pragma once

#include "report/context.h"

typedef struct {
    const char *const *names;   /* NULL-terminated */
    const Estimate *accuracies; /* one for each name */
    double baseline;
    Interval ceiling; /* the best possible prediction; NAN if unknown */
    const char *y_label;
    const char *stem, *observer, *text; /* as for report_add_figure */
} AccuracyFigure;

void report_add_accuracy_figure(const Report *report, const AccuracyFigure *content);
