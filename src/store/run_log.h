/* Writes what happens in a run (a sitting), and reads a trial back. The caller makes the
 * transactions. */
#pragma once

#include "base/json.h"
#include "store/run_display.h"
#include "store/sessions.h"
#include "store/trial_types.h"
#include "trial/trial.h"

typedef struct {
    int64_t session;
    int64_t started_ns;
    int64_t calibration, check; /* ids, or 0 */
    int64_t right_calibration;  /* if the right eye has its own */
    const char *overrides;
    const json_t *display, *schedule;
    const char *rig_text; /* or NULL */
} RunMetadata;

/* Returns its id. It is stored with STUDY_FORMAT. */
int64_t run_log_add_run(Study *study, const RunMetadata *run);

/* `cause` may be NULL. */
void run_log_add_event(Study *study, int64_t run, int64_t time_ns, const char *event,
                       const char *cause);

/* `findings` is the JSON of a rig check; `form` is "full" or "short". */
int64_t run_log_add_check(Study *study, const char *form, bool passed, const json_t *findings);

/* Stores the trial as void and interrupted, which it stays if the program dies. */
void run_log_begin_trial(Study *study, const TrialMetadata *metadata);

/* Completes it, whether or not its beginning was logged. */
void run_log_end_trial(Study *study, const TrialMetadata *metadata, const TrialRecord *record);

Score run_log_get_score(Study *study, int64_t session);

/* What adaptive procedures go by. */
typedef struct {
    int slot;          /* from 1 */
    const char *track; /* or NULL */
    double level;
    int correct;          /* 1, 0, or -1 if it was not judged */
    const char *response; /* the main one's value, or NULL */
} TrialResult;

/* Visits the session's valid trials in order. */
void run_log_scan_valid_trials(Study *study, int64_t session,
                               void (*visit)(void *context, const TrialResult *result),
                               void *context);

/* NULL if the session has no trial of that number. */
StoredTrial *run_log_read_trial(Study *study, int64_t session, int number);
void stored_trial_free(StoredTrial *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StoredTrial, stored_trial_free)
