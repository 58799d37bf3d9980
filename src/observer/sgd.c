#include "observer/sgd.h"

#include "base/random_streams.h"
#include "linalg/vector.h"
#include "nn/softmax.h"

#include <string.h>

static constexpr CnnTraining DEFAULT_CNN_TRAINING = {.learning_rate = 0.3, .weight_decay = 3};

CnnTraining cnn_training_fill_defaults(CnnTraining training)
{
    if (isnan(training.learning_rate))
        training.learning_rate = DEFAULT_CNN_TRAINING.learning_rate;
    if (isnan(training.weight_decay))
        training.weight_decay = DEFAULT_CNN_TRAINING.weight_decay;
    return training;
}

/* Replaces the logits by the gradient of the batch's mean cross-entropy. */
static void cross_entropy_backward(Logits *logits, SampleSpan batch, int response_count)
{
    for (int i = 0; i < batch.count; i++) {
        softmax(logits[i], response_count, 0);
        logits[i][batch.data[i].response] -= 1;
        for (int response = 0; response < response_count; response++)
            logits[i][response] /= (float)batch.count;
    }
}

/* Overwrites `logit_gradients`. */
static void update_readout(Readout readout, Logits *logit_gradients, const float *const *features,
                           const float *const *next_features, int batch_size, float learning_rate)
{
    for (int i = 0; i < batch_size; i++)
        for (int response = 0; response < readout.response_count; response++)
            logit_gradients[i][response] *= -learning_rate;
    readout_backward_weights(readout, logit_gradients, features, next_features, batch_size);
}

static void step_readout(Readout readout, SampleInputs inputs, SampleSpan batch,
                         const TrainingSample *next_samples, float learning_rate)
{
    const float *features[SGD_BATCH_SIZE] = {}, *next_features[SGD_BATCH_SIZE] = {};
    for (int i = 0; i < batch.count; i++) {
        features[i] = matrix_get_row(inputs.rows, batch.data[i].image_index);
        next_features[i] = matrix_get_row(inputs.rows, next_samples[i].image_index);
    }
    Logits logits[SGD_BATCH_SIZE];
    readout_forward(logits, features, batch.count, readout);
    cross_entropy_backward(logits, batch, readout.response_count);
    update_readout(readout, logits, features, next_features, batch.count, learning_rate);
}

static void step_cnn(Model *model, SampleInputs inputs, SampleSpan batch, const SgdOptions *options)
{
    static thread_local ScratchBuffer buffers[3];
    int feature_count = model->readout.feature_count;
    Matrix features =
        tensor_as_matrix(tensor_reserve_padded(&buffers[0], batch.count, 1, feature_count));
    Matrix feature_gradients =
        tensor_as_matrix(tensor_reserve_padded(&buffers[1], batch.count, 1, feature_count));
    Matrix pixels = tensor_as_matrix(tensor_reserve_padded(
        &buffers[2], batch.count, 1, observer_task_count_pixels(&model->task)));
    const float *images[SGD_BATCH_SIZE], *feature_rows[SGD_BATCH_SIZE];
    for (int i = 0; i < batch.count; i++) {
        images[i] = sample_inputs_get_contrasts(inputs, batch.data[i].image_index,
                                                matrix_get_row(pixels, i));
        feature_rows[i] = matrix_get_row(features, i);
    }
    cnn_train_forward(features, images, &model->cnn);
    Logits logits[SGD_BATCH_SIZE];
    readout_forward(logits, feature_rows, batch.count, model->readout);
    cross_entropy_backward(logits, batch, model->readout.response_count);
    for (int i = 0; i < batch.count; i++)
        readout_backward_input(matrix_get_row(feature_gradients, i), logits[i], model->readout);
    vector_scale(model->readout.weights,
                 (float)fmax(0, 1 - options->learning_rate * options->cnn.weight_decay),
                 (size_t)model->readout.response_count * (size_t)feature_count);
    update_readout(model->readout, logits, feature_rows, feature_rows, batch.count,
                   options->learning_rate);
    cnn_train_step(feature_gradients, (float)options->cnn.learning_rate, &model->cnn);
}

void sgd_step(Model *model, SampleInputs inputs, SampleSpan batch,
              const TrainingSample *next_samples, const SgdOptions *options)
{
    if (model->kind == MODEL_CNN)
        step_cnn(model, inputs, batch, options);
    else
        step_readout(model->readout, inputs, batch, next_samples, options->learning_rate);
}

/* `mean_parameters` is NULL, or gets the mean of the parameters after each step. */
static void train_epoch(Model *model, float *mean_parameters, SampleInputs inputs,
                        SampleSpan samples, const SgdOptions *options)
{
    for (int first = 0, step = 1; first < samples.count; first += SGD_BATCH_SIZE, step++) {
        SampleSpan batch =
            samples_slice(samples, first, MIN(first + SGD_BATCH_SIZE, samples.count));
        int next = MIN(first + SGD_BATCH_SIZE, samples.count - batch.count);
        sgd_step(model, inputs, batch, samples.data + next, options);
        if (!mean_parameters)
            continue;
        vector_scale(mean_parameters, 1 - 1 / (float)step, model->layout.size);
        vector_add_scaled(mean_parameters, 1 / (float)step, model->parameters, model->layout.size);
    }
}

SgdResult sgd_fit(Model *model, SampleInputs inputs, SampleSpan training, SampleSpan validation,
                  SgdOptions options)
{
    size_t parameter_bytes = model->layout.size * sizeof(float);
    g_autofree float *best_parameters = g_memdup2(model->parameters, parameter_bytes);
    g_autofree TrainingSample *shuffled =
        g_memdup2(training.data, (size_t)training.count * sizeof *shuffled);
    /* The CNN's steps are large, so an epoch's result is their mean (Polyak averaging). */
    g_autoptr(Model) mean = model->kind == MODEL_CNN ? model_new(MODEL_CNN, &model->task, 0) : NULL;
    const Model *candidate = mean ? mean : model;
    SgdResult result = {};
    double best_loss = INFINITY;
    while (result.epoch_count < options.max_epochs &&
           result.epoch_count - result.best_epoch < options.patience) {
        Random random =
            random_stream(options.seed, STREAM_EPOCH_ORDER, (uint64_t)result.epoch_count);
        random_shuffle(&random, shuffled, (size_t)training.count, sizeof *shuffled);
        train_epoch(model, mean ? mean->parameters : NULL, inputs,
                    (SampleSpan){.data = shuffled, .count = training.count}, &options);
        result.epoch_count++;
        double loss = samples_evaluate(validation, inputs, candidate, NULL).loss;
        if (loss < best_loss) {
            best_loss = loss;
            result.best_epoch = result.epoch_count;
            memcpy(best_parameters, candidate->parameters, parameter_bytes);
        }
    }
    memcpy(model->parameters, best_parameters, parameter_bytes);
    return result;
}
