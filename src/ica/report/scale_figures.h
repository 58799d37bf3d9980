/* The sweep over scales: the counterparts of figures 13 to 16 of Hunter and Hibbard (2015). */
#pragma once

#include "ica/report/analysis.h"
#include "plot/html.h"

/* scales[i] is that of scale i + 1, and may be empty. */
void scale_figures_add(HtmlDocument *document, const IcaAnalysis scales[ICA_SCALE_COUNT]);

/* The fraction of components that are monocular by the criterion for the sweep. The analysis must
 * not be empty. */
Estimate scale_figures_estimate_monocular_fraction(const IcaAnalysis *analysis);
