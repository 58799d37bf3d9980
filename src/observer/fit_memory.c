#include "observer/fit_memory.h"

#include "base/file.h"
#include "observer/fit_inputs.h"

/* The rest of 2 GiB is for the program, the trial table, OpenGL and the threads' scratch space. */
static constexpr size_t BUDGET_BYTES = 1750 * MEBIBYTE;

/* Its parameters in both precisions, and its activations. */
static constexpr size_t NETWORK_BYTES = 200 * MEBIBYTE;

/* Of a model's weights while it is restored, saved and stored. */
enum { WEIGHT_COPY_COUNT = 3 };

bool fit_memory_plan(FitMemoryPlan *plan, const ObserverTask *task, int image_count,
                     const ModelKindSet *models, GError **error)
{
    size_t shared_bytes =
        (size_t)image_count * (size_t)observer_task_count_pixels(task) * sizeof(uint16_t);
    FitInputsMemory largest = {};
    for (ModelKind kind = 0; kind < MODEL_KIND_COUNT; kind++) {
        if (!models->contains[kind])
            continue;
        size_t weight_bytes =
            (size_t)task->response_count * (size_t)model_count_features(kind, task) * sizeof(float);
        FitInputsMemory memory = fit_inputs_estimate_memory(kind, task, image_count);
        shared_bytes += weight_bytes + (model_kind_is_pretrained(kind) ? NETWORK_BYTES : 0);
        if (kind == MODEL_CNN) {
            /* Its workspace belongs to the thread, and outlives the fit. */
            shared_bytes += memory.min_bytes;
            continue;
        }
        largest.min_bytes =
            MAX(largest.min_bytes, memory.min_bytes + WEIGHT_COPY_COUNT * weight_bytes);
        largest.buffer_bytes = MAX(largest.buffer_bytes, memory.buffer_bytes);
    }
    FitMemoryPlan result = {.concurrent_count = MODEL_KIND_COUNT};
    if (!observer_task_is_default(task)) {
        size_t min_bytes = shared_bytes + largest.min_bytes;
        if (min_bytes > BUDGET_BYTES)
            return fail_with_code(
                error, ERROR_LIMIT,
                "%d images of %d x %d pixels with %d responses need %zu MiB for their pixels and "
                "features, and the limit is %zu MiB. Use smaller images, fewer trials or fewer "
                "--models; or, if the study has the trials, --pixels replayed, which reduces them",
                image_count, task->image_size.width, task->image_size.height, task->response_count,
                min_bytes / MEBIBYTE, BUDGET_BYTES / MEBIBYTE);
        result.buffer_bytes = MIN(largest.buffer_bytes, BUDGET_BYTES - min_bytes);
        size_t model_bytes = MAX(largest.min_bytes + result.buffer_bytes, 1);
        result.concurrent_count =
            (int)MIN((BUDGET_BYTES - shared_bytes) / model_bytes, MODEL_KIND_COUNT);
    }
    if (plan)
        *plan = result;
    return true;
}
