/* The accuracy of an observer whose responses do not depend on the stimulus. */
#pragma once

#include "analysis/trial_list.h"

/* For answered `trials`, which are all or part of `session_trials`.
 *
 * It is 1 / m for m equally frequent targets; keys that are never a target do not count. Where some
 * targets are reliably more frequent, it allows for the observer's preference among the responses.
 * NAN if there is only one target, since accuracy then measures only that preference; and for a
 * numeric response. */
double chance_estimate(const TrialList *trials, const TrialList *session_trials);

/* The mean chance of answered trials from any sessions and tracks, each with its own targets. */
double chance_estimate_mean(const TrialList *trials);
