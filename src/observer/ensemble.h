/* Several fits of one model to the same responses, each with its own split and initial weights.
 * Their mean prediction allows for estimation error, which a single fit would claim as fact. */
#pragma once

#include "observer/fit_dataset.h"
#include "observer/fit_result.h"

enum { ENSEMBLE_SIZE = 4 };

typedef struct {
    Model *members[ENSEMBLE_SIZE];
} Ensemble;

/* Fits the model of `stored` again, with its settings, on all threads. `network` is borrowed, and
 * NULL unless that model is pretrained. `buffer_bytes` is for fit_inputs_new. Fails if a fit
 * diverges. */
bool ensemble_fit(Ensemble *ensemble, const FitDataset *dataset, const FitResult *stored,
                  const PretrainedNetwork *network, size_t buffer_bytes, uint64_t seed,
                  GError **error);

void ensemble_clear(Ensemble *ensemble);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ensemble, ensemble_clear)
