/* The scores and settings of a fit, and their stored form. */
#pragma once

#include "observer/model.h"
#include "observer/sgd.h"
#include "observer/simplified_readout.h"
#include "store/study.h"

enum { FIT_MAX_FOLDS = 20 };

typedef enum { FIT_METHOD_SGD, FIT_METHOD_LBFGS } FitMethod;

/* Test accuracies, each from a new fit to the other folds; NAN where that fit diverged. */
typedef struct {
    int fold_count; /* 0 if not requested */
    double accuracies[FIT_MAX_FOLDS];
    double mean, standard_error;
} CrossValidation;

typedef struct {
    ModelKind kind;
    ObserverTask task;
    FitMethod method;
    double duration_s;
    char *weights_hash; /* for weights_load; only in a loaded result */

    int test_trial_count;
    double test_accuracy, test_standard_error, test_loss;
    char *test_hits; /* for each test trial, '1' if its response was predicted and else '0' */

    /* FIT_METHOD_SGD */
    int epoch_count, best_epoch;
    double learning_rate;
    uint64_t seed;

    /* MODEL_CNN */
    CnnTraining cnn;       /* NAN in a stored fit that has none */
    uint64_t initial_seed; /* for model_new */

    /* FIT_METHOD_LBFGS */
    double penalty;
    int evaluation_count;

    CrossValidation cross_validation;
    SimplifiedReadout simplified;
} FitResult;

void fit_result_free(FitResult *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FitResult, fit_result_free)

/* The form in the study has the test hits and the task; that of --json does not. */
json_t *fit_result_to_json(const FitResult *result, bool with_test_hits);

/* The latest fit of each model to an observer's latest data. */
typedef struct {
    int64_t data_id;
    char *protocol;    /* NULL unless all trials have the same one */
    char *kind;        /* "real" or "simulated" */
    char *source;      /* "study", or the name of a log */
    ObserverTask task; /* its images and responses; each result has its own scale count */
    int trial_count;
    int majority_test_count;              /* test trials that have the most frequent response */
    FitResult *results[MODEL_KIND_COUNT]; /* NULL for a model that was not fitted */
} ObserverFits;

/* NULL if the observer has no fit, or after an error that study_check_error reports. */
ObserverFits *observer_fits_load(Study *study, const char *observer);
void observer_fits_free(ObserverFits *fits);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ObserverFits, observer_fits_free)
