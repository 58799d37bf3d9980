/* A network's parameters, with their gradients and Adam's state. A batch is split into a fixed
 * number of chunks, each with its own gradient buffer, so that the summed gradient does not depend
 * on the thread count. */
#pragma once

#include "nn/adam.h"
#include "nn/parameter_layout.h"

enum { OPTIMIZER_CHUNK_COUNT = 4 };

/* Owns all of its arrays, each of `layout->size` floats. */
typedef struct {
    const ParameterLayout *layout;
    float *parameters;
    float *gradients[OPTIMIZER_CHUNK_COUNT];
    Adam adam;
} Optimizer;

/* Draws the initial parameters from `random`. `layout` must outlive the optimizer. */
void optimizer_init(Optimizer *optimizer, const ParameterLayout *layout, AdamSettings settings,
                    Random random);
void optimizer_clear(Optimizer *optimizer);

/* Applies the sum of the gradients, and zeroes them. `step` counts from 1. Uses all threads. */
void optimizer_step(Optimizer *optimizer, int64_t step);

/* Likewise with plain stochastic gradient descent, at the learning rate of Adam's settings. */
void optimizer_step_sgd(Optimizer *optimizer);
