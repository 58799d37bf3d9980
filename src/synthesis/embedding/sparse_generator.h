/* Evaluates a generator at a subset of its pixels. Only the cells whose kernels reach those
 * pixels, and their ancestors, are computed. */
#pragma once

#include "synthesis/embedding/hog_loss.h"
#include "synthesis/gan/sampler.h"

/* A sampler's weights, packed separately for each tap of a kernel. */
typedef struct SparseGeneratorWeights SparseGeneratorWeights;

/* `sampler` must outlive the result. */
SparseGeneratorWeights *sparse_generator_weights_new(const Sampler *sampler);
void sparse_generator_weights_free(SparseGeneratorWeights *weights);

/* The cells to compute for one subset of pixels. Threads may share it. */
typedef struct SparseGeneratorPlan SparseGeneratorPlan;

/* `pixel_mask` is [32][32]. `weights` must outlive the result. */
SparseGeneratorPlan *sparse_generator_plan_new(const SparseGeneratorWeights *weights,
                                               const bool *pixel_mask);
void sparse_generator_plan_free(SparseGeneratorPlan *plan);

/* The cells of the hidden layers before the last. */
enum { SPARSE_GENERATOR_MAX_PARENTS = 16 + 64 + 256 };

/* What the forward pass saves for the backward pass. Initialize with {}. */
typedef struct {
    int batch_size;
    ScratchBuffer activations, gradients; /* of the plan's cells */
    ScratchBuffer taps, pixels;           /* of the output layer */
    PackedMatrix packed_parents[SPARSE_GENERATOR_MAX_PARENTS];
    PackedMatrix packed; /* any other left operand */
} SparseGeneratorPass;

void sparse_generator_pass_clear(SparseGeneratorPass *pass);

/* Writes the plan's pixels, as gray from 0 to 1, for up to HOG_BATCH_SIZE rows of `latents`. */
void sparse_generator_forward(HogPixels pixels, Matrix latents, const SparseGeneratorPlan *plan,
                              SparseGeneratorPass *pass);

/* Adds to `latent_gradient`. Call it once after a forward pass. */
void sparse_generator_backward(Matrix latent_gradient, HogPixels pixel_gradient,
                               const SparseGeneratorPlan *plan, SparseGeneratorPass *pass);
