#include "synthesis/gan/generator.h"

#include "linalg/vector.h"

#include <math.h>

static void declare_input_layer(Generator *generator)
{
    int channels = generator_count_channels(generator->shape, 0);
    int cell_stride = round_up_to_simd_width(channels);
    int row_stride = GENERATOR_ROOT_CELLS * cell_stride;
    float init_radius = 1 / sqrtf(LATENT_SIZE);
    ParameterSpec weights = {
        .shape = {{GENERATOR_ROOT_CELLS * channels, LATENT_SIZE}},
        .axes = {{.count = channels, .stride = 1},
                 {.count = GENERATOR_ROOT_CELLS, .stride = cell_stride},
                 {.count = LATENT_SIZE, .stride = row_stride}},
        .size = LATENT_SIZE * row_stride,
        .init_radius = init_radius,
    };
    ParameterSpec bias = parameter_spec_per_channel(channels, GENERATOR_ROOT_CELLS, 0, init_radius);
    generator->layers[0] = (Dense){
        .in_features = LATENT_SIZE,
        .out_features = row_stride,
        .weight_offset = parameter_layout_add(&generator->layout, "fc", "weight", weights),
    };
    generator->bias_offsets[0] = parameter_layout_add(&generator->layout, "fc", "bias", bias);
}

static void declare_upsampling_layer(Generator *generator, int layer)
{
    bool is_output = layer == generator->output_layer;
    int in_channels = generator_count_channels(generator->shape, layer - 1);
    int out_channels =
        is_output ? generator->shape.channels : generator_count_channels(generator->shape, layer);
    int cell_stride = is_output ? out_channels : round_up_to_simd_width(out_channels);
    int kernel_size = generator->shape.kernel_sizes[layer];
    int tap_count = kernel_size * kernel_size;
    int row_stride = round_up_to_simd_width(tap_count * cell_stride);
    /* PyTorch scales by the output channels here, which saturates the output layer's tanh. */
    float init_radius = 1 / sqrtf((float)(in_channels * (kernel_size % 2 == 0 ? 1 : tap_count)));
    ParameterSpec weights = {
        .shape = {{in_channels, out_channels, kernel_size, kernel_size}},
        .axes = {{.count = in_channels, .stride = row_stride},
                 {.count = out_channels, .stride = 1},
                 {.count = tap_count, .stride = cell_stride}},
        .size = in_channels * row_stride,
        .init_radius = init_radius,
    };
    ParameterSpec bias = parameter_spec_per_channel(out_channels, 1, 0, init_radius);
    g_autofree char *name = g_strdup_printf("up%d", layer);
    generator->layers[layer] = (Dense){
        .in_features = in_channels,
        .out_features = tap_count * cell_stride,
        .weight_offset = parameter_layout_add(&generator->layout, name, "weight", weights),
    };
    generator->bias_offsets[layer] = parameter_layout_add(&generator->layout, name, "bias", bias);
}

void generator_declare(Generator *generator, GanShape shape)
{
    bool has_stride_1_layer = shape.kernel_sizes[GENERATOR_MAX_LAYERS - 1] > 0;
    *generator = (Generator){.shape = shape,
                             .output_layer = GENERATOR_UPSAMPLING_LAYERS + has_stride_1_layer};
    declare_input_layer(generator);
    for (int layer = 0; layer < generator->output_layer; layer++) {
        g_autofree char *name = g_strdup_printf("bn%d", layer);
        /* The first is a BatchNorm1d over all features, and the others are BatchNorm2d. */
        int position_count = layer == 0 ? GENERATOR_ROOT_CELLS : 1;
        batch_norm_declare(&generator->norms[layer], generator_count_channels(shape, layer),
                           position_count, &generator->layout, &generator->statistics_layout, name);
        declare_upsampling_layer(generator, layer + 1);
    }
}

void generator_clear(Generator *generator)
{
    parameter_layout_clear(&generator->layout);
    parameter_layout_clear(&generator->statistics_layout);
    for (int layer = 0; layer <= generator->output_layer; layer++)
        dense_clear(&generator->layers[layer]);
}

/* Along one axis: nearest-neighbor interpolation for two taps, and otherwise linear. */
static float get_interpolation_weight(int tap, int kernel_size)
{
    if (kernel_size == 2)
        return 1;
    float distance = fabsf((float)tap - (float)(kernel_size - 1) / 2);
    return MAX(0, 1 - distance / 2);
}

void generator_init_icnr(const Generator *generator, float *parameters)
{
    for (int layer = 1; layer <= GENERATOR_UPSAMPLING_LAYERS; layer++) {
        Matrix weights = dense_get_weights(&generator->layers[layer], parameters);
        int kernel_size = generator->shape.kernel_sizes[layer];
        int cell_stride = weights.columns / (kernel_size * kernel_size);
        for (int row = 0; row < weights.rows; row++) {
            float *values = matrix_get_row(weights, row);
            /* Backwards, because every tap is computed from the first. */
            for (int column = weights.columns - 1; column >= 0; column--) {
                int tap = column / cell_stride;
                values[column] = values[column % cell_stride] *
                                 get_interpolation_weight(tap / kernel_size, kernel_size) *
                                 get_interpolation_weight(tap % kernel_size, kernel_size);
            }
        }
    }
}

void generator_prepare(Generator *generator, const float *parameters, Precision precision,
                       GradientMode mode)
{
    /* Training needs no gradient with respect to the latents. */
#pragma omp parallel for schedule(dynamic)
    for (int layer = 0; layer <= generator->output_layer; layer++)
        dense_prepare(&generator->layers[layer], parameters, precision, layer > 0 ? mode : NO_GRAD);
}

