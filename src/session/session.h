/* What `run`, `demo` and `simulate` do. */
#pragma once

#include "session/run.h"

/* The names that --override takes. */
#define OVERRIDE_NAMES                                                                             \
    "refresh rate compositor mirroring properties scaling bits gamma disk calibration load "       \
    "protocol"

#define DEMO_OBSERVER "demo"

typedef struct {
    Study *study;
    const Protocol *protocol;
    const Rig *rig;
    const char *observer;
    ObserverKind kind;
    int64_t seed;                 /* negative for the default */
    const char *const *overrides; /* ended by NULL; a demo needs none */
    bool skip_intro;
} SessionRequest;

/* Refuses a code that is reserved or has withdrawn. */
bool session_check_observer(const SessionRequest *request, GError **error);

/* Adds the protocol's conditions, and the shipped sets that it names, to the study. */
bool session_provide_stimuli(Study *study, const Protocol *protocol, GError **error);

/* Runs or resumes the observer's next session on the rig's display, after the short check of the
 * rig. Appends a RunSummary to `summaries`, unless the observer has finished the protocol. */
bool session_run(const SessionRequest *request, GArray *summaries, GError **error);

/* A number that is NAN takes the observer's stored value, or else the default. */
typedef struct {
    double accuracy;   /* 0.75 */
    double refresh_hz; /* the rig's, or 60 */
    double threshold;  /* none */
    double slope;      /* 3.5 */
    json_t *settings;  /* of its model; a new observer is stored with these and those four */
    ResponseModelFunc model;
    void *model_context;
    const DisplayGeometry *screen; /* whose size the virtual display takes; NULL for the rig's */
} Simulation;

/* Runs or resumes all remaining sessions on a virtual display. Appends a RunSummary for each
 * that it completes, also if a later one fails. */
bool session_simulate(const SessionRequest *request, Simulation simulation, GArray *summaries,
                      GError **error);
