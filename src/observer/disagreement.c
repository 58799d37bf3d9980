#include "observer/disagreement.h"

#include "linalg/vector.h"
#include "nn/adam.h"
#include "nn/softmax.h"

#include <string.h>

static constexpr float MIN_PROBABILITY = 1e-9F; /* keeps the logarithms finite */

enum { STEP_COUNT = 40, USED_MEMBER_COUNT = ENSEMBLE_SIZE / 2 };

typedef Prediction BatchPredictions[DISAGREEMENT_MAX_BATCH_SIZE];

/* Sets `predictions` to the model's, and adds them to `mean` with that weight. */
static void predict_member(Prediction *predictions, Prediction *mean, float weight, Matrix images,
                           const Model *model)
{
    int response_count = model->task.response_count;
    model_forward(predictions, images, model);
    for (int row = 0; row < images.rows; row++) {
        softmax(predictions[row], response_count, 0);
        vector_add_scaled(mean[row], weight, predictions[row], (size_t)response_count);
    }
}

static const Model *get_member(const Ensemble *ensemble, int index,
                               const DisagreementOptions *options)
{
    return ensemble->members[(options->first_member + index) % ENSEMBLE_SIZE];
}

void disagreement_predict(Prediction *predictions, Matrix images, const Ensemble *ensemble,
                          const DisagreementOptions *options)
{
    bool is_in_pair = ensemble == options->ensembles[0] || ensemble == options->ensembles[1];
    int skipped_count = is_in_pair ? USED_MEMBER_COUNT : 0;
    memset(predictions, 0, (size_t)images.rows * sizeof *predictions);
    for (int i = skipped_count; i < ENSEMBLE_SIZE; i++) {
        BatchPredictions own;
        predict_member(own, predictions, 1 / (float)(ENSEMBLE_SIZE - skipped_count), images,
                       get_member(ensemble, i, options));
    }
}

/* The derivative of the information by one model's probability of a response, times 2. */
static float compute_log_ratio(float own, float other)
{
    return logf((own + MIN_PROBABILITY) / ((own + other) / 2 + MIN_PROBABILITY));
}

double disagreement_compute_information(const Prediction first, const Prediction second,
                                        int response_count)
{
    double nats = 0;
    for (int i = 0; i < response_count; i++)
        nats += (first[i] * compute_log_ratio(first[i], second[i]) +
                 second[i] * compute_log_ratio(second[i], first[i])) /
                2;
    return nats / M_LN2;
}

/* Replaces a member's prediction by the gradient of minus the information by its logits, up to a
 * constant factor. `own` is the mean that the member is part of, and `other` the other model's. */
static void convert_to_logit_gradient(Prediction prediction, const Prediction own,
                                      const Prediction other, int response_count)
{
    float log_ratios[MODEL_MAX_RESPONSES], expected_log_ratio = 0;
    for (int i = 0; i < response_count; i++) {
        log_ratios[i] = compute_log_ratio(own[i], other[i]);
        expected_log_ratio += prediction[i] * log_ratios[i];
    }
    for (int i = 0; i < response_count; i++)
        prediction[i] *= expected_log_ratio - log_ratios[i];
}

/* `scratch` has the shape of `images`, like `gradients`. */
static void compute_gradients(Matrix gradients, Matrix scratch, Matrix images,
                              const DisagreementOptions *options)
{
    BatchPredictions predictions[2][USED_MEMBER_COUNT], means[2] = {};
    for (int side = 0; side < 2; side++)
        for (int i = 0; i < USED_MEMBER_COUNT; i++)
            predict_member(predictions[side][i], means[side], 1.0F / USED_MEMBER_COUNT, images,
                           get_member(options->ensembles[side], i, options));
    matrix_set_zero(gradients);
    for (int side = 0; side < 2; side++)
        for (int i = 0; i < USED_MEMBER_COUNT; i++) {
            const Model *model = get_member(options->ensembles[side], i, options);
            for (int row = 0; row < images.rows; row++)
                convert_to_logit_gradient(predictions[side][i][row], means[side][row],
                                          means[1 - side][row], model->task.response_count);
            model_backward(scratch, predictions[side][i], images, model);
            vector_add_scaled(gradients.data, 1, scratch.data, matrix_count_floats(images));
        }
}

void disagreement_maximize(Matrix images, const DisagreementOptions *options)
{
    int rows = images.rows;
    Matrix buffer = matrix_new(4 * rows, images.columns);
    Matrix gradients = matrix_slice_rows(buffer, 0, rows);
    Matrix scratch = matrix_slice_rows(buffer, rows, rows);
    Adam adam = {
        .settings = {.learning_rate = options->learning_rate, .beta1 = 0.9F, .beta2 = 0.999F},
        .first_moments = matrix_get_row(buffer, 2 * rows),
        .second_moments = matrix_get_row(buffer, 3 * rows),
    };
    size_t value_count = matrix_count_floats(images);
    for (int step = 1; step <= STEP_COUNT; step++) {
        compute_gradients(gradients, scratch, images, options);
        adam_update(images.data, gradients.data, &adam, step, 0, value_count);
        for (size_t i = 0; i < value_count; i++)
            images.data[i] = CLAMP(images.data[i], -1, 1);
    }
    g_aligned_free(buffer.data);
}
