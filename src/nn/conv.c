/* The general case is im2col: each output pixel's input patch becomes a row for a dense layer. */
#include "nn/conv.h"

#include "nn/workspace.h"

#include <math.h>

/* A chunk of samples has about this many output pixels. */
enum { CHUNK_PIXELS = 256 };

typedef enum { IM2COL, COL2IM } PatchDirection;

/* PyTorch's default: 1 / sqrt(fan_in). */
static float get_init_radius(const Conv *conv)
{
    return 1 / sqrtf((float)conv->dense.in_features);
}

void conv_declare(Conv *conv, ConvShape shape, ParameterLayout *layout, const char *layer_name)
{
    int kernel_size = shape.kernel_size;
    *conv = (Conv){
        .shape = shape,
        .dense = {.in_features = kernel_size * kernel_size * shape.in_channels,
                  .out_features = shape.out_channels},
        .uses_winograd = kernel_size == 3 &&
                         winograd_supports_shape(shape.stride, shape.input_size, shape.in_channels),
        .winograd = {.stride = shape.stride, .input_size = shape.input_size},
    };
    int row_stride = round_up_to_simd_width(shape.out_channels);
    int tap_stride = shape.in_channels * row_stride;
    ParameterSpec weights = {
        .shape = {{shape.out_channels, shape.in_channels, kernel_size, kernel_size}},
        .axes = {{.count = shape.out_channels, .stride = 1},
                 {.count = shape.in_channels, .stride = row_stride},
                 {.count = kernel_size, .stride = kernel_size * tap_stride},
                 {.count = kernel_size, .stride = tap_stride}},
        .size = kernel_size * kernel_size * tap_stride,
        .init_radius = get_init_radius(conv),
    };
    conv->dense.weight_offset = parameter_layout_add(layout, layer_name, "weight", weights);
}

size_t conv_declare_bias(const Conv *conv, ParameterLayout *layout, const char *layer_name)
{
    ParameterSpec bias =
        parameter_spec_per_channel(conv->shape.out_channels, 1, 0, get_init_radius(conv));
    return parameter_layout_add(layout, layer_name, "bias", bias);
}

void conv_prepare(Conv *conv, const float *parameters, Precision precision, GradientMode mode)
{
    if (conv->uses_winograd)
        winograd_prepare(&conv->winograd, dense_get_weights(&conv->dense, parameters), precision,
                         mode);
    else
        dense_prepare(&conv->dense, parameters, precision, mode);
}

int conv_get_chunk_size(const Conv *conv)
{
    if (conv->uses_winograd)
        return winograd_get_chunk_size(conv->shape.stride, conv->shape.input_size);
    int output_size = conv_get_output_size(conv);
    return MAX(1, CHUNK_PIXELS / (output_size * output_size));
}

static Matrix reserve_patches(const Conv *conv, int sample_count)
{
    return tensor_as_matrix(tensor_reserve_padded(
        &workspace.inputs, sample_count, conv_get_output_size(conv), conv->dense.in_features));
}

/* IM2COL copies the pixels under one kernel position into `patch`; COL2IM adds them back. */
ALWAYS_INLINE void transfer_patch(float *patch, Tensor sample, int top, int left, int kernel_size,
                                  int channels, PatchDirection direction)
{
    for (int y = MAX(top, 0); y < MIN(top + kernel_size, sample.size); y++)
        for (int x = MAX(left, 0); x < MIN(left + kernel_size, sample.size); x++) {
            float *tap = patch + (ptrdiff_t)((y - top) * kernel_size + x - left) * channels;
            float *pixel = tensor_get_pixel(sample, 0, y, x);
#pragma omp simd
            for (int channel = 0; channel < channels; channel++) {
                if (direction == COL2IM)
                    pixel[channel] += tap[channel];
                else
                    tap[channel] = pixel[channel];
            }
        }
}

