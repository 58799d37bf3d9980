#include "linalg/cholesky.h"

#include <lapacke.h>
#include <string.h>

static constexpr double MIN_RELATIVE_JITTER = 1e-5;

void cholesky_factor_semidefinite(Matrix gram)
{
    /* The upper triangle and `diagonal` keep a copy, since a failed attempt overwrites the rest. */
    int size = gram.rows;
    g_autofree float *diagonal = g_new(float, size);
    double trace = 0;
    for (int row = 0; row < size; row++) {
        for (int column = 0; column < row; column++)
            matrix_get_row(gram, column)[row] = matrix_get_row(gram, row)[column];
        diagonal[row] = matrix_get_row(gram, row)[row];
        trace += diagonal[row];
    }
    double jitter = MIN_RELATIVE_JITTER * (trace > 0 ? trace / size : 1);
    do {
        for (int row = 0; row < size; row++) {
            for (int column = 0; column < row; column++)
                matrix_get_row(gram, row)[column] = matrix_get_row(gram, column)[row];
            matrix_get_row(gram, row)[row] = (float)(diagonal[row] + jitter);
        }
        jitter *= 10;
        /* LAPACK is called in column-major order, so it sees the transpose. */
    } while (LAPACKE_spotrf_work(LAPACK_COL_MAJOR, 'U', size, gram.data, gram.stride) > 0 &&
             jitter < 100 * trace);
    for (int row = 0; row < size; row++)
        memset(matrix_get_row(gram, row) + row + 1, 0, (size_t)(size - row - 1) * sizeof(float));
}
