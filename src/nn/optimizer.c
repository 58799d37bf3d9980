#include "nn/optimizer.h"

#include "linalg/simd.h"
#include "linalg/vector.h"

#include <string.h>

/* Parameters that one thread sums, updates and zeroes while they are in its cache. */
enum { SLICE_SIZE = 4096 };

void optimizer_init(Optimizer *optimizer, const ParameterLayout *layout, AdamSettings settings,
                    Random random)
{
    *optimizer = (Optimizer){
        .layout = layout,
        .parameters = parameters_new_random(layout, &random),
        .adam = {.settings = settings, .second_moments = simd_alloc_floats(layout->size)},
    };
    if (settings.beta1 > 0)
        optimizer->adam.first_moments = simd_alloc_floats(layout->size);
    for (int chunk = 0; chunk < OPTIMIZER_CHUNK_COUNT; chunk++)
        optimizer->gradients[chunk] = simd_alloc_floats(layout->size);
}

void optimizer_clear(Optimizer *optimizer)
{
    g_aligned_free(optimizer->parameters);
    g_aligned_free(optimizer->adam.first_moments);
    g_aligned_free(optimizer->adam.second_moments);
    for (int chunk = 0; chunk < OPTIMIZER_CHUNK_COUNT; chunk++)
        g_aligned_free(optimizer->gradients[chunk]);
}

void optimizer_step(Optimizer *optimizer, int64_t step)
{
    size_t size = optimizer->layout->size;
    float *const *gradients = optimizer->gradients;
#pragma omp parallel for schedule(dynamic, 4)
    for (size_t first = 0; first < size; first += SLICE_SIZE) {
        size_t count = MIN(SLICE_SIZE, size - first);
        for (int chunk = 1; chunk < OPTIMIZER_CHUNK_COUNT; chunk++)
            vector_add_scaled(gradients[0] + first, 1, gradients[chunk] + first, count);
        adam_update(optimizer->parameters, gradients[0], &optimizer->adam, step, first, count);
        for (int chunk = 0; chunk < OPTIMIZER_CHUNK_COUNT; chunk++)
            memset(gradients[chunk] + first, 0, count * sizeof(float));
    }
}

void optimizer_step_sgd(Optimizer *optimizer)
{
    size_t size = optimizer->layout->size;
    for (int chunk = 0; chunk < OPTIMIZER_CHUNK_COUNT; chunk++) {
        vector_add_scaled(optimizer->parameters, -optimizer->adam.settings.learning_rate,
                          optimizer->gradients[chunk], size);
        memset(optimizer->gradients[chunk], 0, size * sizeof(float));
    }
}
