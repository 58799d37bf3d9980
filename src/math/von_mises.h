/* Errors on a circle, as a mixture of a von Mises distribution and uniform guesses (Zhang and Luck
 * 2008). Angles are in radians. */
#pragma once

#include "math/estimate.h"

typedef struct {
    Estimate guess_rate;
    Estimate sd; /* the circular SD of the von Mises part */
    double concentration;
} VonMisesMixture;

/* Posterior medians and central intervals, for a distribution centered on 0. The priors are flat on
 * the guess rate, and on the logarithm of the concentration from 1 to 100,000. */
VonMisesMixture von_mises_fit_mixture(const double *errors, int count);

/* Per radian. */
double von_mises_evaluate_mixture(const VonMisesMixture *mixture, double error);
