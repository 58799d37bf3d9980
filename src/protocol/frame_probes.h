/* The refreshes and inputs at which a phase's dynamic settings are tried before it is shown: every
 * refresh; the center, edges and corners of the screen for the mouse and the gaze; and a spread of
 * the response's values. Private to this directory. */
#pragma once

#include "protocol/animation.h"

typedef struct {
    PhaseAnimation *animation;
    int frame_count;
    const ResponseScale *scale; /* of the response that gives `value`, or NULL */
} ProbeSpace;

typedef struct {
    int frame_index;
    FrameInputs inputs;
    FrameVariables variables;
} Probe;

/* For settings that depend on the frame variables of that mask. */
int probe_space_count(const ProbeSpace *space, unsigned variable_mask);

/* That of index 0 is the first refresh, with the mouse and the gaze at the center and the value at
 * its start. Each refresh comes once, in order, after the others. */
Probe probe_space_get(const ProbeSpace *space, unsigned variable_mask, int index);

/* That refresh, with the inputs of probe 0. */
Probe probe_space_get_at_rest(const ProbeSpace *space, int frame_index);

/* For a message: "at t = 0.5 s (frame 30), mouse_x = 960". The caller frees it. */
char *probe_describe(const Probe *probe, unsigned variable_mask);
