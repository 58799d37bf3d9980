/* One gray image for each trial of an experiment, all of one size and of the same part of the
 * screen. It has a panel for each stimulus phase up to the end of the main response, from left to
 * right; on a stereo display, the left eye's and then the right's. A panel is the phase's middle
 * refresh or, with dynamic noise, the mean of all its refreshes. */
#pragma once

#include "base/json.h"
#include "image/image.h"
#include "protocol/geometry.h"
#include "scene/rect.h"

/* session/stimulus_canvas.h defines them. */
typedef struct ResolvedTrial ResolvedTrial;
typedef struct StimulusCanvas StimulusCanvas;

/* All zeros until a trial is included. */
typedef struct {
    DisplayGeometry screen; /* of the first trial, without its times */
    PixelRect crop;         /* from the center of an eye's view */
    int panel_count;
    int reduction; /* screen pixels on the side of an image pixel; the caller sets it */
} StimulusView;

/* Widens the view, so that it shows all of that trial's stimulus. */
void stimulus_view_include(StimulusView *view, const ResolvedTrial *trial);

/* Whether the trial's screen has the size, in pixels and in degrees, of the view's. */
bool stimulus_view_has_screen(const StimulusView *view, const ResolvedTrial *trial);

/* Of its images. */
int stimulus_view_get_width(const StimulusView *view);
int stimulus_view_get_height(const StimulusView *view);

/* A new image. The panels that the trial does not fill show its background. */
Image *stimulus_view_draw(const StimulusView *view, StimulusCanvas *canvas,
                          const ResolvedTrial *trial, GError **error);

json_t *stimulus_view_to_json(const StimulusView *view);

/* False unless `object` has that form, and describes a view that can be drawn. */
bool stimulus_view_from_json(StimulusView *view, const json_t *object);
