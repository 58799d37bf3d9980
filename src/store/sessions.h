/* Observers, their sessions, and each session's plan. Ids of 0 mean "not stored". */
#pragma once

#include "base/json.h"
#include "store/study.h"

typedef enum { OBSERVER_REAL, OBSERVER_SIMULATED, OBSERVER_DEMO } ObserverKind;

const char *observer_kind_get_name(ObserverKind kind);
ObserverKind observer_kind_parse(const char *name);

/* Codes match as in names.h. Sets *kind and *simulation (a new reference, or NULL) if the
 * observer exists; either may be NULL. */
int64_t observers_find(Study *study, const char *code, ObserverKind *kind, json_t **simulation);

/* Records ERROR_CONFLICT for a code that has withdrawn. */
int64_t observers_add(Study *study, const char *code, ObserverKind kind, const json_t *simulation);

/* Their codes, as a new array. */
json_t *observers_list(Study *study, ObserverKind kind);

/* Every image that was planned for the observer or shown instead: a new array of int64_t. */
GArray *observers_list_assigned_images(Study *study, int64_t observer);

/* The image of each of the observer's trials, and those planned for their sessions of other
 * protocols and not yet tried: a new array of int64_t. For a protocol that chooses its images as it
 * goes. */
GArray *observers_list_shown_images(Study *study, int64_t observer, const char *protocol);

/* An image that an item drew at random, such as a mask. */
typedef struct {
    const char *item;
    int64_t stimulus;
} TrialImage;

/* An entry of a session's plan, to be filled by one valid trial. */
typedef struct {
    int64_t stimulus; /* as planned or, once there is one, that of the valid trial */
    uint64_t seed;
    int attempts;
    bool filled;
    bool is_skipped; /* its block ended early; not stored */
    /* What the valid trial showed, for a second pass. sessions_load sets these for filled slots;
     * the pointers are valid until that session is freed. */
    uint64_t stimulus_seed;
    const json_t *variables; /* or NULL; without a valid trial, those of the last void one */
    const TrialImage *images;
    int image_count;
} Slot;

/* A trial that was begun. */
typedef struct {
    int slot; /* from 0 */
    bool is_valid;
} Attempt;

typedef struct {
    int64_t id;
    int number; /* from 1, within the observer's protocol */
    char *name;
    int observer_number; /* by which the protocol is counterbalanced, or 0 */
    bool practice, make_up, ended_early;
    bool abandoned; /* then no slot is open */
    uint64_t seed;
    char *protocol_text;
    Slot *slots;
    int slot_count;
    GArray *history;      /* Attempt, in order */
    int trial_count;      /* so far, void ones included */
    int last_slot;        /* of the last of those, from 1; or 0 */
    int64_t last_refresh; /* of its last logged flip, or 0 */
    /* Private: what the loaded slots point to. */
    json_t *slot_variables;
    TrialImage *slot_images;
} Session;

/* The observer's session of that name or, if `name` is NULL, their latest. NULL if none. */
Session *sessions_load(Study *study, int64_t observer, const char *protocol, const char *name);

/* The text of the session that a real observer began last, or NULL. The caller frees it. */
char *sessions_get_latest_protocol_text(Study *study, const char *protocol);

/* The seed of the session's plan and trials: the stored one or, for a new session, one derived from
 * its `seed` and `number` and from the two names as the study spells them. */
uint64_t sessions_derive_seed(Study *study, const char *observer, const char *protocol,
                              const Session *session);

/* Stores a new session with its plan, and sets its id. */
void sessions_add(Study *study, int64_t observer, const char *protocol, Session *session);

/* The number of each observer of that kind who has one in the protocol: a new array of int64_t. */
GArray *sessions_list_observer_numbers(Study *study, const char *protocol, ObserverKind kind);

/* Marks a session as complete, whatever slots it has left. */
void sessions_end_early(Study *study, int64_t session);

/* Closes an unfinished session. Its trials stay. */
void sessions_abandon(Study *study, int64_t session, const char *reason);

void session_free(Session *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Session, session_free)

static inline bool slot_is_open(const Session *session, const Slot *slot)
{
    return !slot->filled && !slot->is_skipped && (session->make_up || slot->attempts == 0);
}

int session_count_open_slots(const Session *session);
