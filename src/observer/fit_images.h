/* Gives a fit's trials their images, stored or replayed, and so completes its task. */
#pragma once

#include "observer/fit_trial.h"
#include "observer/model.h"
#include "store/study.h"

typedef enum {
    FIT_PIXELS_AUTO, /* the stored images, unless they do not say all that the trials showed */
    FIT_PIXELS_STORED,
    FIT_PIXELS_REPLAYED,
} FitPixels;

typedef struct {
    Study *study;
    const char *observer;
    FitPixels pixels;
    const char *image_directory; /* to search instead of the study's images; or NULL */
    const char *log_path;        /* that the trials come from; or NULL */
    int scale_count;             /* 0 for the default */
    const ModelKindSet *models;  /* whose memory is checked */
} FitImageSource;

/* Fails with ERROR_LIMIT if the image is too large for the models. */
bool fit_images_check_size(const Image *image, GError **error);

/* Returns a new table of the image of each trial's image_hash, which it may set. `trials` is a
 * non-empty array of FitTrial. `task` has its responses and, if the trials are to be replayed in a
 * known view, that view; the rest of it is set. */
GHashTable *fit_images_load(ObserverTask *task, GArray *trials, const FitImageSource *source,
                            GError **error);
