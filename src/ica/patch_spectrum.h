/* Separable complex transforms of one small real patch, as two matrix products. Up to 64 pixels
 * that is faster than an FFT of arbitrary size. */
#pragma once

#include "linalg/matrix.h"

#include <complex.h>

/* A complex [n][size] matrix is stored as [2 n][size]: the real parts, and then the imaginary. */

/* Returns vertical * patch * horizontal', for two such matrices, as four [n][n] blocks of the
 * products of their parts. It is valid until the thread's next call. */
Matrix patch_transform(const float *patch, Matrix vertical, Matrix horizontal);

/* An element of patch_transform's result. */
static inline float complex patch_transform_get_element(Matrix blocks, int row, int column)
{
    int n = blocks.rows / 2;
    const float *upper = matrix_get_row(blocks, row) + column;
    const float *lower = matrix_get_row(blocks, n + row) + column;
    return (upper[0] - lower[n]) + (upper[n] + lower[0]) * I;
}

/* The discrete Fourier transform of a patch that is padded with zeros to `period` pixels. */
typedef struct {
    int period;
    int row_count; /* of the spectrum: the frequencies from 0 to period / 2 */
    Matrix basis;  /* complex [row_count][size] */
} PatchDft;

PatchDft patch_dft_create(int size, int period);
void patch_dft_clear(PatchDft *dft);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PatchDft, patch_dft_clear)

/* Writes the squared magnitudes of the first rows of NumPy's fft2, as [row_count][period]. The
 * other rows follow by symmetry. */
void patch_dft_compute_power(float *power, const float *patch, const PatchDft *dft);
