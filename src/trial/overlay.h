/* What a phase draws over its items: a slider, the pointer, and text that changes during the trial.
 * The resolver implements and owns it. Neither function allocates. */
#pragma once

#include "trial/phase_scene.h"

typedef struct TrialRecord TrialRecord;

/* In bytes, for all of a frame's changing text. */
enum { OVERLAY_MAX_TEXT_SIZE = 65536 };

struct Overlay {
    int max_shape_count, max_point_count; /* that `draw` adds */

    /* The changing text of the next frame, valid until the next call. It is logged, so a replay
     * needs only `draw`. */
    const char *(*format_text)(const Overlay *overlay, const TrialRecord *record, FrameTime time,
                               const FrameInputs *inputs);

    void (*draw)(const Overlay *overlay, Scene *scene, const FrameInputs *inputs, const char *text);
};
