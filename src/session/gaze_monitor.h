/* Applies gaze samples to one trial: enforces its fixation windows, ends a phase that waits for
 * fixation, gives gaze responses, and sets gaze_x and gaze_y. A sample counts for the phase that
 * was on the screen at its time, however late it arrives. Reads no clock, and allocates nothing. */
#pragma once

#include "trial/fixation.h"
#include "trial/trial.h"

/* Initialize with {}. */
typedef struct {
    GazeSample newest;        /* that had a position */
    int64_t last_time_ns;     /* of any sample */
    int64_t missing_since_ns; /* 0 while the eye is tracked */
    FixationChecker checker;
    DwellTimer fixation_timer, response_timer;
    LandingDetector landing;
    int response; /* to which the last two belong, or -1 */
} GazeMonitor;

/* After trial_start. */
void gaze_monitor_begin_trial(GazeMonitor *monitor, Trial *trial);

/* Samples must come in order, each after the flips that precede it. They may follow the trial's
 * end, and still void it. */
void gaze_monitor_add_sample(GazeMonitor *monitor, Trial *trial, const GazeSample *sample);

/* Of a trial that is over: whether the samples cover it, and no later one can void it. */
bool gaze_monitor_is_settled(const GazeMonitor *monitor, const Trial *trial);
