/* Accuracy by the arc's curvature C, with the fit a + b C² of Fruend (2020). */
#pragma once

#include "analysis/trial_list.h"

enum { CURVATURE_MAX_LEVELS = 64 };

typedef struct {
    int level_count;
    double curvatures[CURVATURE_MAX_LEVELS]; /* ascending, in 1 / pixel */
    Proportion correct[CURVATURE_MAX_LEVELS];
    double a, b;
    double correlation, p_value; /* of accuracy with C², over the levels; Wald's test */

    /* That accuracy is equal at all curvatures, against any pattern of differences: an analysis of
     * variance of the images' accuracies, each taken relative to its observer's. */
    double p_any_difference;
} CurvatureFit;

/* Whether every trial has one of the arc's locations as its target. */
bool curvature_is_arc_task(const TrialList *trials);

/* Of the answered trials that have a curvature, of any number of observers. False if a curvature
 * has too few trials, if there are too few or too many curvatures, or if accuracy does not vary. */
bool curvature_fit_trials(CurvatureFit *fit, const TrialList *answered);
