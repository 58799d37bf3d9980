/* How consistently an observer answers the same stimulus in two sessions. */
#pragma once

#include "analysis/trial_list.h"

enum { DOUBLE_PASS_MIN_PAIRS = 30 };

typedef struct {
    Proportion agreement;    /* pairs with the same response */
    double chance_agreement; /* that the observer's response frequencies alone give */

    /* Bounds on the accuracy with which any model can predict the responses (Neri and Levi 2006).
     * The upper one is NAN if agreement is below 1 / the number of alternatives. */
    Interval prediction_ceiling;
} DoublePass;

/* Those bounds, from the probability that two responses to a stimulus agree. */
Interval double_pass_compute_ceiling(double agreement, int alternative_count);

/* Pairs each stimulus's first presentation with its first in a later session, if the two trials
 * were the same in all else. `answered` are of one observer and one version of a protocol. */
DoublePass double_pass_analyze(const TrialList *answered);
