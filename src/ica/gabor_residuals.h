/* The least-squares problem of a Gabor on a patch, in the optimizer's parameterization, which is
 * regular at round envelopes and at frequency 0. Here y runs down.
 *
 *     envelope = exp(-(p² + q² + (x² + y²) / max_sigma²) / 2), with x and y from the center,
 *     p = ENVELOPE_XX x + ENVELOPE_XY y, q = ENVELOPE_YY y,
 *     carrier = AMPLITUDE cos(k.r + PHASE).
 *
 * r is from a fixed origin, so that moving the envelope does not move the carrier. */
#pragma once

#include "ica/gabor.h"
#include "ica/levenberg_marquardt.h"

enum {
    FIT_CENTER_X,
    FIT_CENTER_Y,
    FIT_ENVELOPE_XX,
    FIT_ENVELOPE_XY,
    FIT_ENVELOPE_YY,
    FIT_WAVENUMBER_X,
    FIT_WAVENUMBER_Y,
    FIT_AMPLITUDE,
    FIT_PHASE,
    FIT_PARAMETER_COUNT
};

typedef struct {
    int size;
    double max_sigma;
    int origin_x, origin_y; /* integers, so that aliased carriers are identical */
    /* Each row is padded with zeros to a multiple of SIMD_WIDTH. */
    alignas(32) float values[GABOR_MAX_PATCH_SIZE][GABOR_MAX_PATCH_SIZE];
} GaborTarget;

/* The GramMatrixFunc for a GaborTarget. */
void gabor_target_compute_gram_matrix(GramMatrix gram, const double *parameters,
                                      const void *context);

/* In canonical form. */
Gabor gabor_target_convert_parameters(const GaborTarget *target, const double *parameters);
