/* What a phase shows on one refresh: a pure function of the phase, the trial's seed, the refresh
 * and the observer's inputs. Nothing here allocates. */
#pragma once

#include "trial/trial_spec.h"

typedef struct {
    int64_t refresh_index; /* refreshes since the trial's first */
    int frame_index;       /* refreshes since the phase's first; may exceed the phase's `frames` */
} FrameTime;

/* The part of a phase's scene that changes. The resolver implements and owns it. */
struct Animation {
    /* Overwrites the changing shapes of a copy of the phase's scene. False if a setting had no
     * valid value for these inputs, and the nearest valid one is shown instead. */
    bool (*update_scene)(const Animation *animation, Scene *scene, int frame_index,
                         const FrameInputs *inputs);

    /* False if it follows only the mouse or a response's value. Those are logged for each flip, and
     * set no time for a frame. */
    bool needs_every_refresh;
};

/* Whether each refresh has its own picture, apart from the dither, so that none may be missed. */
bool phase_is_animated(const Phase *phase);

/* Reads only the inputs of phase->input_mask. False if the scene is not as specified, because those
 * inputs took a setting out of its range. */
bool phase_build_scene(Scene *scene, const Phase *phase, uint64_t seed, FrameTime time,
                       const FrameInputs *inputs);
