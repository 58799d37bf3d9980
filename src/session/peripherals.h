/* The sound card, eye tracker, marker outputs and scanner that one sitting uses, if any. For the
 * display thread. Between begin_trial's first flip and end_trial, nothing here blocks or allocates.
 */
#pragma once

#include "rig/rig_file.h"
#include "session/sitting_context.h"
#include "session/stimulus_source.h"
#include "store/peripheral_log.h"

typedef struct Peripherals Peripherals;

/* Opens those that the source's session needs, and fails if the rig lacks one. Call it before the
 * display is opened, whose priority new threads would inherit. With `rig` NULL they are simulated.
 */
Peripherals *peripherals_open(const StimulusSource *source, const Rig *rig, GError **error);
Peripherals *peripherals_new_empty(void);
void peripherals_close(Peripherals *peripherals);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Peripherals, peripherals_close)

/* NULL if no sound is played. */
const AudioInfo *peripherals_get_audio_info(const Peripherals *peripherals);

/* Once, before the first screen. */
void peripherals_attach(Peripherals *peripherals, const SittingContext *context);

/* They are suspended at first, and for each pause or break. Resuming shows the screens that
 * calibrate gaze and wait for a recorder and the scanner; it returns false if the user quits. */
void peripherals_suspend(Peripherals *peripherals);
bool peripherals_are_suspended(const Peripherals *peripherals);
bool peripherals_resume(Peripherals *peripherals);

/* Before a pause ends: reopens what it can, and returns a fault that still holds. */
Fault peripherals_recover(Peripherals *peripherals);

/* After trial_start. `seed` is the trial's own. */
void peripherals_begin_trial(Peripherals *peripherals, Trial *trial, uint64_t seed);

/* As sound_session_count_down. */
bool peripherals_count_down(Peripherals *peripherals, Trial *trial, const Flip *flip);

/* For each frame: before trial_get_next_scene; to get what to present for that scene; and straight
 * after trial_handle_flip. */
void peripherals_poll(Peripherals *peripherals, Trial *trial);
const Scene *peripherals_complete_scene(Peripherals *peripherals, Trial *trial, const Scene *scene);
void peripherals_handle_flip(Peripherals *peripherals, Trial *trial);

/* May wait for a few milliseconds, and void the trial. Replaces the contents of `record`. */
void peripherals_end_trial(Peripherals *peripherals, Trial *trial, PeripheralRecord *record);
