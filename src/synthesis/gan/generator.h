/* The generator of Fruend (2020, figure 1A) in training mode: a dense layer from the latent vector
 * to a 4x4 feature map, and three transposed convolutions of stride 2. Batch normalization and ReLU
 * follow each layer but the last, which ends in tanh. Pixels run from -1 to 1.
 *
 * A cell is one position of a feature map. The paper's kernels are 2x2, so each cell has one
 * parent; larger kernels overlap. A last layer of stride 1 is optional. */
#pragma once

#include "nn/batch_norm.h"
#include "synthesis/gan/latents.h"
#include "synthesis/gan/upsampling.h"

#include <math.h>

enum {
    GAN_IMAGE_SIZE = 32,
    GAN_IMAGE_AREA = GAN_IMAGE_SIZE * GAN_IMAGE_SIZE,
    GAN_MAX_WIDTH = 1024,
    GENERATOR_UPSAMPLING_LAYERS = 3,
    GENERATOR_MAX_HIDDEN_LAYERS = 4, /* of 16, 64, 256 and 1,024 cells */
    GENERATOR_MAX_LAYERS = GENERATOR_MAX_HIDDEN_LAYERS + 1,
    GENERATOR_ROOT_SIZE = 4,
    GENERATOR_ROOT_CELLS = GENERATOR_ROOT_SIZE * GENERATOR_ROOT_SIZE,
};

typedef struct {
    int width;    /* the paper's N: channels of the 16x16 feature map */
    int channels; /* of the image: 1 or 3 */
    /* 0 for the dense layer, even for the next three, and odd for the last, or 0 without it. */
    int kernel_sizes[GENERATOR_MAX_LAYERS];
} GanShape;

/* The architecture and its packed weights. The caller owns the parameter array. */
typedef struct {
    GanShape shape;
    int output_layer; /* also the number of hidden layers */
    ParameterLayout layout;
    ParameterLayout statistics_layout; /* of the batch norms' means and variances */
    Dense layers[GENERATOR_MAX_LAYERS];
    size_t bias_offsets[GENERATOR_MAX_LAYERS];
    BatchNorm norms[GENERATOR_MAX_HIDDEN_LAYERS];
} Generator;

/* What the forward pass saves for the backward pass. Initialize with {}. */
typedef struct {
    Matrix latents;
    Tensor images;
    ScratchBuffer statistics; /* of the batch; the means exclude the layers' biases */
    ScratchBuffer preactivations[GENERATOR_MAX_HIDDEN_LAYERS];
    ScratchBuffer activations[GENERATOR_MAX_HIDDEN_LAYERS];
    ScratchBuffer gradients[2]; /* used by alternate layers */
} GeneratorPass;

/* A pixel as a stimulus stores it. Rounding is most of the fine detail in a smooth region. */
static inline float pixel_round_to_8_bits(float value)
{
    return rintf((value + 1) * 127.5F) / 127.5F - 1;
}

void generator_declare(Generator *generator, GanShape shape);
void generator_clear(Generator *generator);

/* Makes each kernel a multiple of an interpolation filter (ICNR; Aitken et al. 2017). Otherwise the
 * images start with checkerboard artifacts that take thousands of cycles to fade. */
void generator_init_icnr(const Generator *generator, float *parameters);

/* Packs the weights; call it whenever they have changed. Uses all threads. */
void generator_prepare(Generator *generator, const float *parameters, Precision precision,
                       GradientMode mode);

/* Of a hidden layer. */
static inline int generator_count_channels(GanShape shape, int layer)
{
    return MAX(1, 4 * shape.width >> layer);
}

/* The height and width of a layer's output. */
static inline int generator_get_layer_size(int layer)
{
    return MIN(GENERATOR_ROOT_SIZE << layer, GAN_IMAGE_SIZE);
}

/* A tensor for the output of a hidden layer. */
Tensor generator_reserve_features(ScratchBuffer *buffer, GanShape shape, int layer, int count);

/* A hidden layer's output, with a row for each set of values that its batch norm normalizes. */
Matrix generator_view_for_norm(Tensor features, const Generator *generator, int layer);

/* A hidden layer's product, without its bias. `in` is unused for layer 0, and `latents` for the
 * others. */
void generator_hidden_forward(Tensor out, Matrix latents, Tensor in, const Generator *generator,
                              int layer);

/* The output layer, with its bias and tanh. */
void generator_output_forward(Tensor images, Tensor in, const Generator *generator,
                              const float *parameters);

/* Normalizes with the batch's own statistics, on the calling thread. With REQUIRES_GRAD, `latents`
 * and `images` must not change before generator_backward. */
void generator_forward(Tensor images, Matrix latents, const Generator *generator,
                       const float *parameters, GeneratorPass *pass, GradientMode mode);

/* Adds to `chunk_count` arrays, whose sum is the gradient. Uses up to that many threads. */
void generator_backward(float *const *gradients, int chunk_count, Tensor image_gradient,
                        const Generator *generator, const float *parameters, GeneratorPass *pass);

void generator_pass_clear(GeneratorPass *pass);
