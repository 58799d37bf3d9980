/* Bayesian fits of psychometric functions, on a grid. docs/thresholds.md has the model and priors.
 *
 *   p(level) = guess + (1 - guess - lapse) F,   F = 1 - 2^-exp(4.067 (x - threshold) / width)
 *
 * where x is the level's logarithm, which makes F a Weibull function, or else the level. A falling
 * function has 1 - F for F. The other shapes have a cumulative normal for F. */
#pragma once

#include "math/psychometric_likelihood.h"

typedef enum {
    PSYCHOMETRIC_WEIBULL,
    PSYCHOMETRIC_NORMAL,
    PSYCHOMETRIC_SYMMETRIC, /* normal, and the guess rate is the lapse rate, as for a PSE */
} PsychometricShape;

/* The width of a cumulative normal, in its standard deviations. */
static constexpr double PSYCHOMETRIC_NORMAL_WIDTH = 3.2897072539;

/* Posterior medians, and central 95% intervals. */
typedef struct {
    PsychometricShape shape;
    bool logarithmic, falling;
    double threshold; /* the level halfway between the guess rate and the ceiling */
    double width;     /* in x, from 5% to 95% of that rise */
    double guess, lapse;
    Interval threshold_interval, width_interval;
    double overdispersion; /* eta's posterior mean */

    /* The natural logarithm of the Bayes factor for this function against one accuracy at all
     * levels. */
    double log_evidence_ratio;
} PsychometricFit;

typedef struct {
    PsychometricShape shape;
    double guess;          /* the guess rate; NAN to estimate it. 0 for PSYCHOMETRIC_SYMMETRIC */
    double expected_slope; /* 4.067 over the expected width; NAN for a flat prior */
    double overdispersion_probability; /* that eta is not 0 */
} PsychometricPrior;

/* The likelihood needs two finite positions. */
PsychometricFit psychometric_fit(const LevelLikelihood *likelihood, PsychometricPrior prior);

/* Between a level and its position x on the function's axis. */
static inline double psychometric_get_position(const PsychometricFit *fit, double level)
{
    return fit->logarithmic ? log(level) : level;
}

static inline double psychometric_get_level(const PsychometricFit *fit, double position)
{
    return fit->logarithmic ? exp(position) : position;
}

/* F, from 0 to 1. */
double psychometric_evaluate_sigmoid(const PsychometricFit *fit, double position);

/* The probability correct. */
double psychometric_evaluate(const PsychometricFit *fit, double position);
