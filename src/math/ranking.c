#include "math/ranking.h"

#include <glib.h>

static constexpr double SIGNIFICANCE_LEVEL = 0.05;

Ranking ranking_compute(const double *scores, int candidate_count, int unit_count)
{
    Ranking ranking = {};
    for (int i = 0; i < candidate_count; i++) {
        ranking.candidates[i].gain = estimate_mean(scores + (ptrdiff_t)i * unit_count, unit_count);
        if (ranking.candidates[i].gain.value > ranking.candidates[ranking.best_index].gain.value)
            ranking.best_index = i;
    }
    const double *best_scores = scores + (ptrdiff_t)ranking.best_index * unit_count;
    ranking.p_baseline = inference_test_mean(best_scores, unit_count);
    ranking.is_above_baseline = ranking.candidates[ranking.best_index].gain.value > 0 &&
                                ranking.p_baseline < SIGNIFICANCE_LEVEL;
    ranking.is_reliable = ranking.is_above_baseline;

    g_autofree double *differences = g_new(double, (size_t)unit_count);
    for (int i = 0; i < candidate_count; i++) {
        for (int unit = 0; unit < unit_count; unit++)
            differences[unit] = scores[(ptrdiff_t)i * unit_count + unit] - best_scores[unit];
        CandidateRank *candidate = &ranking.candidates[i];
        candidate->difference = estimate_mean(differences, unit_count);
        candidate->p_value = NAN;
        if (i == ranking.best_index)
            continue;
        candidate->p_value = inference_test_mean(differences, unit_count);
        ranking.is_reliable &= candidate->p_value < SIGNIFICANCE_LEVEL;
    }
    return ranking;
}
