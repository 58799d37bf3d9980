/* What a simulated observer answers, and how fast. docs/simulation.md gives the models. */
#pragma once

#include "adaptive/procedure.h"
#include "base/random.h"
#include "protocol/simulation_settings.h"
#include "trial/trial_spec.h"

/* One response of one trial. */
typedef struct {
    const TrialSpec *trial;
    const ResponseSpec *spec;
    /* In milliseconds and pixels; NAN where the protocol gives none. */
    double parameters[SIMULATED_PARAMETER_COUNT];
    const char *positive;        /* a choice's name, or NULL */
    const Procedure *procedure;  /* that set the level, or NULL */
    uint64_t alternatives;       /* bit i: a wrong answer may be choice i */
    bool may_withhold;           /* a wrong answer may be none at all */
    const double *probabilities; /* as a ResponseModelFunc writes them; or NULL */
    double noise_response;       /* of the template, in its SDs; NAN without one */
    double rated_evidence;       /* of the decision that this response rates; otherwise NAN */
    double window_ms;            /* from when the observer can answer */
} DecisionInputs;

typedef struct {
    bool is_given; /* neither withheld nor missed */
    bool is_wrong; /* for the index of an element, and for text */
    int choice;
    double value;    /* a setting or an angle */
    float x, y;      /* a position */
    double evidence; /* its distance from the criterion, in SDs */
    double rt_ms;
} Decision;

Decision simulated_decision_make(const DecisionInputs *inputs, Random *random);
