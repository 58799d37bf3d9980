/* The statistics that Hunter and Hibbard (2015) report, computed for an analysis. */
#pragma once

#include "ica/report/analysis.h"
#include "plot/html.h"

typedef enum {
    VALUE_PERCENT_1, /* a fraction, shown as a percentage with one decimal */
    VALUE_PERCENT_2,
    VALUE_DECIMALS_2,
    VALUE_DECIMALS_3,
    VALUE_DECIMALS_4,
    VALUE_DECIMALS_5,
    VALUE_P,
} ValueFormat;

typedef struct {
    char *key; /* in --json */
    char *label;
    const char *paper_value; /* "" if the paper has none */
    ValueFormat format;
    Estimate estimate; /* NAN where there is no value, or no interval */
} ComparisonRow;

/* A new array of ComparisonRow. `control` may be empty. */
GArray *paper_comparison_compute(const IcaAnalysis *analysis, const IcaAnalysis *control);

void paper_comparison_add_table(HtmlDocument *document, const GArray *rows);
