/* The two ways to train a generator, and the constants of each. */
#pragma once

#include "synthesis/gan/generator.h"

typedef enum {
    GAN_METHOD_PAPER, /* the Wasserstein GAN with gradient penalty of Fruend (2020) */
    /* Overlapping kernels, a critic of detail_features.h, and the logistic loss with the R1 penalty
     * (Mescheder et al. 2018). */
    GAN_METHOD_SEAMLESS,
    GAN_METHOD_COUNT,
} GanMethod;

enum { GAN_MAX_BATCH_SIZE = 64 };

typedef struct {
    const char *name;
    int kernel_sizes[GENERATOR_MAX_LAYERS];
    int batch_size;
    int chunk_count; /* of a batch; it limits the number of threads */
    float adam_beta2;
    float critic_negative_slope;
    int default_width, default_cycle_count, default_checkpoint_interval;
    float default_learning_rate;
} GanMethodInfo;

const GanMethodInfo *gan_method_get_info(GanMethod method);

/* Returns false if no method has that name. */
bool gan_method_parse(GanMethod *method, const char *name);

GanShape gan_method_make_shape(GanMethod method, int width, int channels);
