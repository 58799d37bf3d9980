/* The linear layer from features to logits. It takes pointers to feature vectors, so that a
 * shuffled batch needs no copy. */
#pragma once

#include "observer/dimensions.h"

/* A view. */
typedef struct {
    float *weights;    /* [response_count][feature_count] */
    float *bias;       /* [response_count] */
    int feature_count; /* a multiple of SIMD_WIDTH; the padding of each row is zero */
    int response_count;
} Readout;

/* Only the first response_count elements are used. */
typedef float Logits[MODEL_MAX_RESPONSES];

void readout_forward(Logits *logits, const float *const *features, int batch_size, Readout readout);

/* For one sample. */
void readout_backward_input(float *feature_gradient, const Logits logit_gradient, Readout readout);

/* Adds the batch's gradients of the weights and the bias to `sums`. Meanwhile it prefetches
 * `next_features`, which also has `batch_size` vectors. */
void readout_backward_weights(Readout sums, Logits *logit_gradients, const float *const *features,
                              const float *const *next_features, int batch_size);
