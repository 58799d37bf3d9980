/* Summaries of stored sessions: the view session_log, with each session's protocol and last
 * sitting. */
#pragma once

#include "base/json.h"
#include "store/run_display.h"
#include "store/sessions.h"

typedef struct {
    int64_t id;
    char *observer;
    ObserverKind kind;
    char *protocol;
    int number; /* from 1, within the observer's protocol */
    char *name;
    int observer_number; /* by which the protocol is counterbalanced, or 0 */
    bool practice;
    char *started;    /* the date of its first sitting */
    int64_t sequence; /* orders sessions by when they began, which `started` may not */
    int planned_count, trial_count, valid_count, answered_count;
    int judged_count, correct_count; /* of the valid trials that were right or wrong */
    bool ended_early;                /* by its criterion or its reversals */
    bool complete;
    char *abandoned; /* the reason, or NULL */
    char *protocol_text;
    int protocol_version;
    int format; /* that its first sitting was run under; 2 stands for 1 too */
    /* Of its last sitting. */
    RunDisplay display;
    json_t *schedule;
    int64_t calibration; /* an id, or 0 */
} SessionInfo;

void session_info_free(SessionInfo *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SessionInfo, session_info_free)

/* Those of one observer or (NULL) of all, in order of observer, protocol and number: a new array
 * that owns its SessionInfo pointers. */
GPtrArray *session_log_load(Study *study, const char *observer);

/* The observer's one session of that number or name. `protocol` may be NULL if that is unambiguous;
 * otherwise this fails with ERROR_USAGE. */
SessionInfo *session_log_find(Study *study, const char *observer, const char *protocol,
                              const char *number_or_name, GError **error);

typedef struct {
    const char *reason; /* interned */
    int count;
} VoidCount;

/* The session's void trials by reason, the most frequent first: a new array of VoidCount. */
GArray *session_log_count_voids(Study *study, int64_t session);
