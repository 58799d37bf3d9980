/* Draws part of a resolved trial's scenes into memory, as linear luminance before calibration and
 * dither. */
#pragma once

#include "display/display.h"
#include "protocol/resolver_types.h"
#include "store/stimuli.h"

/* All that determines a trial's frames. It borrows the resolver and the stimulus. */
typedef struct ResolvedTrial {
    const Resolver *resolver;
    const Stimulus *stimulus;
    uint64_t seed;
    int64_t first_refreshes[TRIAL_MAX_PHASES]; /* of each phase, from the trial's first */
} ResolvedTrial;

/* For a trial whose phases last as long as planned. */
ResolvedTrial resolved_trial_plan(const Resolver *resolver, const Stimulus *stimulus);

/* Builds the scene of that refresh of the phase, with the mouse and the gaze at the center. */
void resolved_trial_build_scene(Scene *scene, const ResolvedTrial *trial, int phase, int frame);

/* The smallest rectangle that holds the items of the stimulus phases before `end_phase`, except
 * those that the first phase also shows. It is empty if there are none. */
PixelRect resolved_trial_find_crop(const ResolvedTrial *trial, int end_phase);

/* Initialize with {}. It opens OpenGL when it is first prepared, and only one may have done so at a
 * time. */
typedef struct StimulusCanvas {
    DisplayDevice *display; /* at least as large as every crop so far */
} StimulusCanvas;

void stimulus_canvas_clear(StimulusCanvas *canvas);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StimulusCanvas, stimulus_canvas_clear)

/* Before drawing scenes of that trial, with a crop of that size. */
bool stimulus_canvas_prepare(StimulusCanvas *canvas, const ResolvedTrial *trial, PixelRect crop,
                             GError **error);

/* A new image of the crop: gray if every pixel is, and otherwise RGB. */
Image *stimulus_canvas_draw(const StimulusCanvas *canvas, const Scene *scene, Eye eye,
                            PixelRect crop);
