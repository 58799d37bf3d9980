#include "observer/fit_result.h"

#include "store/fits.h"

void fit_result_free(FitResult *result)
{
    if (!result)
        return;
    g_free(result->weights_hash);
    g_free(result->test_hits);
    g_free(result);
}

static json_t *cross_validation_to_json(const CrossValidation *folds)
{
    json_t *accuracies = json_array();
    for (int fold = 0; fold < folds->fold_count; fold++)
        json_array_append_new(accuracies, json_real_or_null(folds->accuracies[fold]));
    return json_pack("{so so so}", "accuracies", accuracies, "mean", json_real_or_null(folds->mean),
                     "se", json_real_or_null(folds->standard_error));
}

json_t *fit_result_to_json(const FitResult *result, bool with_test_hits)
{
    bool is_sgd = result->method == FIT_METHOD_SGD;
    json_t *object = json_object();
    json_object_set_new(object, "test_accuracy", json_real_or_null(result->test_accuracy));
    json_object_set_new(object, "test_se", json_real_or_null(result->test_standard_error));
    json_object_set_new(object, "test_loss", json_real_or_null(result->test_loss));
    json_object_set_new(object, "test_trials", json_integer(result->test_trial_count));
    json_object_set_new(object, "epochs", json_integer(result->epoch_count));
    json_object_set_new(object, "method", json_string(is_sgd ? "sgd" : "lbfgs"));
    json_object_set_new(object, "seconds", json_real_or_null(result->duration_s));
    if (with_test_hits) {
        json_object_set_new(object, "test_hits", json_string(result->test_hits));
        json_object_set_new(object, "task", observer_task_to_json(&result->task));
    }
    if (is_sgd) {
        json_object_set_new(object, "best_epoch", json_integer(result->best_epoch));
        json_object_set_new(object, "rate", json_real_or_null(result->learning_rate));
        json_object_set_new(object, "seed", json_integer((json_int_t)result->seed));
    } else {
        json_object_set_new(object, "penalty", json_real_or_null(result->penalty));
        json_object_set_new(object, "evaluations", json_integer(result->evaluation_count));
    }
    if (result->kind == MODEL_CNN)
        json_object_update_new(object,
                               json_pack("{so so sI}", "cnn_rate",
                                         json_real_or_null(result->cnn.learning_rate), "cnn_decay",
                                         json_real_or_null(result->cnn.weight_decay),
                                         "initial_seed", (json_int_t)result->initial_seed));
    if (result->cross_validation.fold_count)
        json_object_set_new(object, "folds", cross_validation_to_json(&result->cross_validation));
    if (result->simplified.pattern_count)
        json_object_set_new(object, "simplified", simplified_readout_to_json(&result->simplified));
    return object;
}

static CrossValidation parse_cross_validation(const json_t *object)
{
    const json_t *accuracies = json_object_get(object, "accuracies");
    CrossValidation folds = {
        .fold_count = (int)MIN(json_array_size(accuracies), FIT_MAX_FOLDS),
        .mean = json_get_number(object, "mean"),
        .standard_error = json_get_number(object, "se"),
    };
    for (int fold = 0; fold < folds.fold_count; fold++) {
        const json_t *accuracy = json_array_get(accuracies, (size_t)fold);
        folds.accuracies[fold] = json_is_number(accuracy) ? json_number_value(accuracy) : NAN;
    }
    return folds;
}

static FitResult *parse_fit_result(const json_t *object, ModelKind kind)
{
    const char *test_hits = json_get_string(object, "test_hits");
    bool is_lbfgs = g_strcmp0(json_get_string(object, "method"), "lbfgs") == 0;
    const char *initial_seed_key =
        json_object_get(object, "initial_seed") ? "initial_seed" : "seed";
    FitResult *result = g_new(FitResult, 1);
    *result = (FitResult){
        .kind = kind,
        .method = is_lbfgs ? FIT_METHOD_LBFGS : FIT_METHOD_SGD,
        .duration_s = json_get_number(object, "seconds"),
        .weights_hash = g_strdup(json_get_string(object, "weights")),
        .test_trial_count = (int)json_get_integer(object, "test_trials"),
        .test_accuracy = json_get_number(object, "test_accuracy"),
        .test_standard_error = json_get_number(object, "test_se"),
        .test_loss = json_get_number(object, "test_loss"),
        .test_hits = g_strdup(test_hits ? test_hits : ""),
        .epoch_count = (int)json_get_integer(object, "epochs"),
        .best_epoch = (int)json_get_integer(object, "best_epoch"),
        .learning_rate = json_get_number(object, "rate"),
        .seed = (uint64_t)json_get_integer(object, "seed"),
        .cnn = {.learning_rate = json_get_number(object, "cnn_rate"),
                .weight_decay = json_get_number(object, "cnn_decay")},
        .initial_seed = (uint64_t)json_get_integer(object, initial_seed_key),
        .penalty = json_get_number(object, "penalty"),
        .evaluation_count = (int)json_get_integer(object, "evaluations"),
        .cross_validation = parse_cross_validation(json_object_get(object, "folds")),
        .simplified = simplified_readout_from_json(json_object_get(object, "simplified")),
    };
    if (!observer_task_from_json(&result->task, json_object_get(object, "task")))
        result->task = DEFAULT_TASK;
    return result;
}

ObserverFits *observer_fits_load(Study *study, const char *observer)
{
    g_autoptr(StoredFits) stored = fits_load_latest(study, observer);
    if (!stored)
        return NULL;
    ObserverFits *fits = g_new0(ObserverFits, 1);
    fits->data_id = stored->data_id;
    fits->protocol = g_strdup(stored->protocol);
    fits->task = DEFAULT_TASK;
    fits->kind = g_strdup(stored->kind);
    fits->source = g_strdup(stored->source);
    fits->trial_count = stored->trial_count;
    fits->majority_test_count = stored->majority_test_count;
    for (ModelKind kind = 0; kind < MODEL_KIND_COUNT; kind++) {
        const json_t *result = json_object_get(stored->results, model_kind_get_name(kind));
        if (!result)
            continue;
        fits->results[kind] = parse_fit_result(result, kind);
        fits->task = fits->results[kind]->task;
    }
    return fits;
}

void observer_fits_free(ObserverFits *fits)
{
    if (!fits)
        return;
    g_free(fits->protocol);
    g_free(fits->kind);
    g_free(fits->source);
    for (ModelKind kind = 0; kind < MODEL_KIND_COUNT; kind++)
        fit_result_free(fits->results[kind]);
    g_free(fits);
}
