/* The VGG-style patch classifier of Fruend (2020): two blocks of two 3x3 convolutions and a max
 * pool, and two dense layers. It uses all threads, and its results do not depend on the thread
 * count. */
#pragma once

#include "nn/conv.h"
#include "nn/optimizer.h"
#include "synthesis/naturalness/patch.h"

enum { CLASSIFIER_CONV_LAYERS = 4, CLASSIFIER_LAYERS = 6 };

/* In a weights file, the layers are named layer1 to layer6. */
typedef struct {
    ParameterLayout layout;
    Conv conv_layers[CLASSIFIER_CONV_LAYERS];
    Dense dense_layers[CLASSIFIER_LAYERS - CLASSIFIER_CONV_LAYERS];
    size_t bias_offsets[CLASSIFIER_LAYERS];
    Optimizer optimizer;
    Precision precision;
} Classifier;

/* Starts from PyTorch's default initialization. */
Classifier *classifier_new(Precision precision, float learning_rate, uint64_t seed);
void classifier_free(Classifier *classifier);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Classifier, classifier_free)

/* Changes a new classifier's parameters so that it responds to faint, fine detail. */
void classifier_init_highpass(Classifier *classifier);

/* Returns the mean cross-entropy, and leaves its gradient in the optimizer. */
double classifier_compute_gradient(Classifier *classifier, const Patch *patches, int count);

/* Returns the mean cross-entropy. `predicted_labels` may be NULL. */
double classifier_predict(Classifier *classifier, int *predicted_labels, const Patch *patches,
                          int count);
