/* Takes an observer through the trials of one sitting: instructions, breaks, pauses, and the saving
 * of it all. */
#pragma once

#include "session/peripherals.h"
#include "session/simulated_observer.h"
#include "session/status_line.h"
#include "session/trial_builder.h"

typedef struct {
    TrialScheduler *scheduler; /* with its plan stored */
    TrialLoader *loader;
    DisplayDevice *display;
    Peripherals *peripherals; /* attached */
    int64_t run;              /* the stored sitting */
    bool skip_intro;          /* no instructions, and no closing screen */

    /* With one there are no screens, and a trial that is interrupted leaves no trace, so that it is
     * simply done again. */
    SimulatedObserver *simulated;
} SessionConfig;

/* True also if the user quits. Whatever happens, every finished trial is stored if it can be. */
bool session_runner_run(const SessionConfig *config, TrialCounts *counts, GError **error);
