/* The critic of Fruend (2020, figure 1B): three 3x3 convolutions of stride 2 with leaky ReLU, and a
 * linear score. Except for critic_prepare, each function runs on the calling thread and only reads
 * the critic. Images are unpadded tensors; in seamless training they are detail features. */
#pragma once

#include "nn/conv.h"
#include "synthesis/gan/method.h"

enum { CRITIC_CONV_LAYERS = 3 };

typedef struct {
    GanMethod method;
    ParameterLayout layout;
    Conv layers[CRITIC_CONV_LAYERS];
    size_t bias_offsets[CRITIC_CONV_LAYERS];
    size_t score_weight_offset, score_bias_offset;
    const float *parameters; /* borrowed by critic_prepare */
} Critic;

/* One thread's scratch memory. Initialize with {}. */
typedef struct {
    ScratchBuffer images, temporary;
    ScratchBuffer real_features, fake_features; /* for the caller */
    ScratchBuffer activations[CRITIC_CONV_LAYERS], gradients[CRITIC_CONV_LAYERS];
} CriticPass;

/* Sums over a chunk of the batch, each divided by the size of the whole batch. */
typedef struct {
    double real_score, fake_score;
    double penalty; /* the squared deviation of the input gradient's norm from its target */
} CriticLoss;

void critic_declare(Critic *critic, GanShape shape, GanMethod method);
void critic_clear(Critic *critic);

/* Packs the weights. `parameters` must not change until the next call. */
void critic_prepare(Critic *critic, const float *parameters, Precision precision);

/* Writes one score for each image. */
void critic_forward(float *scores, Tensor images, const Critic *critic, CriticPass *pass);

/* One chunk's part of the gradient of the generator's loss with respect to the images. That loss is
 * the mean over `batch_size` images of -D, or in seamless training of softplus(-D). `gradient` may
 * alias `images`. */
void critic_compute_image_gradient(Tensor gradient, Tensor images, int batch_size,
                                   const Critic *critic, CriticPass *pass);

/* Adds one chunk's part of the gradient of the WGAN-GP loss (Gulrajani et al. 2017),
 *     mean D(fake) - mean D(real) + 10 mean (|grad D(a real + (1 - a) fake)| - 1)^2,
 * where a is an image's interpolation weight, and the means are over `batch_size` images. In
 * seamless training `interpolation_weights` is unused, and the loss is
 *     mean softplus(D(fake)) + mean softplus(-D(real)) + 1.5 mean |grad D(real)|^2,
 * whose last mean is over the first quarter of each chunk. */
CriticLoss critic_accumulate_loss_gradient(float *gradients, Tensor real, Tensor fake,
                                           const float *interpolation_weights, int batch_size,
                                           const Critic *critic, CriticPass *pass);

void critic_pass_clear(CriticPass *pass);
