/* Finds the trials that formats 1 and 2 stored with a fault, from their rows alone. Each list is a
 * new array of int64_t: the numbers of a session's trials, ascending. Unless stated, it has only
 * valid trials whose sitting was run under those formats. */
#pragma once

#include "store/study.h"

/* All such trials. */
GArray *affected_trials_list_candidates(Study *study, int64_t session);

/* After the x-present clock timed out, each swap took the time of the swap before it. A skipped
 * refresh may have ended that: `after_skip` selects the trials after one, or those before. */
GArray *affected_trials_list_stale_flips(Study *study, int64_t session, bool after_skip);

/* The first phase lasted longer than planned. */
GArray *affected_trials_list_overruns(Study *study, int64_t session);

/* The answer came before the phase at `last_interval_phase` was visible. `onset_phase` is the first
 * that shows a stimulus. */
GArray *affected_trials_list_early_answers(Study *study, int64_t session, int onset_phase,
                                           int last_interval_phase);

/* The timeout's feedback was shown although there was an answer. The trial has `phase_count` phases
 * before its feedback. */
GArray *affected_trials_list_false_timeouts(Study *study, int64_t session, int phase_count);

/* Trials, void ones too, that hold keys typed between trials or on another terminal. `with_text`
 * selects those where one is not a response key, or the others. */
GArray *affected_trials_list_stray_keys(Study *study, int64_t session, bool with_text);

/* Deletes those keys from all sessions, and wipes them from the file. Returns how many, or -1. */
int64_t affected_trials_erase_stray_keys(Study *study, GError **error);

/* Trials of any format for which the exclusion or inclusion that holds is not the one that the
 * study stored last. */
GArray *affected_trials_list_misordered_notes(Study *study, int64_t session);

/* Trials of any format that are excluded. */
GArray *affected_trials_list_excluded(Study *study, int64_t session);
