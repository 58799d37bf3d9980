/* The critic's input in seamless training: an image's channels, and three high-order differences of
 * its gray values. A critic whose gradient is bounded per gray level barely responds to faint
 * detail, so the differences are compressed, which amplifies the small ones. All tensors are
 * unpadded and 32x32. */
#pragma once

#include "nn/tensor.h"

enum { DETAIL_FILTER_COUNT = 3 };

/* `features` has DETAIL_FILTER_COUNT more channels than `images`. Gray values are rounded to 8 bits
 * first, as a stimulus is. */
void detail_features_forward(Tensor features, Tensor images);

/* The rounding passes the gradient unchanged. */
void detail_features_backward(Tensor image_gradient, Tensor feature_gradient, Tensor images);
