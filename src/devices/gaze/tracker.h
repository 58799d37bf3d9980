/* Receives an eye tracker's samples on a thread of its own, and reconnects to one that was lost.
 * Samples have their `raw` position; their `position` is left for a GazeMapping. Call it from one
 * thread.
 *
 * Each sample goes two ways: through a lock-free queue, for decisions during a trial; and into a
 * recording of unlimited length, for storage. */
#pragma once

#include "base/error.h"
#include "devices/gaze/config.h"
#include "trial/gaze.h"

typedef struct GazeTracker GazeTracker;

/* Blocks until the first sample has come, for a few seconds at most. `config` must outlive the
 * tracker. */
GazeTracker *gaze_tracker_open(const GazeConfig *config, GError **error);
void gaze_tracker_close(GazeTracker *tracker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GazeTracker, gaze_tracker_close)

/* These three take no lock, and never block. The queue drops new samples while it is full. */
bool gaze_tracker_pop_sample(GazeTracker *tracker, GazeSample *sample);
bool gaze_tracker_is_lost(const GazeTracker *tracker);
void gaze_tracker_set_mouse_position(GazeTracker *tracker, GazePoint position);

/* Turning it off discards what has not been taken. */
void gaze_tracker_set_recording(GazeTracker *tracker, bool is_recording);

/* The samples recorded since the last call: a new array of GazeSample. */
GArray *gaze_tracker_take_recording(GazeTracker *tracker);
