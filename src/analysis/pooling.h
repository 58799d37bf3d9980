/* Which trials are analyzed together. By default only what the protocol joins: one observer, one
 * version of one protocol, the sessions of one `count`, and one track. */
#pragma once

#include "analysis/trial_list.h"

/* What the user asks to pool besides. */
typedef struct {
    bool versions;   /* of a protocol */
    bool sessions;   /* all of a protocol's, but for practice */
    bool procedures; /* interleaved ones, at each value of `tracks_by` */
} Pooling;

/* Each returns what trial_list_group does. The trials must come from a study. */

/* By protocol and version, over all observers. */
GPtrArray *pooling_group_by_version(const TrialList *list, Pooling pooling);

/* By observer, protocol, version and session entry. With `join_repeats`, a second pass is counted
 * with its first. */
GPtrArray *pooling_group_by_sessions(const TrialList *list, Pooling pooling, bool join_repeats);

/* By track alone. */
GPtrArray *pooling_group_by_track(const TrialList *list, Pooling pooling);

/* Whether the trials are of entries of `sessions` with different names, second passes aside. */
bool pooling_has_several_entries(const TrialList *list);

/* The name of the sessions in the trial's group. */
const char *pooling_get_sessions_name(const TrialRow *trial, Pooling pooling, bool join_repeats);

/* The values of `tracks_by` in the trial's track, as in "wavelength 8"; or "". */
const char *pooling_get_condition(const TrialRow *trial);
