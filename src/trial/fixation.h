/* Decides from gaze samples whether fixation was acquired, and whether it was kept. Pure: it reads
 * no clock and allocates nothing. Samples must come in order of time. */
#pragma once

#include "trial/gaze.h"

bool fixation_window_contains(const FixationWindow *window, GazePoint point);

/* An excursion is a run of samples that are outside the window or missing. One that begins while a
 * window is enforced is followed to its end, since only that tells a saccade from noise or a blink.
 * Initialize with {}. */
typedef struct {
    int64_t last_time_ns;
    const FixationWindow *last_window;
    const FixationWindow *window; /* of the present excursion; NULL if there is none */
    bool was_missing;             /* the last sample */
    int64_t outside_ns, missing_ns;
} FixationChecker;

/* `window` is that which was enforced at the sample's time, or NULL; it must outlive the checker.
 * Returns false if fixation is broken. */
bool fixation_checker_add_sample(FixationChecker *checker, const FixationWindow *window,
                                 const GazeSample *sample);

/* Whether later samples could show that fixation was already broken. */
static inline bool fixation_checker_is_undecided(const FixationChecker *checker)
{
    return checker->window != nullptr;
}

/* How long gaze has stayed on one target. Initialize with {}. */
typedef struct {
    int target;
    int64_t entry_ns; /* 0 while it is on none */
    int64_t last_time_ns;
} DwellTimer;

enum { DWELL_NO_TARGET = -1 };

/* Returns whether gaze has been on `target` for `duration_ns`, since timer->entry_ns. */
bool dwell_timer_add_sample(DwellTimer *timer, int target, int64_t time_ns, int64_t duration_ns);

/* Numbers the positions at which gaze lands after it has left its first one. Initialize with {}. */
typedef struct {
    bool has_origin;
    GazePoint origin, anchor;
    int anchor_count;
} LandingDetector;

/* A target for a DwellTimer: the same while gaze stays within `radius` of where it arrived, and
 * DWELL_NO_TARGET within twice that of the first position. */
int landing_detector_add_position(LandingDetector *detector, GazePoint position, double radius);
