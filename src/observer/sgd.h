/* Fits a model by stochastic gradient descent with early stopping, as in Fruend (2020). */
#pragma once

#include "observer/samples.h"

enum { SGD_BATCH_SIZE = CNN_MAX_BATCH_SIZE };

/* At the readout's learning rate, as in the paper, the readout overfits before the CNN's layers
 * have moved from their random start. */
typedef struct {
    double learning_rate; /* of the layers */
    double weight_decay;  /* of the readout's weights, as in torch.optim.SGD */
} CnnTraining;

/* Replaces each NAN by its default. */
CnnTraining cnn_training_fill_defaults(CnnTraining training);

typedef struct {
    float learning_rate; /* of the readout */
    CnnTraining cnn;
    int max_epochs;
    int patience; /* epochs without a lower validation loss */
    uint64_t seed;
} SgdOptions;

typedef struct {
    int epoch_count;
    int best_epoch; /* from 1; 0 if no validation loss was finite */
} SgdResult;

/* Runs on the calling thread, and leaves the parameters of the best epoch in `model`. */
SgdResult sgd_fit(Model *model, SampleInputs inputs, SampleSpan training, SampleSpan validation,
                  SgdOptions options);

/* One step, on up to SGD_BATCH_SIZE samples. `next_samples` has as many, which are prefetched. */
void sgd_step(Model *model, SampleInputs inputs, SampleSpan batch,
              const TrainingSample *next_samples, const SgdOptions *options);
