/* Tables of observer models that are ranked by a score, within an observer or over observers. */
#pragma once

#include "math/ranking.h"
#include "report/context.h"

typedef struct {
    const Ranking *ranking;
    const char *const *names; /* of its candidates, then NULL */
    double scale;             /* multiplies the means, in the table and in --json */
    int decimal_count;
} ModelRanking;

/* Starts a row with the model's name, gain, difference from the best and p value. Returns the
 * model's new object under "models" in `summary`, which owns it. */
json_t *model_ranking_add_row(const Report *report, const ModelRanking *ranking, int index,
                              json_t *summary);

/* Says which model is best, and whether reliably. */
void model_ranking_add_conclusion(const Report *report, const ModelRanking *ranking,
                                  json_t *summary);

typedef struct {
    const char *code;
    double values[MODEL_KIND_COUNT]; /* gains over a baseline; NAN for a model that has none */
} ObserverScores;

/* With all values NAN. */
ObserverScores observer_scores_create(const char *code);

typedef struct {
    const GArray *observers; /* ObserverScores */
    const char *heading, *score_name;
    double scale;
    int decimal_count;
    const char *key;  /* in Report.pooled_summary, and in the figure's file name */
    json_t *identity; /* an object of what was pooled; the summary starts as a copy */
} PooledScores;

/* Ranks the models that all observers have, with the observer as the unit. Adds nothing for fewer
 * than two observers. */
void model_ranking_add_pooled(const Report *report, const PooledScores *scores);