Tensor generator_reserve_features(ScratchBuffer *buffer, GanShape shape, int layer, int count)
{
    return tensor_reserve_padded(buffer, count, generator_get_layer_size(layer),
                                 generator_count_channels(shape, layer));
}

Matrix generator_view_for_norm(Tensor features, const Generator *generator, int layer)
{
    return matrix_reshape(tensor_as_matrix(features), generator->norms[layer].size);
}

void generator_hidden_forward(Tensor out, Matrix latents, Tensor in, const Generator *generator,
                              int layer)
{
    const Dense *dense = &generator->layers[layer];
    if (layer == 0)
        dense_forward(tensor_flatten(out), latents, dense, NULL);
    else
        upsampling_forward(out, in, dense, generator->shape.kernel_sizes[layer]);
}

void generator_output_forward(Tensor images, Tensor in, const Generator *generator,
                              const float *parameters)
{
    upsampling_forward(images, in, &generator->layers[generator->output_layer],
                       generator->shape.kernel_sizes[generator->output_layer]);
    const float *bias = parameters + generator->bias_offsets[generator->output_layer];
    size_t count = tensor_count_floats(images);
    for (int c = 0; c < images.channels; c++)
        for (size_t i = (size_t)c; i < count; i += (size_t)images.channels)
            images.data[i] += bias[c];
    vector_tanh(images.data, count);
}

/* Through the output layer's tanh and bias. */
static void backward_output(Tensor preactivation_gradient, float *bias_gradient,
                            Tensor image_gradient, Tensor images)
{
    size_t count = tensor_count_floats(images);
    for (int c = 0; c < images.channels; c++) {
        double sum = 0;
        for (size_t i = (size_t)c; i < count; i += (size_t)images.channels) {
            float value = images.data[i];
            preactivation_gradient.data[i] = image_gradient.data[i] * (1 - value * value);
            sum += preactivation_gradient.data[i];
        }
        bias_gradient[c] += (float)sum;
    }
}

void generator_forward(Tensor images, Matrix latents, const Generator *generator,
                       const float *parameters, GeneratorPass *pass, GradientMode mode)
{
    pass->latents = latents;
    pass->images = images;
    float *statistics = scratch_reserve(&pass->statistics, generator->statistics_layout.size);
    Tensor activations = {};
    for (int layer = 0; layer < generator->output_layer; layer++) {
        const BatchNorm *norm = &generator->norms[layer];
        Tensor preactivations = generator_reserve_features(&pass->preactivations[layer],
                                                           generator->shape, layer, latents.rows);
        /* The bias is omitted, because the normalization would subtract it again. */
        generator_hidden_forward(preactivations, latents, activations, generator, layer);
        activations = preactivations;
        if (mode == REQUIRES_GRAD)
            activations = generator_reserve_features(&pass->activations[layer], generator->shape,
                                                     layer, latents.rows);
        Matrix norm_input = generator_view_for_norm(preactivations, generator, layer);
        batch_norm_compute_statistics(statistics, norm_input, norm);
        batch_norm_relu_forward(generator_view_for_norm(activations, generator, layer), norm_input,
                                norm, parameters, statistics);
    }
    generator_output_forward(images, activations, generator, parameters);
}

static void backward_upsampling_in_chunks(float *const *gradients, int chunk_count,
                                          Tensor in_gradient, Tensor in, Tensor out_gradient,
                                          const Generator *generator, int layer)
{
    int chunk_size = (in.count + chunk_count - 1) / chunk_count;
#pragma omp parallel for schedule(dynamic)
    for (int first = 0; first < in.count; first += chunk_size)
        upsampling_backward(tensor_slice(in_gradient, first, chunk_size),
                            gradients[first / chunk_size], tensor_slice(in, first, chunk_size),
                            tensor_slice(out_gradient, first, chunk_size),
                            &generator->layers[layer], generator->shape.kernel_sizes[layer]);
}

void generator_backward(float *const *gradients, int chunk_count, Tensor image_gradient,
                        const Generator *generator, const float *parameters, GeneratorPass *pass)
{
    GanShape shape = generator->shape;
    int count = pass->latents.rows;
    Tensor out_gradient = tensor_reserve_unpadded(&pass->gradients[generator->output_layer % 2],
                                                  count, GAN_IMAGE_SIZE, shape.channels);
    backward_output(out_gradient, gradients[0] + generator->bias_offsets[generator->output_layer],
                    image_gradient, pass->images);
    for (int layer = generator->output_layer - 1; layer >= 0; layer--) {
        Tensor preactivations =
            generator_reserve_features(&pass->preactivations[layer], shape, layer, count);
        Tensor activations =
            generator_reserve_features(&pass->activations[layer], shape, layer, count);
        Tensor gradient =
            generator_reserve_features(&pass->gradients[layer % 2], shape, layer, count);
        backward_upsampling_in_chunks(gradients, chunk_count, gradient, activations, out_gradient,
                                      generator, layer + 1);
        batch_norm_relu_backward(generator_view_for_norm(gradient, generator, layer), gradients[0],
                                 generator_view_for_norm(preactivations, generator, layer),
                                 &generator->norms[layer], parameters, pass->statistics.data);
        out_gradient = gradient;
    }
    dense_backward_weights(gradients[0], pass->latents, tensor_flatten(out_gradient),
                           &generator->layers[0]);
}

void generator_pass_clear(GeneratorPass *pass)
{
    scratch_clear(&pass->statistics);
    scratch_clear(&pass->gradients[0]);
    scratch_clear(&pass->gradients[1]);
    for (int layer = 0; layer < GENERATOR_MAX_HIDDEN_LAYERS; layer++) {
        scratch_clear(&pass->preactivations[layer]);
        scratch_clear(&pass->activations[layer]);
    }
}
