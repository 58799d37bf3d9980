/* Low-order statistics for comparing generated images with natural ones. */
#pragma once

#include "synthesis/gan/generator.h"

/* Where two adjacent pixels lie in the generator's grid of cells. A border counts only as the
 * largest kind that it is. */
typedef enum { BORDER_8_PX, BORDER_4_PX, BORDER_2_PX, BORDER_NONE, BORDER_KIND_COUNT } BorderKind;

/* Of gray values from -1 to 1, averaged over the images. */
typedef struct {
    double rms_contrast;

    /* Of log power against log frequency, from 2 to 14 cycles per image, with a Hann window. */
    double spectral_slope;

    /* The mean absolute difference of adjacent pixels, which reveals checkerboard artifacts. */
    double neighbor_differences[BORDER_KIND_COUNT];

    /* The mean absolute third difference of four pixels in a line, by the border between the middle
     * two. It is zero on a smooth gradient, so it reveals seams that first differences miss. */
    double third_differences[BORDER_KIND_COUNT];

    /* The fraction of 4x4 windows whose standard deviation is under two 8-bit codes. */
    double smooth_fraction;
} ImageStatistics;

/* `images` is 32x32. Gray is the mean of the channels. */
ImageStatistics image_statistics_compute(Tensor images);
