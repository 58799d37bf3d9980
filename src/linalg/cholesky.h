/* The Cholesky factorization A = L L', through LAPACK. */
#pragma once

#include "linalg/matrix.h"

/* Replaces the lower triangle of the positive semidefinite `gram` by the L of gram + jitter I, and
 * zeroes the rest. The jitter is the smallest of 1e-5, 1e-4 and so on, times the mean of the
 * diagonal, that rounding errors allow. The elements must be finite. */
void cholesky_factor_semidefinite(Matrix gram);
