/* Trains the patch classifier on batches of 128, with early stopping. By default it uses Adam with
 * cosine decay, mirrored patches and highpass initial kernels. */
#pragma once

#include "base/error.h"
#include "synthesis/naturalness/classifier.h"

typedef struct {
    int max_epochs;
    int patience;  /* epochs without a lower validation loss */
    bool is_plain; /* the paper's SGD, with none of those */
    uint64_t seed;
} ClassifierTrainOptions;

typedef struct {
    int epoch_count;
    int best_epoch;         /* from 1; its parameters are kept */
    double validation_loss; /* of that epoch */
    double elapsed_s;
} ClassifierTrainResult;

/* `classifier` must be new. Shuffles and mirrors `training` in place. Fails if no epoch has a
 * finite validation loss. */
bool classifier_train(ClassifierTrainResult *result, Classifier *classifier, PatchArray training,
                      PatchArray validation, ClassifierTrainOptions options, GError **error);
