/* Markers during one sitting: sends and logs those of each trial's phases and responses. For the
 * display thread. */
#pragma once

#include "devices/marker_sender.h"
#include "session/sitting_context.h"
#include "trial/trial.h"

typedef struct MarkerSession MarkerSession;

/* The text of `config` must outlive the session. */
MarkerSession *marker_session_open(const MarkerConfig *config, GError **error);
void marker_session_close(MarkerSession *session);

/* Before the first trial, and after each pause or break: waits until a program receives the LSL
 * outlet, or the user goes on without one. False if the user quits. */
bool marker_session_resume(MarkerSession *session, const SittingContext *context);

/* False while the trigger port is missing. */
bool marker_session_recover(MarkerSession *session);

void marker_session_begin_trial(MarkerSession *session);

/* After each flip, and again after its input: sends the markers that have become due. Never
 * blocks. */
void marker_session_poll(MarkerSession *session, Trial *trial);

/* Scene.pixel_code for the frame that the trial has just built: an onset's code in the low byte,
 * and a response's in the next. */
uint32_t marker_session_compute_pixel_code(MarkerSession *session, const Trial *trial);

/* Waits for the last pulse to begin, and voids the trial if an output failed. Returns its markers:
 * a new array of LoggedMarker. */
GArray *marker_session_end_trial(MarkerSession *session, Trial *trial);
