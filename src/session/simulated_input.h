/* Turns a simulated observer's decision into the key and mouse events that give it. None comes
 * after its response's window. The pointer starts at the center, and returns there. */
#pragma once

#include "display/display.h"
#include "session/simulated_decision.h"

typedef struct {
    const TrialSpec *trial;
    const ResponseSpec *spec;
    Decision decision;
    int informing_phase; /* the response time counts from its onset */
    Random random;
    char *text;                                /* RESPONSE_TEXT: what is typed */
    double dominance_ms[RESPONSE_MAX_CHOICES]; /* mean of each choice's holds, then of the gaps */
    bool is_single_hold;                       /* its release ends the phase */

    /* Set when the window opens. */
    int64_t opens_ns, starts_ns, closes_ns; /* the second is that phase's onset */
    bool is_pointing;                       /* a click is still to come */
} SimulatedInput;

/* Once the times are set: queues the events that need no scene. */
void simulated_input_begin(SimulatedInput *input, DisplayDevice *display);

/* For each frame from then on: moves the pointer, and clicks when it is time. */
void simulated_input_point(SimulatedInput *input, DisplayDevice *display, const Scene *scene,
                           int64_t time_ns);
