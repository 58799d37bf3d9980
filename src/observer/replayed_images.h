/* The pixels of a fit's trials as they were shown, drawn again from the study's log. `trials` is
 * an array of FitTrial, of one observer. */
#pragma once

#include "observer/fit_trial.h"
#include "session/stimulus_view.h"
#include "store/study.h"

typedef struct {
    StimulusView view; /* that holds every trial's stimulus; its panel_count is 0 if none has one */
    bool has_one_screen;
    /* The stored images have one size within the limit, and say all that differs between trials:
     * each was shown in the same way, and without a pattern. */
    bool has_sufficient_images;
} ReplaySurvey;

/* Resolves every trial, without drawing. The view's reduction is the smallest that keeps the images
 * within the models' limits. */
bool replayed_images_survey(ReplaySurvey *survey, Study *study, const char *observer,
                            const GArray *trials, GError **error);

/* Sets each trial's image_hash, and returns a new table of each hash's image. */
GHashTable *replayed_images_draw(const StimulusView *view, Study *study, const char *observer,
                                 GArray *trials, GError **error);
