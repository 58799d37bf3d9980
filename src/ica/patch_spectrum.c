#include "ica/patch_spectrum.h"

#include "linalg/scratch_buffer.h"

#include <math.h>

Matrix patch_transform(const float *patch, Matrix vertical, Matrix horizontal)
{
    static thread_local ScratchBuffer half_buffer, block_buffer;
    int size = vertical.columns;
    Matrix pixels = {.data = (float *)patch, .rows = size, .columns = size, .stride = size};
    Matrix half = matrix_view_padded(NULL, vertical.rows, size);
    Matrix blocks = matrix_view_padded(NULL, vertical.rows, horizontal.rows);
    half.data = scratch_reserve(&half_buffer, matrix_count_floats(half));
    blocks.data = scratch_reserve(&block_buffer, matrix_count_floats(blocks));
    matrix_multiply(half, OUTPUT_OVERWRITE, vertical, NO_TRANSPOSE, pixels, NO_TRANSPOSE);
    matrix_multiply(blocks, OUTPUT_OVERWRITE, half, NO_TRANSPOSE, horizontal, TRANSPOSE);
    return blocks;
}

PatchDft patch_dft_create(int size, int period)
{
    int row_count = period / 2 + 1;
    Matrix basis = matrix_new(2 * row_count, size);
    for (int row = 0; row < row_count; row++)
        for (int i = 0; i < size; i++) {
            double angle = -2 * M_PI * (row * i % period) / period;
            matrix_get_row(basis, row)[i] = (float)cos(angle);
            matrix_get_row(basis, row_count + row)[i] = (float)sin(angle);
        }
    return (PatchDft){.period = period, .row_count = row_count, .basis = basis};
}

void patch_dft_clear(PatchDft *dft)
{
    g_clear_pointer(&dft->basis.data, g_aligned_free);
}

SIMD_DISPATCH void patch_dft_compute_power(float *power, const float *patch, const PatchDft *dft)
{
    Matrix blocks = patch_transform(patch, dft->basis, dft->basis);
    int n = dft->row_count, period = dft->period;
    for (int row = 0; row < n; row++, power += period) {
        const float *upper = matrix_get_row(blocks, row), *lower = matrix_get_row(blocks, n + row);
#pragma omp simd
        for (int x = 0; x < n; x++) {
            float real = upper[x] - lower[n + x], imaginary = upper[n + x] + lower[x];
            power[x] = real * real + imaginary * imaginary;
        }
        /* A negative frequency conjugates the horizontal basis. */
#pragma omp simd
        for (int x = 1; x <= period - n; x++) {
            float real = upper[x] + lower[n + x], imaginary = lower[x] - upper[n + x];
            power[period - x] = real * real + imaginary * imaginary;
        }
    }
}
