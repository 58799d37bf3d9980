/* `stimuli optimize`: stores stimuli for which an observer's fitted models predict given
 * probabilities of a correct response. */
#pragma once

#include "observer/network_files.h"
#include "store/study.h"

/* The stimulus field that marks an optimized stimulus, and names its model. */
static constexpr char OPTIMIZED_FOR_FIELD[] = "optimized_for";

enum { OPTIMIZE_MAX_PROBABILITIES = 32 };

typedef struct {
    const char *observer;
    const char *set_name; /* which must not exist */
    ModelKindSet models;
    double probabilities[OPTIMIZE_MAX_PROBABILITIES];
    int probability_count; /* 0 for the default, from chance to 0.95 */
    int exemplar_count;    /* for each model, probability and target */
    uint64_t seed;
    NetworkOptions networks;
} OptimizeOptions;

typedef struct {
    int stored_count;
    double max_error; /* in a probability, over the stored stimuli */
    double mean_step_count;
    /* Stimuli that exceeded the tolerance and were not stored, by probability and target. */
    int missing_counts[OPTIMIZE_MAX_PROBABILITIES][MODEL_MAX_RESPONSES];
} OptimizedModelSummary;

typedef struct {
    ObserverTask task; /* of the fits */
    int64_t stimulus_count;
    OptimizedModelSummary models[MODEL_KIND_COUNT]; /* valid for those in the options */
} OptimizeSummary;

/* Uses all threads, and writes the set in one transaction at the end. Fills in the default
 * probabilities. */
bool optimized_stimuli_generate(OptimizeSummary *summary, Study *study, OptimizeOptions *options,
                                GError **error);

json_t *optimize_summary_to_json(const OptimizeSummary *summary, const OptimizeOptions *options);

/* Fails if the observer has withdrawn, or if the set exists. */
bool optimized_stimuli_check_names(Study *study, const char *observer, const char *set_name,
                                   GError **error);

/* Logs a new set's size, and where the trials of a replayed task showed such pixels. */
void optimized_stimuli_log_set(const char *set_name, int64_t stimulus_count,
                               const ObserverTask *task);
