#include "synthesis/gan/patch_moments.h"

#include "linalg/eigen.h"
#include "linalg/vector.h"
#include "synthesis/gan/generator.h"

#include <math.h>

enum {
    SIZE = 8,
    AREA = SIZE * SIZE,
    STRIDE = 4,
    POSITION_COUNT = (GAN_IMAGE_SIZE - SIZE) / STRIDE + 1, /* along one axis */
    PATCHES_PER_IMAGE = POSITION_COUNT * POSITION_COUNT,
    MAX_TARGET_IMAGES = 24000,
};

/* Added to every normalized patch, so that the second moments include the first. */
static constexpr float MEAN_TERM = 0.375F;
static constexpr float PENALTY_WEIGHT = 0.02F;
/* The weight of one batch in the moving average. */
static constexpr float AVERAGING_WEIGHT = 0.1F;
/* Added to a whitened patch's mean square, which is 1 on average. */
static constexpr float CONTRAST_EPSILON = 0.003F;
/* Of rounding to 8 bits, for pixels from -1 to 1. It bounds the gain of the whitening. */
static constexpr float ROUNDING_VARIANCE = 1 / (12 * 127.5F * 127.5F);

/* Adds the gray patches of `images` to `patches` or, with TRANSPOSE, the adjoint to `images`. */
static void transfer_patches(Matrix patches, Tensor images, Transpose transpose)
{
    float weight = 1 / (float)images.channels;
    for (int row = 0; row < patches.rows; row++) {
        int position = row % PATCHES_PER_IMAGE;
        const Tensor image = tensor_slice(images, row / PATCHES_PER_IMAGE, 1);
        float *corner = tensor_get_pixel(image, 0, position / POSITION_COUNT * STRIDE,
                                         position % POSITION_COUNT * STRIDE);
        float *patch = matrix_get_row(patches, row);
        for (int c = 0; c < images.channels; c++)
            for (ptrdiff_t i = 0; i < AREA; i++) {
                float *pixel = corner + (i / SIZE * GAN_IMAGE_SIZE + i % SIZE) * images.stride + c;
                if (transpose == NO_TRANSPOSE)
                    patch[i] += weight * *pixel;
                else
                    *pixel += weight * patch[i];
            }
    }
}

static Matrix reserve_patches(ScratchBuffer *buffer, Tensor images)
{
    return tensor_as_matrix(tensor_reserve_padded(buffer, images.count, POSITION_COUNT, AREA));
}

ALWAYS_INLINE void add_constant(float *values, float constant)
{
    for (int i = 0; i < AREA; i++)
        values[i] += constant;
}

ALWAYS_INLINE void subtract_mean(float *values)
{
    float sum = 0;
    for (int i = 0; i < AREA; i++)
        sum += values[i];
    add_constant(values, -sum / AREA);
}

/* The rounding passes the gradient unchanged. */
SIMD_DISPATCH static Matrix extract_patches(Tensor images, PatchMoments *moments)
{
    Matrix patches = reserve_patches(&moments->patches, images);
    matrix_set_zero(patches);
    transfer_patches(patches, images, NO_TRANSPOSE);
    for (int row = 0; row < patches.rows; row++) {
        float *patch = matrix_get_row(patches, row);
        for (int i = 0; i < AREA; i++)
            patch[i] = pixel_round_to_8_bits(patch[i]);
        subtract_mean(patch);
    }
    return patches;
}

/* Each patch's mean is replaced by MEAN_TERM. */
static Matrix extract_normalized_patches(Tensor images, PatchMoments *moments)
{
    Matrix whitened = reserve_patches(&moments->whitened, images);
    matrix_multiply(whitened, OUTPUT_OVERWRITE, extract_patches(images, moments), NO_TRANSPOSE,
                    moments->whitening, NO_TRANSPOSE);
    float *scales = scratch_reserve(&moments->scales, (size_t)whitened.rows);
    for (int row = 0; row < whitened.rows; row++) {
        float *patch = matrix_get_row(whitened, row);
        scales[row] = 1 / sqrtf(vector_dot(patch, patch, AREA) / AREA + CONTRAST_EPSILON);
        vector_scale(patch, scales[row], AREA);
        add_constant(patch, MEAN_TERM);
    }
    return whitened;
}

