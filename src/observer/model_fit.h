/* `model fit`: fits several models to one dataset, and stores the fits in the study. */
#pragma once

#include "base/shard.h"
#include "observer/built_in_task.h"
#include "observer/fit_dataset.h"
#include "observer/fit_result.h"
#include "observer/model_training.h"
#include "observer/network_files.h"

typedef struct {
    FitSource source;
    const BuiltInTask *built_in;
    NetworkOptions networks;
    TrainingOptions training;
    bool has_method; /* otherwise it is SGD for the data of DEFAULT_TASK, and L-BFGS for others */
    int fold_count;  /* up to FIT_MAX_FOLDS; 0 for no cross-validated scores */
    Shard shard;     /* of the models */
    const char *output_directory; /* for copies of the weight files; may be NULL */
    bool overwrite;
} FitOptions;

typedef struct {
    FitDataset *dataset;
    FitResult *results[MODEL_KIND_COUNT]; /* NULL for a model that this shard did not fit */
} FitSummary;

/* Fits each model on a thread of its own, as far as memory allows. If one diverges, nothing is
 * stored. */
FitSummary *model_fit_run(Study *study, const FitOptions *options, GError **error);

json_t *fit_summary_to_json(const FitSummary *summary);

void fit_summary_free(FitSummary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FitSummary, fit_summary_free)
