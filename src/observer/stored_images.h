/* Loads the images that a fit's trials name by their hashes. */
#pragma once

#include "observer/fit_trial.h"
#include "store/study.h"

/* Called with the first image that is loaded, so that data past a limit are refused at once. */
typedef bool (*ImageCheckFunc)(void *context, const Image *image, int image_count, GError **error);

typedef struct {
    Study *study;
    const char *directory; /* to search instead of the study's images; or NULL */
    const char *log_path;  /* for messages; or NULL */
    ImageCheckFunc check_image;
    void *context;
} StoredImageSource;

/* A new table of each hash's luminance image. Fails unless all have one size. `trials` is a
 * non-empty array of FitTrial. */
GHashTable *stored_images_load(const GArray *trials, const StoredImageSource *source,
                               GError **error);
