/* Accuracy and response times of a group of trials. */
#pragma once

#include "analysis/trial_list.h"

/* The fewest trials for a median, or for the accuracy at one value of a field. */
enum { PERFORMANCE_MIN_CELL_TRIALS = 10 };

typedef struct {
    Proportion correct; /* of the answers that are right or wrong */
    int answer_count, timeout_count;
    double chance;                                   /* NAN if there is only one target */
    double p_above_chance, p_below_chance;           /* one-sided */
    double median_rt_correct_ms, median_rt_wrong_ms; /* NAN for too few trials */
    bool is_adaptive; /* a procedure steered the accuracy of some trials */
} Performance;

/* `trials` are valid ones, answered or not. */
Performance performance_summarize(const TrialList *trials);

/* The frequent targets that were never a response: a new array of the table's texts. */
GPtrArray *performance_list_unused_responses(const TrialList *trials);

/* The response times of the wrong answers, or of the others: a new array of doubles. */
GArray *performance_list_response_times(const TrialList *trials, bool correct);

/* Writes, for each of the scored trials, the accuracy of the `window` trials that end with it; NAN
 * for the first window - 1. */
void performance_compute_rolling_accuracy(double *accuracies, const TrialList *answered,
                                          int window);
