/* The errors by which the published script of Hunter and Hibbard (2015), analyseEnvelope.m,
 * compares a Gabor with a log-Gabor. It subtracts the patch's centered amplitude spectrum from the
 * magnitudes of the Gabor's pixels, which it does not transform, and from a log-Gabor whose
 * amplitude is 1. So neither is a measure of fit; they serve only to reproduce the paper. */
#pragma once

#include "ica/patch_fit.h"

/* Sums of squares. */
typedef struct {
    double gabor, log_gabor;
} SpectrumErrors;

/* `patches` is [count][size][size]. Uses all threads. */
void paper_errors_compute(SpectrumErrors *errors, const float *patches, const PatchFit *fits,
                          int count, int size);
