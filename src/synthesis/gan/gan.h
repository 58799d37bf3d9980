/* The training state of a GAN. A cycle of the paper's method is five critic steps and one generator
 * step, each on a new batch; a seamless cycle is one of each, on the same batch. Random draws
 * depend only on the seed and the cycle number; results also depend on the CPU type. */
#pragma once

#include "nn/optimizer.h"
#include "synthesis/gan/critic.h"
#include "synthesis/gan/patch_moments.h"

typedef struct {
    GanMethod method;
    GanShape shape;
    uint64_t seed;
    float learning_rate;
    Precision precision;
} GanSettings;

typedef struct {
    GanSettings settings;
    int64_t cycle_count; /* completed */
    Generator generator;
    Critic critic;
    Optimizer generator_optimizer, critic_optimizer;
    float *averaged_parameters;  /* the generator's exponential moving average, which is exported */
    PatchMoments *patch_moments; /* NULL for the paper's method */

    GeneratorPass training_pass; /* of the batch that the generator step backpropagates */
    int thread_count;
    GeneratorPass *generator_passes; /* [thread_count] */
    CriticPass *critic_passes;       /* [thread_count] */
    ScratchBuffer latents, fake_images, real_images, image_gradient;
} Gan;

typedef struct {
    double distance, standard_error;
} WassersteinEstimate;

/* Only seamless training reads `training`. */
Gan *gan_new(GanSettings settings, ImageBatch training);
void gan_free(Gan *gan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gan, gan_free)

/* Returns the critic's loss, averaged over its steps. */
CriticLoss gan_run_cycle(Gan *gan, ImageBatch training);

/* Each leaves its gradient in that network's optimizer. The generator's is for the batch that last
 * went forward through `training_pass`. */
CriticLoss gan_compute_critic_gradient(Gan *gan, Tensor real, Tensor fake,
                                       const float *interpolation_weights);
void gan_compute_generator_gradient(Gan *gan);

/* One optimizer step on `fake` and on a random batch from `training`. `step` counts from 1. */
CriticLoss gan_step_critic(Gan *gan, ImageBatch training, Tensor fake, int64_t step);

/* The critic's mean score of the first `fake.count` real images, minus that of the fake ones. */
WassersteinEstimate gan_estimate_distance(Gan *gan, ImageBatch real, Tensor fake);

/* The same for up to `max_count` samples of the current generator. */
WassersteinEstimate gan_estimate_generator_distance(Gan *gan, ImageBatch real, int max_count);
