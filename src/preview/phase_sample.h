/* Single frames of a resolved trial, before any input, and the part of the view that they cover. */
#pragma once

#include "protocol/geometry.h"
#include "trial/trial.h"

/* The refreshes of the phase that a preview takes frames from: all, or those of the first 2 s if it
 * waits for the observer. */
int phase_count_sampled_frames(const Phase *phase, int64_t period_ns);

/* `phase` is one of the spec of `trial`, which has been started. */
void phase_sample_scene(Scene *scene, const Trial *trial, const Phase *phase, int frame_index);

/* Each returns `bounds`, which may be empty, extended to all that either eye sees. */
PixelRect bounds_add_scene(PixelRect bounds, const Scene *scene);
PixelRect bounds_add_trial(PixelRect bounds, const TrialSpec *spec);

/* A rectangle about the view's center that contains the bounds and a margin, within the view. */
PixelRect bounds_to_crop(PixelRect bounds, const DisplayGeometry *view);
