/* Selects the trials of one entry of `analyses`, and applies its measure. */
#pragma once

#include "analysis/analysis.h"

/* Fails, with the reason, if the trials cannot be analyzed so. The arguments' contents must outlive
 * the result. */
Analysis *analysis_run(const AnalysisSpec *spec, const AnalysisInput *input, GError **error);
