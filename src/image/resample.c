#include "image/resample.h"

#include <math.h>

/* The weights of one output sample, for source indices first to first + count - 1. */
typedef struct {
    int first, count;
    const float *weights;
} Taps;

/* Integral of the unit triangle from -infinity to x. */
static double integrate_triangle(double x)
{
    x = CLAMP(x, -1, 1);
    return x < 0 ? (1 + x) * (1 + x) / 2 : 1 - (1 - x) * (1 - x) / 2;
}

/* Returns [output_size] taps, in one allocation with their weights. Each source pixel is weighted
 * by the filter's integral over its width, so every pixel has the same total weight. */
static Taps *compute_taps(int source_size, int output_size)
{
    double scale = (double)source_size / output_size;
    size_t max_count = (size_t)(2 * scale) + 3;
    Taps *taps = g_malloc0_n((size_t)output_size, sizeof(Taps) + max_count * sizeof(float));
    float *weights = (float *)(taps + output_size);
    for (int i = 0; i < output_size; i++, weights += max_count) {
        if (source_size == output_size) {
            weights[0] = 1;
            taps[i] = (Taps){.first = i, .count = 1, .weights = weights};
            continue;
        }
        double center = (i + 0.5) * scale;
        int begin = (int)floor(center - scale);
        int end = (int)ceil(center + scale);
        int first = MAX(begin, 0);
        int last = MIN(end, source_size) - 1;
        for (int j = begin; j < end; j++) {
            int mirrored = j < 0 ? -1 - j : MIN(j, 2 * source_size - 1 - j);
            weights[CLAMP(mirrored, first, last) - first] +=
                (float)(integrate_triangle((j + 1 - center) / scale) -
                        integrate_triangle((j - center) / scale));
        }
        taps[i] = (Taps){.first = first, .count = last - first + 1, .weights = weights};
    }
    return taps;
}

/* Adds a row of the source to `sums`, with its colors premultiplied by alpha. */
static void accumulate_row(float *sums, const Image *source, int y, float weight)
{
    size_t sample_count = (size_t)source->width * (size_t)source->channel_count;
    const uint16_t *input = source->pixels + (size_t)y * sample_count;
    if (source->channel_count == 4) {
        for (size_t i = 0; i < sample_count; i++)
            sums[i] +=
                weight * (float)input[i] * (i % 4 == 3 ? 1 : (float)input[i | 3] / IMAGE_WHITE);
        return;
    }
#pragma omp simd
    for (size_t i = 0; i < sample_count; i++)
        sums[i] += weight * (float)input[i];
}

static void filter_pixel(uint16_t *pixel, const float *row, const Taps *columns, int channel_count)
{
    double sums[4] = {};
    for (int c = 0; c < channel_count; c++)
        for (int i = 0; i < columns->count; i++)
            sums[c] += (double)columns->weights[i] * row[(columns->first + i) * channel_count + c];
    for (int c = 0; c < 3 && sums[3] > 0; c++)
        sums[c] *= IMAGE_WHITE / sums[3];
    for (int c = 0; c < channel_count; c++)
        pixel[c] = (uint16_t)MIN(sums[c] + 0.5, IMAGE_WHITE);
}

Image *image_downsample(const Image *source, int width, int height)
{
    g_autofree Taps *column_taps = compute_taps(source->width, width);
    g_autofree Taps *row_taps = compute_taps(source->height, height);
    int channel_count = source->channel_count;
    size_t sample_count = (size_t)source->width * (size_t)channel_count;
    g_autofree float *row = g_new(float, sample_count);
    Image *output = image_new_with_channels(width, height, channel_count);
    uint16_t *pixel = output->pixels;
    for (const Taps *rows = row_taps; rows < row_taps + height; rows++) {
        memset(row, 0, sample_count * sizeof *row);
        for (int i = 0; i < rows->count; i++)
            accumulate_row(row, source, rows->first + i, rows->weights[i]);
        for (int x = 0; x < width; x++, pixel += channel_count)
            filter_pixel(pixel, row, &column_taps[x], channel_count);
    }
    return output;
}
