/* Fitted observer models, with the trials that they were fitted to. */
#pragma once

#include "base/json.h"
#include "store/study.h"

/* Stores a weight file unless it is there, and returns its SHA-256, which the caller frees. */
char *weights_add(Study *study, GBytes *tensors);

/* NULL if there are none of that hash. */
GBytes *weights_load(Study *study, const char *hash);

typedef struct {
    const char *subject, *kind, *source;
    const json_t *trials; /* rows of [protocol, session, trial, stimulus, response, part] */
} FitData;

/* Returns the id of these data, which may be there already. Records ERROR_CONFLICT for an
 * observer who has withdrawn. */
int64_t fits_add_data(Study *study, const FitData *data);
void fits_add(Study *study, int64_t data, const char *model, const json_t *result, GBytes *tensors);

/* An observer's latest data, with the latest fit of each model to them. */
typedef struct {
    int64_t data_id;
    char *kind, *source;
    char *protocol; /* of all the trials; NULL if they have several, or none */
    int trial_count;
    int majority_test_count; /* test trials with the commonest response */
    json_t *results;         /* each model's stored result by its name, with "weights" (a hash) */
} StoredFits;

/* NULL if the observer has none. */
StoredFits *fits_load_latest(Study *study, const char *observer);
void stored_fits_free(StoredFits *fits);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StoredFits, stored_fits_free)

/* Its texts are valid during the visit. */
typedef struct {
    const char *protocol; /* may be NULL */
    int session, trial;   /* 0 if unknown */
    const char *stimulus, *response;
} StoredFitTrial;

/* Visits the trials of those data, in the order in which they were given. */
void fits_scan_trials(Study *study, int64_t data_id,
                      void (*visit)(void *context, const StoredFitTrial *trial), void *context);

/* The codes of the observers who have fits of that kind: a new array that owns them. */
GPtrArray *fits_list_observers(Study *study, const char *kind);
