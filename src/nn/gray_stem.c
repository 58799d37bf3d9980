#include "nn/gray_stem.h"

#include "linalg/vector.h"

enum { CHANNEL_COUNT = 3 };

static const float IMAGENET_MEANS[CHANNEL_COUNT] = {0.485F, 0.456F, 0.406F};
static const float IMAGENET_SDS[CHANNEL_COUNT] = {0.229F, 0.224F, 0.225F};

/* A prepared convolution of one channel, whose kernel is a weighted sum of `color`'s three. */
static Conv mix_input_channels(const Conv *color, const float *parameters,
                               const float factors[CHANNEL_COUNT], Precision precision,
                               GradientMode mode)
{
    ConvShape shape = color->shape;
    shape.in_channels = 1;
    ParameterLayout layout = {};
    Conv gray;
    conv_declare(&gray, shape, &layout, "stem");
    float *gray_parameters = simd_alloc_floats(layout.size);
    Matrix weights = dense_get_weights(&color->dense, parameters);
    Matrix mixed = dense_get_weights(&gray.dense, gray_parameters);
    for (int row = 0; row < weights.rows; row++)
        vector_add_scaled(matrix_get_row(mixed, row / CHANNEL_COUNT), factors[row % CHANNEL_COUNT],
                          matrix_get_row(weights, row), (size_t)weights.stride);
    conv_prepare(&gray, gray_parameters, precision, mode);
    g_aligned_free(gray_parameters);
    parameter_layout_clear(&layout);
    return gray;
}

static Tensor convolve_ones(const Conv *conv)
{
    int size = conv->shape.input_size;
    g_auto(ScratchBuffer) input_buffer = {};
    Tensor ones = tensor_reserve_unpadded(&input_buffer, 1, size, 1);
    for (int i = 0; i < size * size; i++)
        ones.data[i] = 1;
    ScratchBuffer output_buffer = {};
    Tensor output = tensor_reserve_padded(&output_buffer, 1, conv_get_output_size(conv),
                                          conv->shape.out_channels);
    conv_forward(output, ones, conv, NULL);
    return output;
}

Tensor gray_stem_fold(Conv *conv, const float *parameters, Precision precision, GradientMode mode)
{
    g_assert(conv->shape.in_channels == CHANNEL_COUNT);
    /* A normalized channel is slope * contrast + intercept. */
    float slopes[CHANNEL_COUNT], intercepts[CHANNEL_COUNT];
    for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
        slopes[channel] = 0.5F / IMAGENET_SDS[channel];
        intercepts[channel] = (0.5F - IMAGENET_MEANS[channel]) / IMAGENET_SDS[channel];
    }
    Conv offset_conv = mix_input_channels(conv, parameters, intercepts, PRECISION_FLOAT32, NO_GRAD);
    Tensor offsets = convolve_ones(&offset_conv);
    conv_clear(&offset_conv);
    *conv = mix_input_channels(conv, parameters, slopes, precision, mode);
    return offsets;
}
