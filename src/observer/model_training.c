#include "observer/model_training.h"

#include "observer/lbfgs.h"

Model *model_train(FitResult *result, const FitInputs *inputs, SampleSpan samples,
                   int training_count, const TrainingOptions *options)
{
    g_autoptr(Model) model = fit_inputs_new_model(inputs, options->initial_seed);
    if (options->method == FIT_METHOD_LBFGS && model->kind != MODEL_CNN) {
        double penalty_scale = pow(inputs->feature_scale, 2);
        LbfgsResult lbfgs =
            lbfgs_fit(model, inputs->samples, samples, options->penalty * penalty_scale);
        result->method = FIT_METHOD_LBFGS;
        result->penalty = lbfgs.penalty / penalty_scale;
        result->evaluation_count = lbfgs.evaluation_count;
        return g_steal_pointer(&model);
    }
    SgdResult sgd = sgd_fit(model, inputs->samples, samples_slice(samples, 0, training_count),
                            samples_slice(samples, training_count, samples.count), options->sgd);
    result->method = FIT_METHOD_SGD;
    result->epoch_count = sgd.epoch_count;
    result->best_epoch = sgd.best_epoch;
    result->learning_rate = options->sgd.learning_rate;
    result->cnn = options->sgd.cnn;
    result->initial_seed = options->initial_seed;
    result->seed = options->sgd.seed;
    return sgd.best_epoch > 0 ? g_steal_pointer(&model) : NULL;
}
