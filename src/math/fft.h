/* Discrete Fourier transforms of square arrays. */
#pragma once

#include <complex.h>
#include <glib.h>

/* For one thread at a time. */
typedef struct FftPlan FftPlan;

FftPlan *fft_plan_new(int size);
void fft_plan_free(FftPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FftPlan, fft_plan_free)

/* The next size from `size` up whose prime factors are 2, 3 and 5. */
int fft_get_fast_size(int size);

/* In place on [size][size], scaled as NumPy's fft2 and ifft2. */
void fft_forward(FftPlan *plan, float complex *values);
void fft_inverse(FftPlan *plan, float complex *values);

/* The frequency at an index, in cycles per array, from -size / 2 up. */
static inline int fft_get_frequency(int index, int size)
{
    return 2 * index < size ? index : index - size;
}
