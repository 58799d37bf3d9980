/* Finds generator images that contain a contour, by gradient descent on the latent vector. */
#pragma once

#include "synthesis/embedding/sparse_generator.h"

enum { EMBED_BATCH_SIZE = HOG_BATCH_SIZE };

typedef enum {
    EMBED_NATURAL, /* preserves the latent's norm and, approximately, preserved_statistics.h */
    EMBED_PLAIN,   /* the paper's unconstrained descent on the HOG loss */
} EmbedMethod;

typedef struct Embedder Embedder;

/* `sampler` must outlive the result. */
Embedder *embedder_new(const Sampler *sampler, EmbedMethod method, int step_count);
void embedder_free(Embedder *embedder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Embedder, embedder_free)

/* What is precomputed for one contour. */
typedef struct EmbeddingTarget EmbeddingTarget;

/* `contour` is [32][32], from 0 (background) to 1. `embedder` must outlive the result. */
EmbeddingTarget *embedding_target_new(const Embedder *embedder, const float *contour);
void embedding_target_free(EmbeddingTarget *target);

/* Optimizes up to EMBED_BATCH_SIZE rows of `latents` in place, on the calling thread. Writes each
 * gray image, quantized to 8 bits, and the loss of that quantized image. */
void embedder_embed_batch(uint8_t (*images)[GAN_IMAGE_AREA], float *losses, Matrix latents,
                          const EmbeddingTarget *target, const Embedder *embedder);
