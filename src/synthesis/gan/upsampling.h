/* PyTorch's ConvTranspose2d with a padding of (kernel_size - 1) / 2. An even kernel has a stride of
 * 2, and doubles the size of the input; an odd kernel has a stride of 1, and keeps it. A dense
 * layer maps each input cell to kernel_size x kernel_size output cells, which are added where they
 * overlap. All functions run on the calling thread. */
#pragma once

#include "nn/dense.h"
#include "nn/tensor.h"

enum { UPSAMPLING_MAX_KERNEL_SIZE = 8 };

/* The output row or column that a tap of the kernel reaches from the input's `position`. It may lie
 * outside the output. */
static inline int upsampling_get_output_position(int position, int tap, int kernel_size)
{
    int stride = 2 - kernel_size % 2;
    return stride * position + tap - (kernel_size - 1) / 2;
}

/* The outputs of `dense` are [kernel_size][kernel_size][out.stride]. No bias is added. */
void upsampling_forward(Tensor out, Tensor in, const Dense *dense, int kernel_size);

/* Writes `in_gradient`, and adds to `gradients`, which has the layout of the parameters. */
void upsampling_backward(Tensor in_gradient, float *gradients, Tensor in, Tensor out_gradient,
                         const Dense *dense, int kernel_size);
