/* Sounds during one sitting: schedules each for its phase's predicted flip, and logs when it
 * began. For the display thread; from a trial's first flip to its last, nothing here blocks or
 * allocates. */
#pragma once

#include "devices/audio/player.h"
#include "trial/trial.h"

typedef struct SoundSession SoundSession;

/* With `config` NULL nothing is played, and each sound is logged as on time. Its text must outlive
 * the session. */
SoundSession *sound_session_open(const AudioConfig *config, GError **error);
void sound_session_close(SoundSession *session);

/* NULL if nothing is played. */
const AudioInfo *sound_session_get_info(const SoundSession *session);

/* Reopens a device that was lost. False while it is missing. */
bool sound_session_recover(SoundSession *session);

/* After trial_start: synthesizes the trial's sounds. */
void sound_session_begin_trial(SoundSession *session, Trial *trial);

/* After each flip, once the trial could begin. Returns true if its first frame may come next; that
 * is delayed until its earliest sounds have been queued for long enough. */
bool sound_session_count_down(SoundSession *session, Trial *trial, const Flip *flip);

/* After trial_get_next_scene: starts the sounds whose time is near, and stops those of a trial that
 * has ended. */
void sound_session_schedule(SoundSession *session, const Trial *trial);

/* Voids the trial if a sound before its feedback was mistimed or interrupted. Returns those that
 * were due: a new array of LoggedSound. */
GArray *sound_session_end_trial(SoundSession *session, Trial *trial);
