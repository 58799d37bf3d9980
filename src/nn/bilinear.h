/* Bilinear resampling of one plane to any size, with antialiasing: a triangle filter that widens
 * with the reduction factor, as in PyTorch's interpolate(antialias=True) and Pillow's BILINEAR.
 * Equal sizes give a copy. */
#pragma once

#include "linalg/matrix.h"

/* Both overwrite their first argument, except for the padding of its rows. */
void bilinear_forward(Matrix out, Matrix in);
void bilinear_backward(Matrix in_gradient, Matrix out_gradient);
