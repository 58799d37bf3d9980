/* `stimuli optimize --controversial`: stores stimuli for which an observer's models predict
 * different responses, with those predictions. */
#pragma once

#include "observer/network_files.h"
#include "store/study.h"

enum {
    CONTROVERSIAL_MAX_STIMULI = 2000,
    CONTROVERSIAL_MAX_PAIRS = MODEL_KIND_COUNT * (MODEL_KIND_COUNT - 1) / 2,
};

typedef struct {
    const char *observer;
    const char *set_name;        /* which must not exist */
    const char *image_directory; /* of a fit to a log, to search instead of the study; or NULL */
    ModelKindSet models;         /* at least two */
    int stimulus_count;          /* divided evenly among the pairs of models */
    uint64_t seed;
    NetworkOptions networks;
} ControversialOptions;

typedef struct {
    ModelKind kinds[2];
    int stimulus_count;
    double mean_information_bits; /* that one response gives about which of the two it came from */
} ModelPairSummary;

typedef struct {
    int pair_count;
    ModelPairSummary pairs[CONTROVERSIAL_MAX_PAIRS];
} ControversialSummary;

/* Fits each model several times to the data of the observer's latest fits. Uses all threads, and
 * writes the set in one transaction at the end. */
bool controversial_stimuli_generate(ControversialSummary *summary, Study *study,
                                    const ControversialOptions *options, GError **error);

json_t *controversial_summary_to_json(const ControversialSummary *summary,
                                      const ControversialOptions *options);
