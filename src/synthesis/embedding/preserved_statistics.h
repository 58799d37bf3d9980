/* Statistics of an image that the embedding keeps near their initial values. Each is measured on a
 * subset of the pixels, so that only part of the generator is evaluated. */
#pragma once

#include "synthesis/embedding/hog_loss.h"

/* Of pixels from 0 to 1. */
typedef enum {
    PRESERVED_CONTRAST, /* the standard deviation of a subsample of the image */
    PRESERVED_MEAN,     /* of the same subsample */
    PRESERVED_DETAIL,   /* the log mean absolute difference of adjacent pixels around the contour */
    PRESERVED_STATISTIC_COUNT,
} PreservedStatistic;

/* Sets the [32][32] `mask` of the pixels to measure. `contour` is as for hog_loss_new. */
void preserved_statistic_select_pixels(bool *mask, PreservedStatistic statistic,
                                       const float *contour);

/* Returns the statistic of the image `row`, and sets its gradient at the pixels in `mask`. */
float preserved_statistic_evaluate(HogPixels gradient, HogPixels pixels, int row,
                                   PreservedStatistic statistic, const bool *mask);
