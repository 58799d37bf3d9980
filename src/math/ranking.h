/* Ranks candidates by their mean scores on the same independent units, such as stimuli or
 * observers. A score is a gain over a baseline, so 0 is no better than that. */
#pragma once

#include "math/estimate.h"

enum { RANKING_MAX_CANDIDATES = 16 };

typedef struct {
    Estimate gain;       /* the mean score */
    Estimate difference; /* the mean of its score minus the best candidate's */
    double p_value;      /* of that difference, by a paired t test; NAN for the best */
} CandidateRank;

typedef struct {
    CandidateRank candidates[RANKING_MAX_CANDIDATES];
    int best_index;
    double p_baseline; /* that the best candidate's gain is 0 */
    bool is_above_baseline;

    /* At p < 0.05, the best is above the baseline and above every other candidate. The claim needs
     * all of these tests to pass, so they are not adjusted for their number. */
    bool is_reliable;
} Ranking;

/* `scores` is [candidate_count][unit_count], with at least one candidate and two units. */
Ranking ranking_compute(const double *scores, int candidate_count, int unit_count);
