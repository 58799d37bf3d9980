/* The naturalness test of Fruend (2020, appendix): how well a classifier separates a stimulus set's
 * patches from natural, generated and control patches. */
#pragma once

#include "linalg/precision.h"
#include "synthesis/naturalness/naturalness_result.h"
#include "synthesis/naturalness/patch_dataset.h"

typedef struct {
    PatchDatasetOptions dataset; /* its seed also seeds the classifier */
    bool is_plain;               /* as in ClassifierTrainOptions */
    int max_epochs, patience;
    double learning_rate;
    Precision precision;
} NaturalnessOptions;

/* Also stores the result in the study, with example patches, for the report. `result` borrows the
 * set's name from `options`. */
bool naturalness_run_test(NaturalnessResult *result, Study *study,
                          const NaturalnessOptions *options, GError **error);
