/* Psychometric functions, and the levels that the procedures chose. */
#pragma once

#include "analysis/threshold_fit.h"
#include "report/context.h"

/* `trials` are those of one version of a protocol that the report includes. */
void report_add_thresholds(const Report *report, const TrialList *trials);

/* Adds the curve, over the group's levels and the threshold's interval. `series` has no points. */
void report_plot_psychometric_function(Figure *figure, Series series, const LevelGroup *group,
                                       const PsychometricFit *function);
