/* The least-squares fit of a Gabor to a patch, by Levenberg-Marquardt from several starts.
 *
 * Without bounds, a Gaussian's tail or a carrier near frequency 0 can fit with any amplitude. So
 * the center stays within the patch, whose edges are at -0.5 and size - 0.5; the amplitude is at
 * most GABOR_MAX_RELATIVE_AMPLITUDE; and each SD is from 0.3 pixels to twice the patch's size. */
#pragma once

#include "ica/gabor.h"
#include "ica/patch_spectrum.h"

/* In units of the patch's largest magnitude. An odd Gabor with an SD of 0.075 cycles has 3.6. */
static constexpr double GABOR_MAX_RELATIVE_AMPLITUDE = 4;

typedef struct {
    Gabor gabor; /* in canonical form */
    double r2;   /* 1 - the residuals' sum of squares over the patch's */
} GaborFit;

/* The patch's largest magnitude must be 1. The period of `dft` is twice the patch's size. */
GaborFit gabor_fit_patch(const float *values, int size, const PatchDft *dft);
