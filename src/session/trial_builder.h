/* Chooses the stimulus and the level of a session's next trial, and resolves it. */
#pragma once

#include "session/trial_loader.h"
#include "session/trial_scheduler.h"

/* Starts as {}. It owns what its metadata points to, except the protocol's text. */
typedef struct {
    TrialMetadata metadata;
    Stimulus *stimulus;
    json_t *fields, *variables;
    const Procedure *procedure; /* that set the level, or NULL */
    /* The loader's, until it resolves another trial. */
    const Resolver *resolver;
    const TrialSpec *spec;
} BuiltTrial;

void built_trial_clear(BuiltTrial *trial);

/* Replaces the contents of `trial`. The scheduler has an open slot, for which any external program
 * has answered, and the loader has its source. */
bool trial_build_next(BuiltTrial *trial, TrialScheduler *scheduler, TrialLoader *loader,
                      GError **error);
