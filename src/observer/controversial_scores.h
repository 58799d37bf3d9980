/* Scores the predictions that are stored with controversial stimuli against an observer's
 * responses. docs/model-comparison.md defines the statistics. */
#pragma once

#include "analysis/trial_list.h"
#include "math/ranking.h"
#include "observer/model.h"

/* Without a limit, a model could attribute every response that refutes it to a lapse. */
static constexpr double CONTROVERSIAL_MAX_LAPSE_RATE = 0.05;

enum { CONTROVERSIAL_MIN_STIMULI = 20 };

typedef struct {
    ModelKind kind;
    double lapse_rate;     /* maximum likelihood; a lapse is a draw from the baseline */
    double log_likelihood; /* in nats, over all trials */
    Estimate accuracy;     /* of the model's most probable response: the mean over stimuli */
} ControversialScore;

typedef struct {
    int trial_count, stimulus_count;
    int omitted_count; /* trials whose response has no valid prediction */

    /* The baseline predicts the observer's overall response frequencies on every trial. */
    double baseline_log_likelihood;
    double baseline_accuracy;
    Interval prediction_ceiling; /* from the repeated stimuli; NAN if there are too few */

    /* Those that all trials have a prediction of. 0 with fewer than CONTROVERSIAL_MIN_STIMULI. */
    int model_count;
    ControversialScore models[MODEL_KIND_COUNT];
    Ranking ranking; /* of `models`, by each stimulus's log likelihood minus the baseline's */
} ControversialScores;

bool trial_row_is_controversial(const TrialRow *trial);

/* `answered` are controversial trials of one observer. */
ControversialScores controversial_scores_compute(const TrialList *answered);
