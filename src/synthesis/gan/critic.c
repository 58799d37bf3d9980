/* The gradient penalty needs no second derivatives. The critic is piecewise linear, so near an
 * image its input gradient g is a product of the weights and of fixed ReLU slopes. Let v be the
 * penalty's gradient with respect to g. Its gradient with respect to the weights is then that of v
 * . g, which is the score of v in the network with those slopes frozen and without biases. So v
 * replaces the penalized image: it takes one forward pass, and then enters the weight gradient
 * along with the real and fake images. */
#include "synthesis/gan/critic.h"

#include "linalg/vector.h"
#include "nn/relu.h"
#include "synthesis/gan/detail_features.h"

#include <math.h>
#include <string.h>

/* weight * (|input gradient| - target_norm)^2, for one of every `subsampling` real images. */
typedef struct {
    float weight, target_norm;
    int subsampling;
} GradientPenalty;

static const GradientPenalty PENALTIES[GAN_METHOD_COUNT] = {
    [GAN_METHOD_PAPER] = {.weight = 10, .target_norm = 1, .subsampling = 1},
    [GAN_METHOD_SEAMLESS] = {.weight = 1.5F, .target_norm = 0, .subsampling = 4},
};

enum {
    LAST_LAYER = CRITIC_CONV_LAYERS - 1,
    LAST_LAYER_PIXELS = 4 * 4,
    /* The first two layers are large, so they take this many images at a time, which fit in the
     * cache. */
    CHUNK_SIZE = 6,
};

typedef struct {
    Tensor activations[CRITIC_CONV_LAYERS + 1]; /* each layer's input, then the last one's output */
    Tensor gradients[CRITIC_CONV_LAYERS];       /* with respect to each layer's preactivations */
} CriticBatch;

void critic_declare(Critic *critic, GanShape shape, GanMethod method)
{
    *critic = (Critic){.method = method};
    int channels = shape.channels + (method == GAN_METHOD_SEAMLESS ? DETAIL_FILTER_COUNT : 0);
    for (int layer = 0; layer < CRITIC_CONV_LAYERS; layer++) {
        g_autofree char *name = g_strdup_printf("c%d", layer + 1);
        ConvShape conv_shape = {.in_channels = channels,
                                .out_channels = shape.width << layer,
                                .kernel_size = 3,
                                .stride = 2,
                                .input_size = GAN_IMAGE_SIZE >> layer};
        Conv *conv = &critic->layers[layer];
        conv_declare(conv, conv_shape, &critic->layout, name);
        critic->bias_offsets[layer] = conv_declare_bias(conv, &critic->layout, name);
        channels = conv_shape.out_channels;
    }
    float init_radius = 1 / sqrtf((float)(channels * LAST_LAYER_PIXELS));
    ParameterSpec weights = parameter_spec_per_channel(channels, LAST_LAYER_PIXELS, 0, init_radius);
    weights.shape = (TensorShape){{1, channels * LAST_LAYER_PIXELS}};
    ParameterSpec bias = parameter_spec_per_channel(1, 1, 0, init_radius);
    critic->score_weight_offset = parameter_layout_add(&critic->layout, "fc", "weight", weights);
    critic->score_bias_offset = parameter_layout_add(&critic->layout, "fc", "bias", bias);
}

void critic_clear(Critic *critic)
{
    parameter_layout_clear(&critic->layout);
    for (int layer = 0; layer < CRITIC_CONV_LAYERS; layer++)
        conv_clear(&critic->layers[layer]);
}

void critic_prepare(Critic *critic, const float *parameters, Precision precision)
{
    critic->parameters = parameters;
    for (int layer = 0; layer < CRITIC_CONV_LAYERS; layer++)
        conv_prepare(&critic->layers[layer], parameters, precision, REQUIRES_GRAD);
}

static float get_negative_slope(const Critic *critic)
{
    return gan_method_get_info(critic->method)->critic_negative_slope;
}

static CriticBatch reserve_batch(Tensor images, const Critic *critic, CriticPass *pass)
{
    CriticBatch batch = {.activations[0] = images};
    for (int layer = 0; layer < CRITIC_CONV_LAYERS; layer++) {
        int size = conv_get_output_size(&critic->layers[layer]);
        int channels = critic->layers[layer].shape.out_channels;
        batch.activations[layer + 1] =
            tensor_reserve_padded(&pass->activations[layer], images.count, size, channels);
        batch.gradients[layer] =
            tensor_reserve_padded(&pass->gradients[layer], images.count, size, channels);
    }
    return batch;
}

static CriticBatch slice_batch(CriticBatch batch, int first, int count)
{
    for (int layer = 0; layer <= CRITIC_CONV_LAYERS; layer++)
        batch.activations[layer] = tensor_slice(batch.activations[layer], first, count);
    for (int layer = 0; layer < CRITIC_CONV_LAYERS; layer++)
        batch.gradients[layer] = tensor_slice(batch.gradients[layer], first, count);
    return batch;
}