/* sums += weight * the mean outer product of the rows. */
static void add_second_moments(float *sums, float weight, Matrix patches)
{
    float products[AREA * AREA];
    matrix_multiply(matrix_view_padded(products, AREA, AREA), OUTPUT_OVERWRITE, patches, TRANSPOSE,
                    patches, NO_TRANSPOSE);
    vector_add_scaled(sums, weight / (float)patches.rows, products, G_N_ELEMENTS(products));
}

/* Samples `training` at even intervals, because image directories are often sorted by class. */
static Matrix measure_second_moments(ImageBatch training, Matrix (*extract)(Tensor, PatchMoments *),
                                     PatchMoments *moments)
{
    Matrix sums = matrix_new(AREA, AREA);
    g_auto(ScratchBuffer) buffer = {};
    Tensor image = tensor_reserve_unpadded(&buffer, 1, GAN_IMAGE_SIZE, training.channels);
    int count = MIN(training.count, MAX_TARGET_IMAGES);
    for (int i = 0; i < count; i++) {
        image_batch_to_tensor(image, training, (int)((int64_t)i * training.count / count));
        add_second_moments(sums.data, 1 / (float)count, extract(image, moments));
    }
    return sums;
}

/* The symmetric inverse square root of `covariance`, which it overwrites, with constant patches
 * mapped to zero. */
static Matrix compute_whitening(Matrix covariance)
{
    float variances[AREA], vector_values[AREA * AREA];
    Matrix vectors = matrix_view_padded(vector_values, AREA, AREA);
    if (!eigen_find_largest(variances, vectors, covariance))
        g_assert_not_reached(); /* the matrix is finite and symmetric */
    for (int row = 0; row < AREA; row++) {
        float *vector = matrix_get_row(vectors, row);
        subtract_mean(vector);
        vector_scale(vector, powf(MAX(variances[row], ROUNDING_VARIANCE), -0.25F), AREA);
    }
    Matrix whitening = matrix_new(AREA, AREA);
    matrix_multiply(whitening, OUTPUT_OVERWRITE, vectors, TRANSPOSE, vectors, NO_TRANSPOSE);
    return whitening;
}

PatchMoments *patch_moments_new(ImageBatch training)
{
    PatchMoments *moments = g_new0(PatchMoments, 1);
    Matrix covariance = measure_second_moments(training, extract_patches, moments);
    moments->whitening = compute_whitening(covariance);
    g_aligned_free(covariance.data);
    moments->target = measure_second_moments(training, extract_normalized_patches, moments);
    parameter_layout_add(&moments->layout, "moments", "difference",
                         parameter_spec_per_channel(AREA * AREA, 1, 0, 0));
    moments->difference = simd_alloc_floats(moments->layout.size);
    return moments;
}

void patch_moments_free(PatchMoments *moments)
{
    if (!moments)
        return;
    g_aligned_free(moments->whitening.data);
    g_aligned_free(moments->target.data);
    g_aligned_free(moments->difference);
    parameter_layout_clear(&moments->layout);
    scratch_clear(&moments->patches);
    scratch_clear(&moments->whitened);
    scratch_clear(&moments->scales);
    g_free(moments);
}

void patch_moments_add_gradient(Tensor image_gradient, Tensor images, PatchMoments *moments)
{
    Matrix normalized = extract_normalized_patches(images, moments);
    vector_scale(moments->difference, 1 - AVERAGING_WEIGHT, moments->layout.size);
    vector_add_scaled(moments->difference, -AVERAGING_WEIGHT, moments->target.data,
                      moments->layout.size);
    add_second_moments(moments->difference, AVERAGING_WEIGHT, normalized);

    Matrix gradient = reserve_patches(&moments->patches, images);
    matrix_multiply(gradient, OUTPUT_OVERWRITE, normalized, NO_TRANSPOSE,
                    matrix_view_padded(moments->difference, AREA, AREA), NO_TRANSPOSE);
    for (int row = 0; row < gradient.rows; row++) {
        float *patch = matrix_get_row(normalized, row);
        float *values = matrix_get_row(gradient, row);
        add_constant(patch, -MEAN_TERM);
        vector_add_scaled(values, -vector_dot(patch, values, AREA) / AREA, patch, AREA);
        vector_scale(values, 2 * PENALTY_WEIGHT * moments->scales.data[row] / (float)gradient.rows,
                     AREA);
    }
    Matrix patch_gradient = normalized;
    matrix_multiply(patch_gradient, OUTPUT_OVERWRITE, gradient, NO_TRANSPOSE, moments->whitening,
                    NO_TRANSPOSE);
    transfer_patches(patch_gradient, image_gradient, TRANSPOSE);
}
