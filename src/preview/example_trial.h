/* Chooses and resolves example trials of one session, without a plan or an observer. */
#pragma once

#include "session/trial_loader.h"

typedef struct {
    Study *study; /* has the images */
    const Protocol *protocol;
    const SessionSpec *spec;
    const DisplayModel *display;
    const json_t *assignments; /* texts by folded name: they select rows, or else override fields */
    int max_trial_count;
    bool repeats_rows; /* if there are fewer than max_trial_count */
    uint64_t seed;
} ExampleConfig;

typedef struct ExampleSource ExampleSource;

/* What the configuration points to must outlive the source. */
ExampleSource *example_source_new(const ExampleConfig *config, GError **error);
void example_source_free(ExampleSource *source);

int example_source_count_trials(const ExampleSource *source);

/* All of it belongs to the source, until that resolves another trial. */
typedef struct {
    TrialLoader *loader;
    const Resolver *resolver;
    const Stimulus *stimulus;
} ExampleTrial;

/* The same index gives the same trial. A procedure's level is its highest, unless one is assigned.
 */
bool example_source_resolve(ExampleSource *source, int index, ResolveMode mode, ExampleTrial *trial,
                            GError **error);
