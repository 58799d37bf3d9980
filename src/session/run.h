/* One sitting on an open display: checks that its trials can be shown, stores it, and runs it. */
#pragma once

#include "rig/rig_file.h"
#include "session/session_runner.h"

typedef struct {
    TrialScheduler *scheduler;
    DisplayDevice *display;
    Peripherals *peripherals;
    const DisplayModel *model;
    const Rig *rig;
    int64_t calibration, right_calibration, check; /* ids to store, or 0 */
    const char *overrides;                         /* separated by spaces */
    bool skip_intro;
    SimulatedObserver *simulated; /* or NULL */
} RunConfig;

typedef enum { CRITERION_UNDECIDED, CRITERION_MET, CRITERION_NOT_MET } CriterionStatus;

typedef struct {
    int session_number;
    const char *session_name; /* interned */
    TrialCounts counts;
    int open_slot_count; /* that remain */
    Criterion criterion;
    CriterionStatus criterion_status;
} RunSummary;

/* Stores nothing if a trial cannot be shown. True also if the user quits. */
bool run_execute(const RunConfig *config, RunSummary *summary, GError **error);
