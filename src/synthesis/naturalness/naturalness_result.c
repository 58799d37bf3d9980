#include "synthesis/naturalness/naturalness_result.h"

static json_t *confusion_to_json(const ClassifierScores *scores)
{
    json_t *matrix = json_object();
    for (int actual = 0; actual < PATCH_CLASS_COUNT; actual++) {
        json_t *row = json_ensure_object(matrix, patch_class_get_name(actual));
        for (int predicted = 0; predicted < PATCH_CLASS_COUNT; predicted++)
            json_object_set_new(row, patch_class_get_name(predicted),
                                json_real(scores->confusion[actual][predicted]));
    }
    return matrix;
}

json_t *naturalness_result_to_json(const NaturalnessResult *result)
{
    json_t *json = json_object();
    json_object_set_new(json, "set", json_string(result->set_name));
    json_object_set_new(json, "seed", json_integer((json_int_t)result->seed));
    json_object_set_new(json, "plain", json_boolean(result->is_plain));
    json_object_set_new(json, "training_patches", json_integer(result->training_patch_count));
    json_object_set_new(json, "validation_patches", json_integer(result->validation.patch_count));
    json_object_set_new(json, "test_patches", json_integer(result->test.patch_count));
    json_object_set_new(json, "epochs", json_integer(result->epoch_count));
    json_object_set_new(json, "best_epoch", json_integer(result->best_epoch));
    json_object_set_new(json, "rate", json_real(result->learning_rate));
    json_object_set_new(json, "validation_loss", json_real(result->validation_loss));
    json_object_set_new(json, "seconds_per_epoch", json_real(result->seconds_per_epoch));
    json_object_set_new(json, "texture_error", json_real_or_null(result->texture_error));
    json_object_set_new(json, "spectrum_error", json_real_or_null(result->spectrum_error));
    json_object_set_new(json, "confusion", confusion_to_json(&result->test));
    json_object_set_new(json, "accuracy", json_real(result->test.accuracy));
    json_object_set_new(json, "validation_confusion", confusion_to_json(&result->validation));
    json_object_set_new(json, "validation_accuracy", json_real(result->validation.accuracy));
    return json;
}

static int get_count(const json_t *json, const char *key)
{
    return (int)json_integer_value(json_object_get(json, key));
}

static void read_confusion(ClassifierScores *scores, const json_t *matrix)
{
    for (int actual = 0; actual < PATCH_CLASS_COUNT; actual++) {
        const json_t *row = json_object_get(matrix, patch_class_get_name(actual));
        for (int predicted = 0; predicted < PATCH_CLASS_COUNT; predicted++)
            scores->confusion[actual][predicted] =
                json_get_number(row, patch_class_get_name(predicted));
    }
}

NaturalnessResult naturalness_result_from_json(const json_t *json)
{
    NaturalnessResult result = {
        .set_name = json_get_string(json, "set"),
        .seed = (uint64_t)json_integer_value(json_object_get(json, "seed")),
        .is_plain = json_is_true(json_object_get(json, "plain")),
        .training_patch_count = get_count(json, "training_patches"),
        .epoch_count = get_count(json, "epochs"),
        .best_epoch = get_count(json, "best_epoch"),
        .learning_rate = json_get_number(json, "rate"),
        .validation_loss = json_get_number(json, "validation_loss"),
        .seconds_per_epoch = json_get_number(json, "seconds_per_epoch"),
        .texture_error = json_get_number(json, "texture_error"),
        .spectrum_error = json_get_number(json, "spectrum_error"),
        .test = {.patch_count = get_count(json, "test_patches"),
                 .accuracy = json_get_number(json, "accuracy")},
        .validation = {.patch_count = get_count(json, "validation_patches"),
                       .accuracy = json_get_number(json, "validation_accuracy")},
    };
    read_confusion(&result.test, json_object_get(json, "confusion"));
    read_confusion(&result.validation, json_object_get(json, "validation_confusion"));
    return result;
}
