#include "synthesis/gan/method.h"

#include "nn/optimizer.h"

#include <string.h>

static const GanMethodInfo METHODS[GAN_METHOD_COUNT] = {
    [GAN_METHOD_PAPER] = {.name = "paper",
                          .kernel_sizes = {0, 2, 2, 2},
                          .batch_size = GAN_MAX_BATCH_SIZE,
                          .chunk_count = OPTIMIZER_CHUNK_COUNT,
                          .adam_beta2 = 0.9F,
                          .critic_negative_slope = 0.01F,
                          .default_width = 90,
                          .default_cycle_count = 20000,
                          .default_checkpoint_interval = 250,
                          .default_learning_rate = 3e-4F},
    [GAN_METHOD_SEAMLESS] = {.name = "seamless",
                             .kernel_sizes = {0, 4, 4, 4, 3},
                             .batch_size = 32,
                             .chunk_count = 2,
                             .adam_beta2 = 0.99F,
                             .critic_negative_slope = 0.2F,
                             .default_width = 32,
                             .default_cycle_count = 100000,
                             .default_checkpoint_interval = 2500,
                             .default_learning_rate = 1e-3F},
};

const GanMethodInfo *gan_method_get_info(GanMethod method)
{
    return &METHODS[method];
}

bool gan_method_parse(GanMethod *method, const char *name)
{
    for (*method = 0; *method < GAN_METHOD_COUNT; (*method)++)
        if (strcmp(name, METHODS[*method].name) == 0)
            return true;
    return false;
}

GanShape gan_method_make_shape(GanMethod method, int width, int channels)
{
    GanShape shape = {.width = width, .channels = channels};
    memcpy(shape.kernel_sizes, METHODS[method].kernel_sizes, sizeof shape.kernel_sizes);
    return shape;
}
