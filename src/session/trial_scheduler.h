/* Which session an observer runs next, and which slot of its plan: plans a new session or resumes
 * an unfinished one, and repeats void trials. Needs no display. */
#pragma once

#include "session/adaptive_controller.h"
#include "session/external_procedure.h"
#include "session/pool_cache.h"
#include "session/trial_order.h"
#include "store/sessions.h"

typedef struct {
    const char *code;
    ObserverKind kind;        /* a demo observer always starts a new session */
    const json_t *simulation; /* stored with a new simulated observer */
    int64_t seed;             /* negative: that of the observer's last session, or else 0 */
    bool accepts_new_version; /* of the protocol, if it was edited since that session */
} ObserverConfig;

typedef struct {
    Study *study;
    const ObserverConfig *observer;
    int64_t observer_id;      /* 0 until a new observer is stored */
    const Protocol *protocol; /* an unfinished session keeps the text that it began with */
    const SessionSpec *spec;  /* NULL, like the rest, if the observer has finished the protocol */
    Session *session;
    uint64_t seed; /* of this observer's session */
    StimulusSource *source;
    PoolCache *pools;
    ExposureCounts *exposures;
    AdaptiveController *controller;
    ExternalProcedure *external; /* or NULL */
    TrialOrder *order;
    int open_slot_count; /* whether or not the session has ended early */
    bool is_after_pause; /* no trial was valid since; the runner sets it */

    /* Bit i: a guess chooses response i. Those are the targets or, if there is only one, all. */
    uint64_t alternatives;
    bool may_withhold; /* withholding is one of the alternatives */

    /* Private. */
    const Protocol *given_protocol;
    int valid_count, last_valid_slot; /* from 1, or 0 */
    bool has_skipped_slots;
    Protocol *stored_protocol;
    Session *first_pass;
} TrialScheduler;

/* For errors that would keep a stored session from going on. */
static constexpr char SCHEDULER_ABANDON_ADVICE[] =
    "To close this unfinished session and keep its trials, run 'tachisto abandon'.";

/* Stores nothing. The caller has locked the observer; the arguments must outlive the scheduler. */
TrialScheduler *scheduler_open(Study *study, const Protocol *protocol,
                               const ObserverConfig *observer, GError **error);
void scheduler_free(TrialScheduler *scheduler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrialScheduler, scheduler_free)

/* Stores the protocol's file, and the observer and the plan if they are new, in the caller's
 * transaction. */
void scheduler_store_plan(TrialScheduler *scheduler);

/* The next trial's session, slot, number, seeds and planned stimulus. There must be an open slot.
 * In a second pass, the slot has what the first pass drew. */
TrialMetadata scheduler_get_next_trial(const TrialScheduler *scheduler);

/* A new object with the fields of that slot's trial, if it comes next, that are not in its row:
 * those of session/design_fields.h, and any external program's answer. */
json_t *scheduler_build_fields(const TrialScheduler *scheduler, int slot);

/* Records how that trial ended, and sets in its metadata whether it ends the session early. */
void scheduler_record_outcome(TrialScheduler *scheduler, TrialMetadata *metadata,
                              const TrialRecord *record);
