/* The operations of conv.h for 3x3 kernels at stride 1 or 2, with fewer multiplications. A `kernel`
 * is the padded matrix [3 * 3 * in_channels][out_channels]. */
#pragma once

#include "nn/dense.h"
#include "nn/tensor.h"

/* The maximum of the distinct transformed weights along one axis. */
enum { WINOGRAD_WEIGHT_COUNT = 6 };

/* Initialize with only `stride` and `input_size`. Each element is a matrix
 * [in_channels][out_channels], or its transpose. */
typedef struct {
    int stride, input_size;
    Precision precision;
    PackedMatrix forward[WINOGRAD_WEIGHT_COUNT][WINOGRAD_WEIGHT_COUNT];
    PackedMatrix backward[WINOGRAD_WEIGHT_COUNT][WINOGRAD_WEIGHT_COUNT];
} WinogradWeights;

bool winograd_supports_shape(int stride, int input_size, int in_channels);

/* In samples. */
int winograd_get_chunk_size(int stride, int input_size);

/* Uses all threads. */
void winograd_prepare(WinogradWeights *weights, Matrix kernel, Precision precision,
                      GradientMode mode);

void winograd_forward(Tensor out, Tensor in, const WinogradWeights *weights, const float *bias);
void winograd_backward_input(Tensor in_gradient, Tensor out_gradient,
                             const WinogradWeights *weights);

/* Adds to `kernel_gradient`. */
void winograd_backward_weights(Matrix kernel_gradient, Tensor in, Tensor out_gradient,
                               const WinogradWeights *weights);

void winograd_clear(WinogradWeights *weights);
