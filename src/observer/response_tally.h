/* Finds a task's responses in its trials. Names match as for response_name_matches. */
#pragma once

#include "observer/task.h"

typedef struct ResponseTally ResponseTally;

ResponseTally *response_tally_new(void);
void response_tally_free(ResponseTally *tally);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ResponseTally, response_tally_free)

/* Counts one trial. Either name may be NULL. */
void response_tally_add(ResponseTally *tally, const char *response, const char *target);

/* The number of distinct responses that were given. */
int response_tally_count_given(const ResponseTally *tally);

/* How many of DEFAULT_TASK's responses were given, or were targets. */
int response_tally_count_default(const ResponseTally *tally);

/* Whether it was never a target, and was given under a twentieth as often as the average response.
 * It must have been given. */
bool response_tally_is_rare(const ResponseTally *tally, const char *response);

/* A target that was never given, or NULL. The tally owns it. */
const char *response_tally_find_unanswered_target(const ResponseTally *tally);

/* A new text that is equal for tallies of the same given responses. */
char *response_tally_build_key(const ResponseTally *tally);

/* Replaces the task's responses by those given, of which there are at most MODEL_MAX_RESPONSES:
 * numbers in their order, then other names. They are those of DEFAULT_TASK if all of these occur,
 * as responses or targets, and no other was given. */
void response_tally_set_responses(const ResponseTally *tally, ObserverTask *task);
