/* A penalty on the difference between the generator's and the training images' mean and covariance
 * of 8x8 patches. The patches are whitened, so that faint high frequencies count as much as low
 * ones, and scaled to unit contrast, so that smooth regions count as much as edges. They start at
 * multiples of 4 pixels, so the moments include any pattern that is locked to the generator's
 * cells. A small critic finds such a pattern slowly, and a classifier finds it at once. */
#pragma once

#include "nn/parameter_layout.h"
#include "synthesis/image_batch.h"

typedef struct {
    Matrix whitening, target;
    ParameterLayout layout; /* of `difference`, for checkpoints */
    float *difference;      /* the moving average of the generator's moments minus the target */
    ScratchBuffer patches, whitened, scales;
} PatchMoments;

/* Measures the target. */
PatchMoments *patch_moments_new(ImageBatch training);
void patch_moments_free(PatchMoments *moments);

/* Updates `difference` with `images`, and adds the gradient of 0.02 |difference|^2 / 2 to
 * `image_gradient`, as if all of the average came from them. Runs on the calling thread. */
void patch_moments_add_gradient(Tensor image_gradient, Tensor images, PatchMoments *moments);
