/* Resolves a session's trials before any is shown, at the levels that they may get. Whatever the
 * display cannot show is refused then, and not in the middle of the session. */
#pragma once

#include "session/trial_loader.h"
#include "store/sessions.h"

typedef struct {
    TrialLoader *loader;
    ResolveMode mode;
    bool checks_distinct_rows; /* as in stimulus_source_sample_rows */
    bool checks_simulation;    /* the parameters of the protocol's simulated observer too */

    /* Sees each trial that passes, at the ends of its procedures' ranges. May be NULL. */
    void (*visit)(void *context, const Resolver *resolver, const Stimulus *stimulus);
    void *context;

    /* Private. */
    int trial_count;
    bool is_first_trial; /* of those that differ */
    bool has_target;     /* some trial so far has a right answer, or was not resolved */
    bool checks_pages;   /* once for each row, since that decodes their pictures */
} SessionValidator;

/* Checks the session's settings, and up to `max_row_count` evenly spaced rows of its source with
 * samples of the variables. */
bool session_validate_rows(SessionValidator *validator, int max_row_count, GError **error);

/* Checks each open slot of a plan, with its own variables and random images. */
bool session_validate_plan(SessionValidator *validator, const Session *session,
                           uint64_t session_seed, GError **error);

/* Checks one row that is not in the source, as a placeholder for a set that is missing. */
bool session_validate_stimulus(SessionValidator *validator, const Stimulus *stimulus,
                               GError **error);

/* The index of the first session that shows the same trials as that of `index`, so that checking
 * one checks both. */
int session_find_equivalent(const Protocol *protocol, int index);