static void forward_layer(const CriticBatch *batch, int layer, const Critic *critic)
{
    Tensor out = batch->activations[layer + 1];
    conv_forward(out, batch->activations[layer], &critic->layers[layer],
                 critic->parameters + critic->bias_offsets[layer]);
    relu_forward(out.data, tensor_count_floats(out), get_negative_slope(critic));
}

static void forward_conv_layers(const CriticBatch *batch, const Critic *critic)
{
    for (int first = 0; first < batch->activations[0].count; first += CHUNK_SIZE) {
        CriticBatch chunk = slice_batch(*batch, first, CHUNK_SIZE);
        forward_layer(&chunk, 0, critic);
        forward_layer(&chunk, 1, critic);
    }
    forward_layer(batch, LAST_LAYER, critic);
}

static float compute_score(const CriticBatch *batch, int sample, const Critic *critic)
{
    Tensor features = tensor_slice(batch->activations[CRITIC_CONV_LAYERS], sample, 1);
    const float *weights = critic->parameters + critic->score_weight_offset;
    return vector_dot(features.data, weights, tensor_count_floats(features)) +
           critic->parameters[critic->score_bias_offset];
}

void critic_forward(float *scores, Tensor images, const Critic *critic, CriticPass *pass)
{
    CriticBatch batch = reserve_batch(images, critic, pass);
    forward_conv_layers(&batch, critic);
    for (int sample = 0; sample < images.count; sample++)
        scores[sample] = compute_score(&batch, sample, critic);
}

/* The derivative with respect to `score` of a loss that increases with `sign` times the score. */
static float compute_loss_derivative(float score, float sign, const Critic *critic)
{
    return critic->method == GAN_METHOD_SEAMLESS ? sign / (1 + expf(-sign * score)) : sign;
}

/* Sets the last layer's gradient, given that of each score. */
static void backward_scores(const CriticBatch *batch, const float *score_gradients,
                            const Critic *critic)
{
    Matrix gradient = tensor_flatten(batch->gradients[LAST_LAYER]);
    const float *weights = critic->parameters + critic->score_weight_offset;
    matrix_set_zero(gradient);
    for (int row = 0; row < gradient.rows; row++)
        vector_add_scaled(matrix_get_row(gradient, row), score_gradients[row], weights,
                          (size_t)gradient.columns);
    relu_backward(gradient.data, gradient.data, batch->activations[CRITIC_CONV_LAYERS].data,
                  matrix_count_floats(gradient), get_negative_slope(critic));
}

static void backward_layer(const CriticBatch *batch, int layer, const Critic *critic)
{
    Tensor in_gradient = batch->gradients[layer - 1];
    conv_backward_input(in_gradient, batch->gradients[layer], &critic->layers[layer]);
    relu_backward(in_gradient.data, in_gradient.data, batch->activations[layer].data,
                  tensor_count_floats(in_gradient), get_negative_slope(critic));
}

/* Stops at the first layer's preactivations. */
static void backward_conv_layers(const CriticBatch *batch, const Critic *critic)
{
    backward_layer(batch, LAST_LAYER, critic);
    for (int first = 0; first < batch->activations[0].count; first += CHUNK_SIZE) {
        CriticBatch chunk = slice_batch(*batch, first, CHUNK_SIZE);
        backward_layer(&chunk, 1, critic);
    }
}

void critic_compute_image_gradient(Tensor gradient, Tensor images, int batch_size,
                                   const Critic *critic, CriticPass *pass)
{
    CriticBatch batch = reserve_batch(images, critic, pass);
    forward_conv_layers(&batch, critic);
    float score_gradients[GAN_MAX_BATCH_SIZE] = {};
    for (int i = 0; i < images.count; i++)
        score_gradients[i] = compute_loss_derivative(compute_score(&batch, i, critic), -1, critic) /
                             (float)batch_size;
    backward_scores(&batch, score_gradients, critic);
    backward_conv_layers(&batch, critic);
    conv_backward_input(gradient, batch.gradients[0], &critic->layers[0]);
}

/* The gradients of `penalized` are those of `scale` times its scores. Replaces its activations
 * by those of v / scale, and returns the sum of its penalties. */
static double forward_penalty(const CriticBatch *penalized, float scale, const Critic *critic,
                              ScratchBuffer *temporary)
{
    conv_backward_input(penalized->activations[0], penalized->gradients[0], &critic->layers[0]);
    Matrix image_gradients = tensor_flatten(penalized->activations[0]);
    size_t image_floats = (size_t)image_gradients.columns;
    GradientPenalty settings = PENALTIES[critic->method];
    double penalty = 0;
    for (int row = 0; row < image_gradients.rows; row++) {
        float *g = matrix_get_row(image_gradients, row);
        float norm = sqrtf(vector_dot(g, g, image_floats)) / scale;
        float deviation = norm - settings.target_norm;
        float factor = norm > 0 ? 2 * settings.weight * deviation / (norm * scale) : 0;
        vector_scale(g, factor, image_floats);
        penalty += deviation * deviation;
    }
    for (int layer = 0; layer < CRITIC_CONV_LAYERS; layer++) {
        Tensor out = penalized->activations[layer + 1];
        Tensor preactivations = tensor_reserve_padded(temporary, out.count, out.size, out.channels);
        conv_forward(preactivations, penalized->activations[layer], &critic->layers[layer], NULL);
        /* Applies the slopes that the image's own activations selected. */
        relu_backward(out.data, preactivations.data, out.data, tensor_count_floats(out),
                      get_negative_slope(critic));
    }
    return penalty;
}

