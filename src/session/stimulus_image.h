/* The stimulus of a stored trial that has no image of its own, such as a Gabor in noise. */
#pragma once

#include "session/stimulus_canvas.h"
#include "session/stored_session.h"
#include "stimuli/trial_noise.h"

typedef struct StimulusRenderer StimulusRenderer;

/* The study must outlive it. It opens OpenGL when it first draws. */
StimulusRenderer *stimulus_renderer_new(Study *study);
void stimulus_renderer_free(StimulusRenderer *renderer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StimulusRenderer, stimulus_renderer_free)

/* Identifies a trial as an export does. */
typedef struct {
    const char *observer, *protocol;
    int session, trial;
} TrialKey;

/* `trial` is valid until the renderer's next call. This does not use OpenGL. */
bool stimulus_renderer_resolve(StimulusRenderer *renderer, const TrialKey *key,
                               ResolvedTrial *trial, GError **error);

/* A new image of linear luminance, before calibration and dither: the first frame of each stimulus
 * phase, from left to right. All are cropped to the smallest rectangle that holds their items,
 * except those that the trial's first phase also shows. It is one pixel of the background if there
 * are none. */
Image *stimulus_renderer_draw(StimulusRenderer *renderer, const TrialKey *key, GError **error);

/* As trial_noise_compute. It does not use OpenGL. */
bool stimulus_renderer_compute_noise(StimulusRenderer *renderer, const TrialKey *key, int max_size,
                                     TrialNoise *noise, GError **error);
