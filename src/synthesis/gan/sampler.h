/* A trained generator in inference mode: each batch norm is folded into the layer before it. */
#pragma once

#include "synthesis/gan/generator.h"

typedef struct {
    Generator generator;
    float *parameters;
    char *hash; /* SHA-256 of the file, in hexadecimal */
} Sampler;

/* From a PyTorch state_dict of the architecture, at any width and kernel size, gray or color. */
Sampler *sampler_new(const Safetensors *weights, Precision precision, GError **error);

/* At the fastest precision. Reads the shipped generator if `path` is NULL. */
Sampler *sampler_read(const char *path, GError **error);

void sampler_free(Sampler *sampler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sampler, sampler_free)

/* Generates one image for each row of `latents`, on the calling thread. `images` is unpadded, with
 * the generator's channels, or with one channel for their mean. */
void sampler_generate(Tensor images, Matrix latents, const Sampler *sampler);

/* The same as gray images, quantized to 8 bits. */
void sampler_generate_levels(uint8_t (*images)[GAN_IMAGE_AREA], Matrix latents,
                             const Sampler *sampler);

/* As sampler_generate, from latents_sample(seed, purpose, 0), on all threads. */
void sampler_generate_random(Tensor images, uint64_t seed, const char *purpose,
                             const Sampler *sampler);