/* The fake images, the real ones, and those at which the gradient is penalized. */
static Tensor concatenate_images(Tensor real, Tensor fake, const float *interpolation_weights,
                                 const Critic *critic, ScratchBuffer *buffer)
{
    int penalized_count = real.count / PENALTIES[critic->method].subsampling;
    Tensor images = tensor_reserve_unpadded(buffer, 2 * real.count + penalized_count,
                                            GAN_IMAGE_SIZE, real.channels);
    size_t group_floats = tensor_count_floats(real);
    size_t image_floats = tensor_get_sample_stride(real);
    memcpy(images.data, fake.data, group_floats * sizeof(float));
    memcpy(images.data + group_floats, real.data, group_floats * sizeof(float));
    float *penalized = images.data + 2 * group_floats;
    memcpy(penalized, real.data, (size_t)penalized_count * image_floats * sizeof(float));
    for (size_t i = 0; critic->method == GAN_METHOD_PAPER && i < (size_t)penalized_count; i++) {
        size_t offset = i * image_floats;
        float weight = interpolation_weights[i];
        vector_scale(penalized + offset, weight, image_floats);
        vector_add_scaled(penalized + offset, 1 - weight, fake.data + offset, image_floats);
    }
    return images;
}

/* Only the first `scored_count` images contribute to the biases, because the penalty does not
 * depend on them. */
static void backward_parameters(float *gradients, const CriticBatch *batch,
                                const float *score_gradients, int scored_count,
                                const Critic *critic)
{
    for (int layer = 0; layer < CRITIC_CONV_LAYERS; layer++) {
        conv_backward_weights(gradients, batch->activations[layer], batch->gradients[layer],
                              &critic->layers[layer]);
        Tensor scored = tensor_slice(batch->gradients[layer], 0, scored_count);
        bias_backward(gradients + critic->bias_offsets[layer], tensor_as_matrix(scored));
    }
    Matrix features = tensor_flatten(batch->activations[CRITIC_CONV_LAYERS]);
    for (int row = 0; row < features.rows; row++)
        vector_add_scaled(gradients + critic->score_weight_offset, score_gradients[row],
                          matrix_get_row(features, row), (size_t)features.columns);
    /* In pairs, so that the terms of the Wasserstein loss cancel exactly. */
    for (int i = 0; i < scored_count / 2; i++)
        gradients[critic->score_bias_offset] +=
            score_gradients[i] + score_gradients[scored_count / 2 + i];
}

CriticLoss critic_accumulate_loss_gradient(float *gradients, Tensor real, Tensor fake,
                                           const float *interpolation_weights, int batch_size,
                                           const Critic *critic, CriticPass *pass)
{
    Tensor images = concatenate_images(real, fake, interpolation_weights, critic, &pass->images);
    CriticBatch batch = reserve_batch(images, critic, pass);
    forward_conv_layers(&batch, critic);
    float scale = 1 / (float)batch_size;
    float score_gradients[3 * GAN_MAX_BATCH_SIZE] = {};
    CriticLoss loss = {};
    for (int i = 0; i < real.count; i++) {
        float fake_score = compute_score(&batch, i, critic);
        float real_score = compute_score(&batch, real.count + i, critic);
        score_gradients[i] = scale * compute_loss_derivative(fake_score, 1, critic);
        score_gradients[real.count + i] = scale * compute_loss_derivative(real_score, -1, critic);
        loss.fake_score += scale * fake_score;
        loss.real_score += scale * real_score;
    }
    int scored_count = 2 * real.count;
    float penalty_scale = scale * (float)PENALTIES[critic->method].subsampling;
    for (int i = scored_count; i < images.count; i++)
        score_gradients[i] = penalty_scale;
    backward_scores(&batch, score_gradients, critic);
    backward_conv_layers(&batch, critic);
    CriticBatch penalized = slice_batch(batch, scored_count, images.count);
    loss.penalty =
        penalty_scale * forward_penalty(&penalized, penalty_scale, critic, &pass->temporary);
    backward_parameters(gradients, &batch, score_gradients, scored_count, critic);
    return loss;
}

void critic_pass_clear(CriticPass *pass)
{
    scratch_clear(&pass->images);
    scratch_clear(&pass->temporary);
    scratch_clear(&pass->real_features);
    scratch_clear(&pass->fake_features);
    for (int layer = 0; layer < CRITIC_CONV_LAYERS; layer++) {
        scratch_clear(&pass->activations[layer]);
        scratch_clear(&pass->gradients[layer]);
    }
}
