/* The result of a naturalness test, and its JSON form, which is both stored and printed. */
#pragma once

#include "base/json.h"
#include "synthesis/naturalness/patch.h"

typedef struct {
    int patch_count;
    double accuracy;
    double confusion[PATCH_CLASS_COUNT][PATCH_CLASS_COUNT]; /* [actual][predicted]; rows sum to 1 */
} ClassifierScores;

typedef struct {
    const char *set_name;
    uint64_t seed;
    bool is_plain; /* trained with the paper's SGD */
    int training_patch_count;
    int epoch_count, best_epoch;
    double learning_rate, validation_loss, seconds_per_epoch;
    double texture_error, spectrum_error; /* means of ControlImage.error */
    ClassifierScores test, validation;
} NaturalnessResult;

json_t *naturalness_result_to_json(const NaturalnessResult *result);

/* The result borrows `set_name` from `json`. A missing count is 0, and any other number NAN. */
NaturalnessResult naturalness_result_from_json(const json_t *json);
