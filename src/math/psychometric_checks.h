/* Tests of whether a psychometric function describes its data. Each returns a p value. */
#pragma once

#include "math/psychometric.h"

/* Goodness of fit: the binomial deviance over the levels (Wichmann and Hill 2001). */
double psychometric_test_fit(const PsychometricFit *fit, const LevelLikelihood *likelihood);

/* Not a p value: how much lower the function's deviance is than that of the best constant. */
double psychometric_compute_deviance_gain(const PsychometricFit *fit,
                                          const LevelLikelihood *likelihood);

/* That accuracy either never falls or never rises with the level: the deviance from the better
 * isotonic regression. It is conservative, and ignores reversals of a few percentage points. */
double psychometric_test_monotonicity(const LevelLikelihood *likelihood);

typedef struct {
    double p_value;
    double excess_variance; /* that the segments' scatter adds to the threshold's position */
} StabilityTest;

/* That the threshold is the same throughout: Cochran's Q over the sessions, or over parts of them
 * if there are fewer than four. The trials are in the order shown. */
StabilityTest psychometric_test_stability(const PsychometricFit *fit,
                                          const PsychometricTrial *trials, int count);
