/* Gaze during one sitting, from a tracker or from a simulated observer. For the display thread. */
#pragma once

#include "devices/gaze/config.h"
#include "session/sitting_context.h"
#include "trial/trial.h"

typedef struct GazeSession GazeSession;

/* `config` must outlive the session; NULL gives a simulated observer's gaze. May block for a few
 * seconds. */
GazeSession *gaze_session_open(const GazeConfig *config, GError **error);
void gaze_session_close(GazeSession *session);

/* Before the first trial, and after each pause or break: calibrates or validates. False if the user
 * quits. `context` must outlive the session. */
bool gaze_session_resume(GazeSession *session, const SittingContext *context);

/* Stops recording until the next trial. */
void gaze_session_suspend(GazeSession *session);

bool gaze_session_is_lost(const GazeSession *session);

/* After trial_start. `seed` is the trial's own. */
void gaze_session_begin_trial(GazeSession *session, Trial *trial, uint64_t seed);

/* Before each frame is built. Never blocks. */
void gaze_session_poll(GazeSession *session, Trial *trial);

/* With `gaze: mouse`, a copy of the scene that shows the pointer; otherwise the scene. */
const Scene *gaze_session_add_pointer(GazeSession *session, const Scene *scene);

/* Waits for the samples of the trial's last moments, which may void it. Returns those since the
 * previous trial: a new array of GazeSample. */
GArray *gaze_session_end_trial(GazeSession *session, Trial *trial);
