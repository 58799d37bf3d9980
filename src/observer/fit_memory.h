/* Keeps a fit within 2 GiB: decides how many models are fitted at a time, or refuses the data. */
#pragma once

#include "observer/model.h"

typedef struct {
    int concurrent_count; /* of models; at least 1 */
    size_t buffer_bytes;  /* for each one's fit_inputs_new */
} FitMemoryPlan;

/* Fails with ERROR_LIMIT if one model at a time would be too much. DEFAULT_TASK is limited only by
 * its number of trials. `plan` may be NULL. */
bool fit_memory_plan(FitMemoryPlan *plan, const ObserverTask *task, int image_count,
                     const ModelKindSet *models, GError **error);
