/* The paper minimizes the squared error of the probabilities. That of the logits has the same
 * zeros, and its gradient does not vanish near certainty. Since the minimum is known to be 0, each
 * step has the length that would reach it if the model were linear (Polyak 1969), up to a limit
 * that keeps the path near that of small steps. The model always gets the image rounded to 8 bits.
 */
#include "observer/image_optimizer.h"

#include "linalg/vector.h"
#include "nn/softmax.h"

#include <string.h>

static constexpr float MAX_STEP_RMS = 1.0F / 128; /* over all pixels */

/* Energy has no gradient at uniform gray. A CNN's ReLUs may have none at low contrasts either, so
 * an image that exceeds the tolerance starts again from the next stronger noise. */
static const float INITIAL_NOISE_SDS[] = {0.02F, 0.1F, 0.3F};

/* An attempt stalls if MAX_STALLED_STEPS steps do not lower the squared error by this factor. */
static constexpr float MIN_ERROR_RATIO = 0.99F;

enum { MAX_STEPS = 1000, MAX_STALLED_STEPS = 40 };

typedef struct {
    float min_squared_error;
    int stalled_step_count;
} Convergence;

/* A row for each target that has not converged. */
typedef struct {
    const Model *model;
    ImageTarget *targets[MODEL_BATCH_SIZE];
    Matrix images, quantized, gradients;
    Logits residuals[MODEL_BATCH_SIZE];
    uint8_t *levels; /* scratch space for one image */
    Convergence convergence[MODEL_BATCH_SIZE];
    int count;
} Batch;

static float get_target_probability(const ImageTarget *target, int response, int response_count)
{
    if (response == target->response)
        return target->probability;
    return (1 - target->probability) / (float)(response_count - 1);
}

static void keep_if_best(ImageTarget *target, const Logits logits, const float *image,
                         const ObserverTask *task)
{
    int response_count = task->response_count;
    Logits probabilities;
    memcpy(probabilities, logits, sizeof probabilities);
    softmax(probabilities, response_count, 0);
    float max_error = 0;
    for (int i = 0; i < response_count; i++) {
        if (isnan(probabilities[i]))
            return;
        max_error = fmaxf(
            max_error, fabsf(probabilities[i] - get_target_probability(target, i, response_count)));
    }
    if (max_error < target->max_error) {
        target->max_error = max_error;
        target->predicted_probability = probabilities[target->response];
        levels_from_contrasts(target->levels, image, (size_t)observer_task_count_pixels(task));
    }
}

/* In place. The mean is removed, since it does not affect the probabilities. */
static void convert_to_residuals(Logits logits, const ImageTarget *target, int response_count)
{
    float mean = 0;
    for (int i = 0; i < response_count; i++) {
        logits[i] -= logf(get_target_probability(target, i, response_count));
        mean += logits[i] / (float)response_count;
    }
    for (int i = 0; i < response_count; i++)
        logits[i] -= mean;
}

static float sum_squares(const Logits residuals, int response_count)
{
    float sum = 0;
    for (int i = 0; i < response_count; i++)
        sum += residuals[i] * residuals[i];
    return sum;
}

/* Returns whether the attempt has stalled. */
static bool update_convergence(Convergence *convergence, float squared_error)
{
    if (squared_error < MIN_ERROR_RATIO * convergence->min_squared_error)
        *convergence = (Convergence){.min_squared_error = squared_error};
    return ++convergence->stalled_step_count > MAX_STALLED_STEPS;
}

SIMD_DISPATCH static void take_step(float *image, float *gradient, const Logits residuals,
                                    const ObserverTask *task)
{
    int padded_count = round_up_to_simd_width(observer_task_count_pixels(task));
    float max_step_norm = MAX_STEP_RMS * sqrtf((float)observer_task_count_pixels(task));
    /* Project out the pixels that the step would move past the limits of contrast. */
    for (int i = 0; i < padded_count; i += SIMD_WIDTH) {
        f32x8 value = f32x8_at(image + i), derivative = f32x8_at(gradient + i);
        i32x8 is_free = (f32x8_abs(value) < 1) | (value * derivative > 0);
        f32x8_at(gradient + i) = f32x8_mask(is_free, derivative);
    }
    float gradient_norm = sqrtf(vector_dot(gradient, gradient, (size_t)padded_count));
    float squared_error = sum_squares(residuals, task->response_count);
    float step_size = 0;
    if (gradient_norm > 0)
        step_size = fminf(squared_error / gradient_norm, max_step_norm) / gradient_norm;
    const f32x8 one = {1, 1, 1, 1, 1, 1, 1, 1};
    for (int i = 0; i < padded_count; i += SIMD_WIDTH) {
        f32x8 value = f32x8_at(image + i) - step_size * f32x8_at(gradient + i);
        f32x8_at(image + i) = f32x8_select(value > 1, one, f32x8_select(value < -1, -one, value));
    }
}

