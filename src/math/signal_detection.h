/* Signal detection theory (Macmillan and Creelman 2005). */
#pragma once

#include "math/estimate.h"

typedef struct {
    Estimate dprime;    /* z(H) - z(F) */
    Estimate criterion; /* -(z(H) + z(F)) / 2; positive for a bias against "signal" */
} Sensitivity;

/* A rate of 0 or 1 counts as half a trial from it. Intervals are by the delta method (Gourevitch
 * and Galanter 1967). */
Sensitivity signal_detection_estimate(Proportion hits, Proportion false_alarms);

/* The trials with one rating. Arrays of these ascend toward "certainly the signal". */
typedef struct {
    int signal_count, noise_count;
} RatingCount;

/* The trapezoidal area under the ROC, with the interval of DeLong et al. (1988). */
Estimate signal_detection_estimate_area(const RatingCount *ratings, int rating_count);
