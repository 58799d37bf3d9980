/* The optimizer's parameters are the weights, and then the logits at the mean feature vector.
 * Energy is never negative, so a plain bias would be correlated with every weight. */
#include "observer/lbfgs.h"

#include "linalg/vector.h"
#include "math/minimize.h"
#include "nn/softmax.h"

#include <string.h>

enum { FOLD_COUNT = 5, MAX_PENALTY_STEPS = 12, BATCH_SIZE = 8 };

static constexpr double FOLD_TOLERANCE = 1e-4;
static constexpr double FINAL_TOLERANCE = 1e-7;

typedef struct {
    Model *model;
    SampleInputs inputs;
    size_t response_count, feature_count, weight_count, parameter_count;
    SampleSpan training[2]; /* before and after the held-out fold */
    double penalty;
    float *feature_mean;
    Readout gradient_sums; /* one block of parameter_count floats */
    int evaluation_count;
} Regression;

static void set_readout(const Regression *regression, const double *parameters)
{
    Readout readout = regression->model->readout;
    size_t size = regression->feature_count;
    for (size_t i = 0; i < regression->weight_count; i++)
        readout.weights[i] = (float)parameters[i];
    for (size_t response = 0; response < regression->response_count; response++)
        readout.bias[response] =
            (float)parameters[regression->weight_count + response] -
            vector_dot(readout.weights + response * size, regression->feature_mean, size);
}

/* Returns the summed loss, and adds its gradient to gradient_sums. */
static double accumulate_loss(const Regression *regression, SampleSpan samples)
{
    double total_loss = 0;
    for (int first = 0; first < samples.count; first += BATCH_SIZE) {
        SampleSpan batch = samples_slice(samples, first, MIN(first + BATCH_SIZE, samples.count));
        const float *features[BATCH_SIZE], *next_features[BATCH_SIZE];
        for (int i = 0; i < batch.count; i++) {
            int next = MIN(first + BATCH_SIZE + i, samples.count - 1);
            features[i] = matrix_get_row(regression->inputs.rows, batch.data[i].image_index);
            next_features[i] =
                matrix_get_row(regression->inputs.rows, samples.data[next].image_index);
        }
        Logits logits[BATCH_SIZE];
        readout_forward(logits, features, batch.count, regression->model->readout);
        for (int i = 0; i < batch.count; i++) {
            total_loss +=
                softmax(logits[i], (int)regression->response_count, batch.data[i].response);
            logits[i][batch.data[i].response] -= 1;
        }
        readout_backward_weights(regression->gradient_sums, logits, features, next_features,
                                 batch.count);
    }
    return total_loss;
}

static double evaluate_objective(void *context, const double *parameters, double *gradient)
{
    Regression *regression = context;
    regression->evaluation_count++;
    set_readout(regression, parameters);
    Readout sums = regression->gradient_sums;
    memset(sums.weights, 0, regression->parameter_count * sizeof(float));
    double sample_count = regression->training[0].count + regression->training[1].count;
    double loss = accumulate_loss(regression, regression->training[0]);
    loss += accumulate_loss(regression, regression->training[1]);
    loss /= sample_count;

    size_t size = regression->feature_count;
    for (size_t response = 0; response < regression->response_count; response++) {
        double bias_gradient = sums.bias[response] / sample_count;
        gradient[regression->weight_count + response] = bias_gradient;
        for (size_t feature = 0; feature < size; feature++) {
            size_t i = response * size + feature;
            gradient[i] = sums.weights[i] / sample_count -
                          bias_gradient * regression->feature_mean[feature] +
                          regression->penalty * parameters[i];
            loss += regression->penalty / 2 * parameters[i] * parameters[i];
        }
    }
    return loss;
}

static void solve_regression(Regression *regression, double *parameters, double tolerance)
{
    minimize_lbfgs(evaluate_objective, regression, parameters, (int)regression->parameter_count,
                   tolerance);
    set_readout(regression, parameters);
}

/* Sets feature_mean, and returns the features' mean variance. */
static double compute_feature_moments(const Regression *regression, SampleSpan samples)
{
    size_t size = regression->feature_count;
    float *mean = regression->feature_mean;
    double mean_square = 0;
    for (int i = 0; i < samples.count; i++) {
        const float *features =
            matrix_get_row(regression->inputs.rows, samples.data[i].image_index);
        vector_add_scaled(mean, 1 / (float)samples.count, features, size);
        mean_square += vector_dot(features, features, size) / (double)samples.count;
    }
    return fmax(1e-20, (mean_square - vector_dot(mean, mean, size)) / (double)size);
}

/* Returns the summed held-out loss. Each fold starts from its row of `fold_parameters`. */
static double cross_validate(Regression *regression, SampleSpan samples, double *fold_parameters)
{
    double total_loss = 0;
    for (int fold = 0; fold < FOLD_COUNT; fold++) {
        int start = samples_find_split(samples, (double)fold / FOLD_COUNT);
        int end = samples_find_split(samples, (double)(fold + 1) / FOLD_COUNT);
        regression->training[0] = samples_slice(samples, 0, start);
        regression->training[1] = samples_slice(samples, end, samples.count);
        solve_regression(regression, fold_parameters + (size_t)fold * regression->parameter_count,
                         FOLD_TOLERANCE);
        SampleSpan held_out = samples_slice(samples, start, end);
        if (held_out.count > 0)
            total_loss +=
                held_out.count *
                samples_evaluate(held_out, regression->inputs, regression->model, NULL).loss;
    }
    return total_loss;
}

/* Lowers the penalty by half a decade at a time, with warm starts, until the loss rises. */
static double choose_penalty(Regression *regression, SampleSpan samples, double feature_variance)
{
    g_autofree double *fold_parameters = g_new0(double, regression->parameter_count *FOLD_COUNT);
    double best_loss = INFINITY, best_penalty = NAN;
    for (int step = 0; step < MAX_PENALTY_STEPS; step++) {
        regression->penalty = 100 * feature_variance * pow(10, -step / 2.0);
        double loss = cross_validate(regression, samples, fold_parameters);
        if (step > 0 && !(loss < best_loss))
            break;
        best_loss = loss;
        best_penalty = regression->penalty;
    }
    return best_penalty;
}

LbfgsResult lbfgs_fit(Model *model, SampleInputs inputs, SampleSpan samples, double penalty)
{
    size_t feature_count = (size_t)model->readout.feature_count;
    size_t response_count = (size_t)model->readout.response_count;
    size_t weight_count = response_count * feature_count;
    size_t parameter_count = weight_count + response_count;
    g_autofree float *feature_mean = g_new0(float, feature_count);
    g_autofree float *gradient_sums = g_new0(float, parameter_count);
    Regression regression = {
        .model = model,
        .inputs = inputs,
        .response_count = response_count,
        .feature_count = feature_count,
        .weight_count = weight_count,
        .parameter_count = parameter_count,
        .feature_mean = feature_mean,
        .gradient_sums = {.weights = gradient_sums,
                          .bias = gradient_sums + weight_count,
                          .feature_count = (int)feature_count,
                          .response_count = (int)response_count},
    };
    double feature_variance = compute_feature_moments(&regression, samples);
    if (isnan(penalty))
        penalty = choose_penalty(&regression, samples, feature_variance);

    regression.penalty = penalty;
    regression.training[0] = samples;
    regression.training[1] = (SampleSpan){};
    g_autofree double *parameters = g_new0(double, parameter_count);
    solve_regression(&regression, parameters, FINAL_TOLERANCE);
    return (LbfgsResult){.penalty = penalty, .evaluation_count = regression.evaluation_count};
}
