#include "synthesis/gan/upsampling.h"

/* A chunk of samples has about this many input cells, so that its taps stay in the cache. The
 * weight gradient sums over cells, so it gains from larger chunks. */
enum { FORWARD_CHUNK_CELLS = 96, BACKWARD_CHUNK_CELLS = 192 };

typedef enum { SCATTER_TAPS, GATHER_TAPS } TapDirection;

/* Transfers the taps of the input cell at (y, x) that lie within `sample`. */
ALWAYS_INLINE void transfer_cell(float *taps, Tensor sample, int y, int x, int kernel_size,
                                 TapDirection direction)
{
    int top = upsampling_get_output_position(y, 0, kernel_size);
    int left = upsampling_get_output_position(x, 0, kernel_size);
    int first_column = MAX(left, 0);
    int count = (MIN(left + kernel_size, sample.size) - first_column) * sample.stride;
    for (int row = MAX(top, 0); row < MIN(top + kernel_size, sample.size); row++) {
        float *values =
            taps + (ptrdiff_t)((row - top) * kernel_size + first_column - left) * sample.stride;
        float *pixels = tensor_get_pixel(sample, 0, row, first_column);
#pragma omp simd
        for (int i = 0; i < count; i++) {
            if (direction == SCATTER_TAPS)
                pixels[i] += values[i];
            else
                values[i] += pixels[i];
        }
    }
}

ALWAYS_INLINE void transfer_taps(Tensor taps, Tensor out, int kernel_size, TapDirection direction)
{
    for (int index = 0; index < taps.count; index++)
        for (int y = 0; y < taps.size; y++)
            for (int x = 0; x < taps.size; x++)
                transfer_cell(tensor_get_pixel(taps, index, y, x), tensor_slice(out, index, 1), y,
                              x, kernel_size, direction);
}

SIMD_DISPATCH static void scatter_taps(Tensor out, Tensor taps, int kernel_size)
{
    matrix_set_zero(tensor_flatten(out));
    transfer_taps(taps, out, kernel_size, SCATTER_TAPS);
}

SIMD_DISPATCH static void gather_taps(Tensor taps, Tensor out, int kernel_size)
{
    matrix_set_zero(tensor_flatten(taps));
    transfer_taps(taps, out, kernel_size, GATHER_TAPS);
}

/* In the calling thread's scratch memory. */
static Tensor reserve_taps(Tensor in, const Dense *dense)
{
    static thread_local ScratchBuffer buffer;
    return tensor_reserve_padded(&buffer, in.count, in.size, dense->out_features);
}

void upsampling_forward(Tensor out, Tensor in, const Dense *dense, int kernel_size)
{
    int chunk_size = MAX(1, FORWARD_CHUNK_CELLS / (in.size * in.size));
    for (int first = 0; first < in.count; first += chunk_size) {
        Tensor chunk = tensor_slice(in, first, chunk_size);
        Tensor taps = reserve_taps(chunk, dense);
        dense_forward(tensor_as_matrix(taps), tensor_as_matrix(chunk), dense, NULL);
        scatter_taps(tensor_slice(out, first, chunk_size), taps, kernel_size);
    }
}

void upsampling_backward(Tensor in_gradient, float *gradients, Tensor in, Tensor out_gradient,
                         const Dense *dense, int kernel_size)
{
    int chunk_size = MAX(1, BACKWARD_CHUNK_CELLS / (in.size * in.size));
    for (int first = 0; first < in.count; first += chunk_size) {
        Tensor chunk = tensor_slice(in, first, chunk_size);
        Tensor taps = reserve_taps(chunk, dense);
        gather_taps(taps, tensor_slice(out_gradient, first, chunk_size), kernel_size);
        dense_backward_weights(gradients, tensor_as_matrix(chunk), tensor_as_matrix(taps), dense);
        dense_backward_input(tensor_as_matrix(tensor_slice(in_gradient, first, chunk_size)),
                             tensor_as_matrix(taps), dense);
    }
}
