/* Plays a resolved trial through the state machine of `run`, on a clock that jumps from refresh to
 * refresh. */
#pragma once

#include "trial/trial.h"

/* Starts as {}. */
typedef struct {
    Trial *trial;
    int64_t refresh; /* of the last scene */
} TrialPlayer;

void trial_player_clear(TrialPlayer *player);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TrialPlayer, trial_player_clear)

/* A wait for fixation succeeds after 0.5 s. A wait for a key ends after at most 2 s. Unless
 * `is_interactive`, so does any other wait, and no phase lasts more than 3 s. */
void trial_player_start(TrialPlayer *player, const TrialSpec *spec, bool is_interactive);

/* The scene of the next refresh, or NULL when the trial is over. */
const Scene *trial_player_advance(TrialPlayer *player);

/* Delivers the event during the last scene's refresh. The gaze follows the pointer. */
void trial_player_handle_input(TrialPlayer *player, InputEvent event);
