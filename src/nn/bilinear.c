#include "nn/bilinear.h"

#include "linalg/scratch_buffer.h"
#include "linalg/vector.h"

#include <math.h>
#include <string.h>

/* The filter along one axis. Output i is the dot product of its `tap_count` weights with the inputs
 * from first_inputs[i] on. */
typedef struct {
    int tap_count;
    int *first_inputs;
    float *weights;
} AxisFilter;

static void axis_filter_clear(AxisFilter *filter)
{
    g_free(filter->first_inputs);
    g_free(filter->weights);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AxisFilter, axis_filter_clear)

static AxisFilter design_filter(int out_count, int in_count)
{
    double step = (double)in_count / out_count;
    double radius = fmax(step, 1);
    int tap_count = MIN((int)ceil(2 * radius), in_count);
    AxisFilter filter = {.tap_count = tap_count,
                         .first_inputs = g_new(int, out_count),
                         .weights = g_new(float, (size_t)out_count *(size_t)tap_count)};
    float *weights = filter.weights;
    for (int i = 0; i < out_count; i++, weights += tap_count) {
        double center = (i + 0.5) * step - 0.5;
        int first = CLAMP((int)floor(center - radius) + 1, 0, in_count - tap_count);
        float sum = 0;
        for (int tap = 0; tap < tap_count; tap++) {
            weights[tap] = (float)MAX(0, 1 - fabs(first + tap - center) / radius);
            sum += weights[tap];
        }
        for (int tap = 0; tap < tap_count; tap++)
            weights[tap] /= sum;
        filter.first_inputs[i] = first;
    }
    return filter;
}

SIMD_DISPATCH static void copy_rows(Matrix out, Matrix in)
{
    for (int y = 0; y < out.rows; y++) {
        float *out_row = matrix_get_row(out, y);
        const float *in_row = matrix_get_row(in, y);
        ptrdiff_t x = 0;
        for (; x + SIMD_WIDTH <= out.columns; x += SIMD_WIDTH)
            f32x8_at(out_row + x) = f32x8_at(in_row + x);
        for (; x < out.columns; x++)
            out_row[x] = in_row[x];
    }
}

/* Zeros, valid until the thread's next call. */
static float *reserve_row(int width)
{
    static thread_local ScratchBuffer scratch;
    return memset(scratch_reserve(&scratch, (size_t)width), 0, (size_t)width * sizeof(float));
}

void bilinear_forward(Matrix out, Matrix in)
{
    if (out.rows == in.rows && out.columns == in.columns) {
        copy_rows(out, in);
        return;
    }
    g_auto(AxisFilter) vertical = design_filter(out.rows, in.rows);
    g_auto(AxisFilter) horizontal = design_filter(out.columns, in.columns);
    for (int y = 0; y < out.rows; y++) {
        float *row = reserve_row(in.columns);
        for (int tap = 0; tap < vertical.tap_count; tap++)
            vector_add_scaled(row, vertical.weights[y * vertical.tap_count + tap],
                              matrix_get_row(in, vertical.first_inputs[y] + tap),
                              (size_t)in.columns);
        const float *weights = horizontal.weights;
        for (int x = 0; x < out.columns; x++) {
            float sum = 0;
            for (int tap = 0; tap < horizontal.tap_count; tap++)
                sum += *weights++ * row[horizontal.first_inputs[x] + tap];
            matrix_get_row(out, y)[x] = sum;
        }
    }
}

void bilinear_backward(Matrix in_gradient, Matrix out_gradient)
{
    if (out_gradient.rows == in_gradient.rows && out_gradient.columns == in_gradient.columns) {
        copy_rows(in_gradient, out_gradient);
        return;
    }
    g_auto(AxisFilter) vertical = design_filter(out_gradient.rows, in_gradient.rows);
    g_auto(AxisFilter) horizontal = design_filter(out_gradient.columns, in_gradient.columns);
    size_t width = (size_t)in_gradient.columns;
    for (int y = 0; y < in_gradient.rows; y++)
        memset(matrix_get_row(in_gradient, y), 0, width * sizeof(float));
    for (int y = 0; y < out_gradient.rows; y++) {
        float *row = reserve_row(in_gradient.columns);
        const float *gradients = matrix_get_row(out_gradient, y);
        /* Taps are the outer loop, so that consecutive additions go to different elements. */
        for (int tap = 0; tap < horizontal.tap_count; tap++)
            for (int x = 0; x < out_gradient.columns; x++)
                row[horizontal.first_inputs[x] + tap] +=
                    horizontal.weights[x * horizontal.tap_count + tap] * gradients[x];
        for (int tap = 0; tap < vertical.tap_count; tap++)
            vector_add_scaled(matrix_get_row(in_gradient, vertical.first_inputs[y] + tap),
                              vertical.weights[y * vertical.tap_count + tap], row, width);
    }
}
