/* One fit of one model, by either method. */
#pragma once

#include "observer/fit_inputs.h"
#include "observer/fit_result.h"
#include "observer/sgd.h"

typedef struct {
    FitMethod method; /* the CNN always uses SGD */
    SgdOptions sgd;
    uint64_t initial_seed; /* of the CNN's weights */
    double
        penalty; /* of L-BFGS, on the weights of the model's features; NAN to cross-validate it */
} TrainingOptions;

/* The first `training_count` samples are for training, and the others for validation. Sets the
 * method's fields of `result`. Returns a model as from fit_inputs_new_model, or NULL if the fit
 * diverges. Runs on the calling thread. */
Model *model_train(FitResult *result, const FitInputs *inputs, SampleSpan samples,
                   int training_count, const TrainingOptions *options);