static void remove_row(Batch *batch, int row)
{
    int last = --batch->count;
    batch->targets[row] = batch->targets[last];
    batch->convergence[row] = batch->convergence[last];
    size_t row_bytes = (size_t)batch->images.columns * sizeof(float);
    memmove(matrix_get_row(batch->images, row), matrix_get_row(batch->images, last), row_bytes);
    memmove(matrix_get_row(batch->quantized, row), matrix_get_row(batch->quantized, last),
            row_bytes);
    memmove(batch->residuals[row], batch->residuals[last], sizeof batch->residuals[row]);
}

/* Computes the residuals, and removes the rows that are within half the tolerance or stalled. */
static void evaluate_batch(Batch *batch)
{
    const ObserverTask *task = &batch->model->task;
    size_t pixel_count = (size_t)batch->images.columns;
    for (int row = 0; row < batch->count; row++) {
        levels_from_contrasts(batch->levels, matrix_get_row(batch->images, row), pixel_count);
        levels_to_contrasts(matrix_get_row(batch->quantized, row), batch->levels, pixel_count);
    }
    model_forward(batch->residuals, matrix_slice_rows(batch->quantized, 0, batch->count),
                  batch->model);
    for (int row = batch->count - 1; row >= 0; row--) {
        ImageTarget *target = batch->targets[row];
        keep_if_best(target, batch->residuals[row], matrix_get_row(batch->quantized, row), task);
        convert_to_residuals(batch->residuals[row], target, task->response_count);
        bool has_stalled = update_convergence(
            &batch->convergence[row], sum_squares(batch->residuals[row], task->response_count));
        if (target->max_error <= IMAGE_OPTIMIZER_TOLERANCE / 2 || has_stalled)
            remove_row(batch, row);
    }
}

static void run_attempt(Batch *batch, ImageTarget *targets, int target_count, float noise_sd)
{
    batch->count = 0;
    for (ImageTarget *target = targets; target < targets + target_count; target++) {
        if (target->max_error <= IMAGE_OPTIMIZER_TOLERANCE)
            continue;
        float *image = matrix_get_row(batch->images, batch->count);
        for (int i = 0; i < batch->images.columns; i++)
            image[i] = fmaxf(-1, fminf(noise_sd * (float)random_normal(&target->random), 1));
        batch->convergence[batch->count] = (Convergence){.min_squared_error = INFINITY};
        batch->targets[batch->count++] = target;
    }
    if (batch->count > 0)
        evaluate_batch(batch);
    for (int step = 0; batch->count > 0 && step < MAX_STEPS; step++) {
        model_backward(batch->gradients, batch->residuals,
                       matrix_slice_rows(batch->quantized, 0, batch->count), batch->model);
        for (int row = 0; row < batch->count; row++) {
            take_step(matrix_get_row(batch->images, row), matrix_get_row(batch->gradients, row),
                      batch->residuals[row], &batch->model->task);
            batch->targets[row]->step_count++;
        }
        evaluate_batch(batch);
    }
}

void image_optimizer_run(ImageTarget *targets, int target_count, const Model *model)
{
    int pixel_count = observer_task_count_pixels(&model->task);
    g_autofree uint8_t *levels = g_new(uint8_t, pixel_count);
    Batch batch = {.model = model,
                   .images = matrix_new(target_count, pixel_count),
                   .quantized = matrix_new(target_count, pixel_count),
                   .gradients = matrix_new(target_count, pixel_count),
                   .levels = levels};
    for (int i = 0; i < target_count; i++) {
        targets[i].max_error = INFINITY;
        targets[i].step_count = 0;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(INITIAL_NOISE_SDS); i++)
        run_attempt(&batch, targets, target_count, INITIAL_NOISE_SDS[i]);
    g_aligned_free(batch.images.data);
    g_aligned_free(batch.quantized.data);
    g_aligned_free(batch.gradients.data);
}
