#include "synthesis/embedding/preserved_statistics.h"

#include <math.h>

enum { SIZE = GAN_IMAGE_SIZE };

/* The detail is measured from this far from the contour, in pixels, to that far. */
static constexpr float MIN_DETAIL_DISTANCE = 3.5F;
static constexpr float MAX_DETAIL_DISTANCE = 10.0F;
/* Added to the mean absolute difference: about one 8-bit code. */
static constexpr float DETAIL_EPSILON = 0.004F;

/* Selects one 2x2 block in each root cell, at a position that varies between cells. */
static void select_subsample(bool *mask)
{
    enum { CELL_SIZE = SIZE / GENERATOR_ROOT_SIZE, BLOCK_SIZE = 2 };
    for (int cell = 0; cell < GENERATOR_ROOT_CELLS; cell++) {
        int morton_code = cell * 7 % 16;
        int block_x = (morton_code & 1) | (morton_code >> 1 & 2);
        int block_y = (morton_code >> 1 & 1) | (morton_code >> 2 & 2);
        int left = cell % GENERATOR_ROOT_SIZE * CELL_SIZE + block_x * BLOCK_SIZE;
        int top = cell / GENERATOR_ROOT_SIZE * CELL_SIZE + block_y * BLOCK_SIZE;
        for (int i = 0; i < BLOCK_SIZE * BLOCK_SIZE; i++)
            mask[(top + i / BLOCK_SIZE) * SIZE + left + i % BLOCK_SIZE] = true;
    }
}

static float find_contour_distance(int pixel, const float *contour)
{
    int min_square = 2 * SIZE * SIZE;
    for (int other = 0; other < GAN_IMAGE_AREA; other++) {
        int y = other / SIZE - pixel / SIZE;
        int x = other % SIZE - pixel % SIZE;
        if (contour[other] > 0.5F)
            min_square = MIN(min_square, x * x + y * y);
    }
    return sqrtf((float)min_square);
}

void preserved_statistic_select_pixels(bool *mask, PreservedStatistic statistic,
                                       const float *contour)
{
    if (statistic != PRESERVED_DETAIL) {
        select_subsample(mask);
        return;
    }
    for (int pixel = 0; pixel < GAN_IMAGE_AREA; pixel++) {
        float distance = find_contour_distance(pixel, contour);
        mask[pixel] = distance >= MIN_DETAIL_DISTANCE && distance <= MAX_DETAIL_DISTANCE;
    }
}

static float evaluate_moment(HogPixels gradient, HogPixels pixels, int row, bool is_mean,
                             const bool *mask)
{
    float sum = 0, square_sum = 0, count = 0;
    for (int pixel = 0; pixel < GAN_IMAGE_AREA; pixel++)
        if (mask[pixel]) {
            float value = pixels[pixel][row];
            sum += value;
            square_sum += value * value;
            count++;
        }
    float mean = sum / count;
    float contrast = sqrtf(MAX(square_sum / count - mean * mean, 1e-6F));
    for (int pixel = 0; pixel < GAN_IMAGE_AREA; pixel++)
        if (mask[pixel])
            gradient[pixel][row] =
                is_mean ? 1 / count : (pixels[pixel][row] - mean) / (count * contrast);
    return is_mean ? mean : contrast;
}

static float evaluate_detail(HogPixels gradient, HogPixels pixels, int row, const bool *mask)
{
    float signs[GAN_IMAGE_AREA] = {};
    float sum = 0, count = 0;
    for (int pixel = 0; pixel < GAN_IMAGE_AREA; pixel++)
        for (int axis = 0; mask[pixel] && axis < 2; axis++) {
            int position = axis == 0 ? pixel % SIZE : pixel / SIZE;
            int neighbor = pixel + (axis == 0 ? 1 : SIZE);
            if (position == SIZE - 1 || !mask[neighbor])
                continue;
            float difference = pixels[neighbor][row] - pixels[pixel][row];
            sum += fabsf(difference);
            count++;
            signs[neighbor] += copysignf(1, difference);
            signs[pixel] -= copysignf(1, difference);
        }
    /* A contour that fills the image leaves no pair to measure. */
    count = MAX(count, 1);
    float detail = sum / count + DETAIL_EPSILON;
    for (int pixel = 0; pixel < GAN_IMAGE_AREA; pixel++)
        gradient[pixel][row] = signs[pixel] / (count * detail);
    return logf(detail);
}

float preserved_statistic_evaluate(HogPixels gradient, HogPixels pixels, int row,
                                   PreservedStatistic statistic, const bool *mask)
{
    if (statistic == PRESERVED_DETAIL)
        return evaluate_detail(gradient, pixels, row, mask);
    return evaluate_moment(gradient, pixels, row, statistic == PRESERVED_MEAN, mask);
}
