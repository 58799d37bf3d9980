/* A simulated observer, who watches a virtual display and gives each of a trial's responses. Each
 * answer depends only on its trial. */
#pragma once

#include "session/simulated_input.h"
#include "session/stimulus_canvas.h"
#include "session/trial_builder.h"

/* Writes the probability of each choice of the trial's main response, and then that of withholding
 * it. Returns false if it cannot judge the trial, and sets `error` only if that is a failure. */
typedef bool (*ResponseModelFunc)(void *context, const ResolvedTrial *trial, double *probabilities,
                                  GError **error);

typedef struct {
    const TrialScheduler *scheduler;
    ResponseModelFunc model; /* NULL for an observer who ignores the pixels */
    void *model_context;

    /* Where the protocol's `simulated_observer` has none. The threshold may be NAN. */
    double accuracy, threshold, slope;
    bool overrides_protocol; /* those three hold for the main response in any case */

    int unmodeled_count; /* trials that the model could not judge */

    /* Private. */
    const Trial *trial;
    GArray *inputs; /* SimulatedInput, one for each of the trial's responses */
} SimulatedObserver;

void simulated_observer_clear(SimulatedObserver *observer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SimulatedObserver, simulated_observer_clear)

/* A virtual display that the observer watches; the observer must outlive it. */
DisplayDevice *simulated_observer_open_display(SimulatedObserver *observer,
                                               const DisplayModel *model, int64_t last_refresh);

/* Decides the answers to a trial that has been started, and is the last that was built. */
bool simulated_observer_prepare(SimulatedObserver *observer, const Trial *trial,
                                const BuiltTrial *built, GError **error);

/* Whether the protocol's parameters have values for the trial last resolved. */
bool simulated_observer_check_parameters(const Resolver *resolver, GError **error);
