/* Convolutions with up to four channels on the planes of one image. */
#pragma once

#include "nn/planes.h"

enum { PLANAR_CONV_CHANNELS = 4 };

typedef struct {
    int in_channels, out_channels; /* each 1 or PLANAR_CONV_CHANNELS */
    int kernel_size;               /* 3 or 7 */
} PlanarConvShape;

/* Cross-correlates, as PyTorch's conv2d does. `in` and `out` have the same size and one plane for
 * each channel, and `weights` is [out_channels][in_channels][kernel_size][kernel_size]. */
void planar_conv_forward(Planes out, Planes in, const float *weights, PlanarConvShape shape);
void planar_conv_backward_input(Planes in_gradient, Planes out_gradient, const float *weights,
                                PlanarConvShape shape);

/* For a kernel size of 3 and PLANAR_CONV_CHANNELS output channels. Adds to one vector of partial
 * sums for each weight; the sum of its lanes is that weight's gradient. */
void planar_conv_backward_weights(f32x8 *weight_gradients, Planes in, Planes out_gradient,
                                  int in_channels);
