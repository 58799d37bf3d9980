/* Gaze samples, and what a phase requires of them. Positions are pixels right of and above the
 * screen's center. */
#pragma once

#include <math.h>
#include <stdint.h>

typedef struct {
    double x, y;
} GazePoint;

/* Positions and the pupil are NAN while the tracker sees no eye. */
typedef struct {
    int64_t time_ns;
    int64_t clock_offset_ns; /* that was added to the tracker's stamp to give time_ns */
    GazePoint position;
    GazePoint raw; /* in the tracker's units */
    double pupil;  /* in the tracker's units */
} GazeSample;

static inline bool gaze_sample_has_position(const GazeSample *sample)
{
    return isfinite(sample->position.x) && isfinite(sample->position.y);
}

/* An ellipse in pixels, because they need not be square. */
typedef struct {
    GazePoint center;
    double radius_x, radius_y; /* 0 if the phase has no window */
    int64_t blink_ns;          /* for so long the eye may be missing */
    int64_t grace_ns;          /* and gaze be outside, as it is for noise and around a blink */
    int64_t hold_ns;           /* `until: fixation` needs gaze inside for so long */
} FixationWindow;
