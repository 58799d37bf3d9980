/* The inputs on which one kind of model is trained, computed once for any number of fits:
 *
 *     Model *model = fit_inputs_new_model(inputs, seed);
 *     sgd_fit, lbfgs_fit or samples_evaluate, with `model` and inputs->samples
 *     Model *fitted = fit_inputs_restore_model(inputs, model);
 *
 * For the CNN they are pixels, and for DEFAULT_TASK a model's features. For any other task the
 * features are centered and scaled, so that one learning rate suits all stimuli. If they outnumber
 * the images, they are also replaced by coordinates in the space that they span, which leaves every
 * inner product, and therefore the fit, as it is. */
#pragma once

#include "observer/samples.h"

typedef struct {
    SampleInputs samples;
    float feature_scale; /* by which the features were multiplied */

    /* Private. */
    Model *extractor;
    float *column_means; /* subtracted from samples.rows; NULL if nothing is transformed */
    float *origin;       /* of the coordinates, as features; NULL if they are not used */
} FitInputs;

/* Uses all threads. `network` is NULL unless the kind is pretrained; it and `images` are borrowed.
 * `buffer_bytes` is memory that it may use beyond the minimum, to compute fewer features twice. */
FitInputs *fit_inputs_new(ModelKind kind, const ObserverTask *task,
                          const PretrainedNetwork *network, ImageList images, size_t buffer_bytes);
void fit_inputs_free(FitInputs *inputs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FitInputs, fit_inputs_free)

/* As model_new. The result suits only inputs->samples. */
Model *fit_inputs_new_model(const FitInputs *inputs, uint64_t seed);

/* A new model that gives the same logits from pixels. Uses all threads. */
Model *fit_inputs_restore_model(const FitInputs *inputs, const Model *trained);

typedef struct {
    size_t min_bytes;    /* at the peak, with the smallest buffer */
    size_t buffer_bytes; /* that fit_inputs_new can use in addition */
} FitInputsMemory;

/* Of the inputs and one fit to them, without the images. */
FitInputsMemory fit_inputs_estimate_memory(ModelKind kind, const ObserverTask *task,
                                           int image_count);
