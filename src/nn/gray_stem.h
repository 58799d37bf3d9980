/* A pretrained network's first convolution, for a gray image that is copied to all three channels
 * and normalized with ImageNet's mean and SD. Those steps are affine, so they fold into a
 * convolution of one channel, with a third of the arithmetic, and an offset for each output pixel.
 * The offset varies because the zero padding follows the normalization. */
#pragma once

#include "nn/conv.h"

/* Replaces `conv`, which has three input channels and is not prepared, by a prepared convolution of
 * contrasts from -1 to 1. Returns the offsets, as one sample, whose data the caller frees with
 * g_aligned_free. */
Tensor gray_stem_fold(Conv *conv, const float *parameters, Precision precision, GradientMode mode);
