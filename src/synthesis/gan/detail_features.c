#include "synthesis/gan/detail_features.h"

#include "synthesis/gan/generator.h"

#include <math.h>

enum { SIZE = GAN_IMAGE_SIZE, MAX_KERNEL_SIZE = 4 };

/* A difference d becomes d / sqrt(|d| + COMPRESSION_KNEE), for pixels from -1 to 1. */
static constexpr float COMPRESSION_KNEE = 0.02F;

/* Third differences along x and along y, and the product of the two second differences. */
static const struct {
    int height, width;
    float weights[MAX_KERNEL_SIZE][MAX_KERNEL_SIZE];
} KERNELS[DETAIL_FILTER_COUNT] = {
    {.height = 1, .width = 4, .weights = {{1, -3, 3, -1}}},
    {.height = 4, .width = 1, .weights = {{1}, {-3}, {3}, {-1}}},
    {.height = 3, .width = 3, .weights = {{1, -2, 1}, {-2, 4, -2}, {1, -2, 1}}},
};

typedef float PixelArray[SIZE][SIZE];

ALWAYS_INLINE void compute_rounded_gray(PixelArray gray, Tensor image)
{
    for (int y = 0; y < SIZE; y++)
        for (int x = 0; x < SIZE; x++) {
            float sum = 0;
            for (int c = 0; c < image.channels; c++)
                sum += tensor_get_pixel(image, 0, y, x)[c];
            gray[y][x] = pixel_round_to_8_bits(sum / (float)image.channels);
        }
}

/* Adds the filter's response to `response` or, with TRANSPOSE, its adjoint to `gray`. A response is
 * stored at its kernel's center, and only where the whole kernel lies within the image. */
ALWAYS_INLINE void apply_filter(PixelArray response, PixelArray gray, int filter,
                                Transpose transpose)
{
    int height = KERNELS[filter].height;
    int width = KERNELS[filter].width;
    for (int tap = 0; tap < height * width; tap++) {
        float weight = KERNELS[filter].weights[tap / width][tap % width];
        for (int y = 0; y <= SIZE - height; y++) {
            float *responses = &response[y + (height - 1) / 2][(width - 1) / 2];
            float *pixels = &gray[y + tap / width][tap % width];
#pragma omp simd
            for (int x = 0; x <= SIZE - width; x++) {
                if (transpose == NO_TRANSPOSE)
                    responses[x] += weight * pixels[x];
                else
                    pixels[x] += weight * responses[x];
            }
        }
    }
}

SIMD_DISPATCH static void forward_image(Tensor features, Tensor image)
{
    for (int pixel = 0; pixel < GAN_IMAGE_AREA; pixel++)
        for (int c = 0; c < image.channels; c++)
            tensor_get_pixel(features, 0, 0, pixel)[c] = tensor_get_pixel(image, 0, 0, pixel)[c];
    PixelArray gray;
    compute_rounded_gray(gray, image);
    for (int filter = 0; filter < DETAIL_FILTER_COUNT; filter++) {
        PixelArray response = {};
        apply_filter(response, gray, filter, NO_TRANSPOSE);
        for (int y = 0; y < SIZE; y++) {
#pragma omp simd
            for (int x = 0; x < SIZE; x++)
                response[y][x] /= sqrtf(fabsf(response[y][x]) + COMPRESSION_KNEE);
            for (int x = 0; x < SIZE; x++)
                tensor_get_pixel(features, 0, y, x)[image.channels + filter] = response[y][x];
        }
    }
}

SIMD_DISPATCH static void backward_image(Tensor image_gradient, Tensor feature_gradient,
                                         Tensor image)
{
    PixelArray gray, gray_gradient = {};
    compute_rounded_gray(gray, image);
    for (int filter = 0; filter < DETAIL_FILTER_COUNT; filter++) {
        PixelArray response = {}, gradient;
        apply_filter(response, gray, filter, NO_TRANSPOSE);
        for (int y = 0; y < SIZE; y++) {
            for (int x = 0; x < SIZE; x++)
                gradient[y][x] =
                    tensor_get_pixel(feature_gradient, 0, y, x)[image.channels + filter];
#pragma omp simd
            for (int x = 0; x < SIZE; x++) {
                float base = fabsf(response[y][x]) + COMPRESSION_KNEE;
                gradient[y][x] *= (base + COMPRESSION_KNEE) / (2 * base * sqrtf(base));
            }
        }
        apply_filter(gradient, gray_gradient, filter, TRANSPOSE);
    }
    for (int y = 0; y < SIZE; y++)
        for (int x = 0; x < SIZE; x++)
            for (int c = 0; c < image.channels; c++)
                tensor_get_pixel(image_gradient, 0, y, x)[c] =
                    tensor_get_pixel(feature_gradient, 0, y, x)[c] +
                    gray_gradient[y][x] / (float)image.channels;
}

void detail_features_forward(Tensor features, Tensor images)
{
    for (int i = 0; i < images.count; i++)
        forward_image(tensor_slice(features, i, 1), tensor_slice(images, i, 1));
}

void detail_features_backward(Tensor image_gradient, Tensor feature_gradient, Tensor images)
{
    for (int i = 0; i < images.count; i++)
        backward_image(tensor_slice(image_gradient, i, 1), tensor_slice(feature_gradient, i, 1),
                       tensor_slice(images, i, 1));
}