/* `channels` repeats tensor.channels, so that a caller can make it a compile-time constant. */
ALWAYS_INLINE void transfer_patches(Matrix patches, Tensor tensor, const Conv *conv, int channels,
                                    PatchDirection direction)
{
    int kernel_size = conv->shape.kernel_size;
    int stride = conv->shape.stride;
    int padding = kernel_size / 2;
    float *patch = patches.data;
    for (int index = 0; index < tensor.count; index++) {
        Tensor sample = tensor_slice(tensor, index, 1);
        for (int top = -padding; top < tensor.size - padding; top += stride)
            for (int left = -padding; left < tensor.size - padding; left += stride) {
                transfer_patch(patch, sample, top, left, kernel_size, channels, direction);
                patch += patches.stride;
            }
    }
}

/* Returns a view of the workspace or, for a pointwise convolution, of `in` itself. */
SIMD_DISPATCH static Matrix im2col(Tensor in, const Conv *conv)
{
    if (conv->shape.kernel_size == 1 && conv->shape.stride == 1 && in.stride % SIMD_WIDTH == 0)
        return tensor_as_matrix(in);
    Matrix patches = reserve_patches(conv, in.count);
    matrix_set_zero(patches);
    if (in.channels == 1)
        transfer_patches(patches, in, conv, 1, IM2COL);
    else if (in.channels == 4)
        transfer_patches(patches, in, conv, 4, IM2COL);
    else
        transfer_patches(patches, in, conv, in.channels, IM2COL);
    return patches;
}

SIMD_DISPATCH static void col2im(Tensor out, Matrix patches, const Conv *conv)
{
    matrix_set_zero(tensor_as_matrix(out));
    if (out.channels == 1)
        transfer_patches(patches, out, conv, 1, COL2IM);
    else if (out.channels == 4)
        transfer_patches(patches, out, conv, 4, COL2IM);
    else
        transfer_patches(patches, out, conv, out.channels, COL2IM);
}

void conv_forward(Tensor out, Tensor in, const Conv *conv, const float *bias)
{
    if (conv->uses_winograd) {
        winograd_forward(out, in, &conv->winograd, bias);
        return;
    }
    int chunk_size = conv_get_chunk_size(conv);
    for (int first = 0; first < in.count; first += chunk_size) {
        Matrix patches = im2col(tensor_slice(in, first, chunk_size), conv);
        Matrix out_rows = tensor_as_matrix(tensor_slice(out, first, chunk_size));
        dense_forward(out_rows, patches, &conv->dense, bias);
    }
}

void conv_backward_input(Tensor in_gradient, Tensor out_gradient, const Conv *conv)
{
    if (conv->uses_winograd) {
        winograd_backward_input(in_gradient, out_gradient, &conv->winograd);
        return;
    }
    int chunk_size = conv_get_chunk_size(conv);
    for (int first = 0; first < in_gradient.count; first += chunk_size) {
        Tensor chunk = tensor_slice(in_gradient, first, chunk_size);
        Matrix patches = reserve_patches(conv, chunk.count);
        Matrix out_rows = tensor_as_matrix(tensor_slice(out_gradient, first, chunk_size));
        dense_backward_input(patches, out_rows, &conv->dense);
        col2im(chunk, patches, conv);
    }
}

void conv_backward_weights(float *gradients, Tensor in, Tensor out_gradient, const Conv *conv)
{
    if (conv->uses_winograd) {
        winograd_backward_weights(dense_get_weights(&conv->dense, gradients), in, out_gradient,
                                  &conv->winograd);
        return;
    }
    int chunk_size = conv_get_chunk_size(conv);
    for (int first = 0; first < in.count; first += chunk_size) {
        Matrix patches = im2col(tensor_slice(in, first, chunk_size), conv);
        Matrix out_rows = tensor_as_matrix(tensor_slice(out_gradient, first, chunk_size));
        dense_backward_weights(gradients, patches, out_rows, &conv->dense);
    }
}

void conv_clear(Conv *conv)
{
    dense_clear(&conv->dense);
    winograd_clear(&conv->winograd);
}
