/* Plain descent raises the contrast of the whole image, because that is the cheapest way to
 * strengthen an edge. EMBED_NATURAL projects the latent back onto its initial sphere after each
 * step, and penalizes changes in preserved statistics, which are linearized in the latent every
 * LINEARIZATION_INTERVAL steps. */
#include "synthesis/embedding/embedder.h"

#include "linalg/vector.h"
#include "nn/adam.h"
#include "synthesis/embedding/preserved_statistics.h"

#include <math.h>
#include <string.h>

typedef struct {
    AdamSettings adam;
    bool has_rate_decay; /* linearly to zero, over the second half of the steps */
    float initial_leak;  /* for hog_loss_evaluate; it decays linearly to zero */
    float penalty_weights[PRESERVED_STATISTIC_COUNT]; /* of each squared change */
    bool has_restart;
} DescentSettings;

/* A stored set is extended with the same settings, so these must not change. */
static const DescentSettings PLAIN_DESCENT = {
    .adam = {.learning_rate = 0.05F, .beta1 = 0.9F, .beta2 = 0.999F}};
static const DescentSettings NATURAL_DESCENT = {
    .adam = {.learning_rate = 0.05F, .beta1 = 0.9F, .beta2 = 0.999F},
    .initial_leak = 0.2F,
    .penalty_weights = {[PRESERVED_CONTRAST] = 30}};
/* With overlapping kernels, the settings above leave strongly curved contours in local minima,
 * and make the image brighter and more detailed around the contour. */
static const DescentSettings NATURAL_OVERLAPPING_DESCENT = {
    .adam = {.learning_rate = 0.1F, .beta1 = 0.9F, .beta2 = 0.9F},
    .has_rate_decay = true,
    .has_restart = true,
    .initial_leak = 0.04F,
    .penalty_weights = {
        [PRESERVED_CONTRAST] = 30, [PRESERVED_MEAN] = 20, [PRESERVED_DETAIL] = 1.5F}};

/* A descent of at least MIN_RESTART_STEPS has failed if it keeps this fraction of its loss. */
static constexpr float FAILED_LOSS_FRACTION = 0.7F;
enum { MIN_RESTART_STEPS = 50 };

enum { BATCH_FLOATS = EMBED_BATCH_SIZE * LATENT_SIZE, LINEARIZATION_INTERVAL = 20 };

struct Embedder {
    const Sampler *sampler;
    EmbedMethod method;
    DescentSettings descent;
    int step_count;
    SparseGeneratorWeights *weights;
};

struct EmbeddingTarget {
    HogLoss *loss;
    SparseGeneratorPlan *plan;
    bool statistic_masks[PRESERVED_STATISTIC_COUNT][GAN_IMAGE_AREA];
    SparseGeneratorPlan *statistic_plans[PRESERVED_STATISTIC_COUNT];
};

/* The statistic at the latent z is approximately intercept + gradient . z. */
typedef struct {
    float initial_values[EMBED_BATCH_SIZE], intercepts[EMBED_BATCH_SIZE];
    float gradient[BATCH_FLOATS];
} LinearizedStatistic;

/* The arrays of BATCH_FLOATS are [EMBED_BATCH_SIZE][LATENT_SIZE]. */
typedef struct {
    SparseGeneratorPass pass;
    HogPixels pixels, pixel_gradient;
    float latent_gradient[BATCH_FLOATS];
    float first_moments[BATCH_FLOATS], second_moments[BATCH_FLOATS];
    float initial_norms[EMBED_BATCH_SIZE];
    LinearizedStatistic statistics[PRESERVED_STATISTIC_COUNT];
} DescentState;

static DescentSettings select_descent(EmbedMethod method, GanShape shape)
{
    if (method == EMBED_PLAIN)
        return PLAIN_DESCENT;
    bool is_overlapping = shape.kernel_sizes[GENERATOR_UPSAMPLING_LAYERS] > 2;
    return is_overlapping ? NATURAL_OVERLAPPING_DESCENT : NATURAL_DESCENT;
}

Embedder *embedder_new(const Sampler *sampler, EmbedMethod method, int step_count)
{
    Embedder *embedder = g_new(Embedder, 1);
    *embedder = (Embedder){.sampler = sampler,
                           .method = method,
                           .descent = select_descent(method, sampler->generator.shape),
                           .step_count = step_count,
                           .weights = sparse_generator_weights_new(sampler)};
    return embedder;
}

void embedder_free(Embedder *embedder)
{
    if (!embedder)
        return;
    sparse_generator_weights_free(embedder->weights);
    g_free(embedder);
}

EmbeddingTarget *embedding_target_new(const Embedder *embedder, const float *contour)
{
    EmbeddingTarget *target = g_new0(EmbeddingTarget, 1);
    target->loss = hog_loss_new(contour);
    bool pixel_mask[GAN_IMAGE_AREA];
    for (int pixel = 0; pixel < GAN_IMAGE_AREA; pixel++)
        pixel_mask[pixel] = hog_loss_reads_pixel(target->loss, pixel);
    target->plan = sparse_generator_plan_new(embedder->weights, pixel_mask);
    for (PreservedStatistic statistic = 0; statistic < PRESERVED_STATISTIC_COUNT; statistic++) {
        bool *mask = target->statistic_masks[statistic];
        preserved_statistic_select_pixels(mask, statistic, contour);
        target->statistic_plans[statistic] = sparse_generator_plan_new(embedder->weights, mask);
    }
    return target;
}

void embedding_target_free(EmbeddingTarget *target)
{
    hog_loss_free(target->loss);
    sparse_generator_plan_free(target->plan);
    for (int statistic = 0; statistic < PRESERVED_STATISTIC_COUNT; statistic++)
        sparse_generator_plan_free(target->statistic_plans[statistic]);
    g_free(target);
}

static float compute_row_dot(const float *left, const float *right, int row)
{
    ptrdiff_t offset = (ptrdiff_t)row * LATENT_SIZE;
    return vector_dot(left + offset, right + offset, LATENT_SIZE);
}

static void linearize_statistic(DescentState *state, Matrix latents, PreservedStatistic statistic,
                                const EmbeddingTarget *target, bool is_first_step)
{
    LinearizedStatistic *linear = &state->statistics[statistic];
    const SparseGeneratorPlan *plan = target->statistic_plans[statistic];
    sparse_generator_forward(state->pixels, latents, plan, &state->pass);
    float values[EMBED_BATCH_SIZE];
    for (int row = 0; row < latents.rows; row++)
        values[row] = preserved_statistic_evaluate(state->pixel_gradient, state->pixels, row,
                                                   statistic, target->statistic_masks[statistic]);
    Matrix gradient = matrix_view_padded(linear->gradient, latents.rows, LATENT_SIZE);
    matrix_set_zero(gradient);
    sparse_generator_backward(gradient, state->pixel_gradient, plan, &state->pass);
    for (int row = 0; row < latents.rows; row++) {
        if (is_first_step)
            linear->initial_values[row] = values[row];
        linear->intercepts[row] = values[row] - compute_row_dot(gradient.data, latents.data, row);
    }
}

static void add_penalty_gradients(Matrix gradient, DescentState *state, Matrix latents, int step,
                                  const EmbeddingTarget *target, const DescentSettings *descent)
{
    for (PreservedStatistic statistic = 0; statistic < PRESERVED_STATISTIC_COUNT; statistic++) {
        float weight = descent->penalty_weights[statistic];
        if (weight == 0)
            continue;
        if (step % LINEARIZATION_INTERVAL == 0)
            linearize_statistic(state, latents, statistic, target, step == 0);
        const LinearizedStatistic *linear = &state->statistics[statistic];
        for (int row = 0; row < latents.rows; row++) {
            float change = linear->intercepts[row] - linear->initial_values[row] +
                           compute_row_dot(linear->gradient, latents.data, row);
            vector_add_scaled(matrix_get_row(gradient, row), 2 * weight * change,
                              linear->gradient + (ptrdiff_t)row * LATENT_SIZE, LATENT_SIZE);
        }
    }
}

static float compute_row_norm(Matrix latents, int row)
{
    return sqrtf(compute_row_dot(latents.data, latents.data, row));
}

static void restore_norms(Matrix latents, const float *norms)
{
    for (int row = 0; row < latents.rows; row++) {
        float scale = norms[row] / compute_row_norm(latents, row);
        vector_scale(matrix_get_row(latents, row), scale, LATENT_SIZE);
    }
}

static void optimize_latents(DescentState *state, Matrix latents, const EmbeddingTarget *target,
                             const Embedder *embedder)
{
    bool is_constrained = embedder->method == EMBED_NATURAL;
    const DescentSettings *descent = &embedder->descent;
    Adam adam = {.settings = descent->adam,
                 .first_moments = state->first_moments,
                 .second_moments = state->second_moments};
    Matrix gradient = matrix_view_padded(state->latent_gradient, latents.rows, LATENT_SIZE);
    for (int row = 0; row < latents.rows; row++)
        state->initial_norms[row] = compute_row_norm(latents, row);
    for (int step = 0; step < embedder->step_count; step++) {
        matrix_set_zero(gradient);
        float remaining_fraction = 1 - (float)step / (float)embedder->step_count;
        float leak = descent->initial_leak * remaining_fraction;
        if (descent->has_rate_decay)
            adam.settings.learning_rate =
                descent->adam.learning_rate * MIN(1, 2 * remaining_fraction);
        add_penalty_gradients(gradient, state, latents, step, target, descent);
        float losses[EMBED_BATCH_SIZE];
        sparse_generator_forward(state->pixels, latents, target->plan, &state->pass);
        hog_loss_evaluate(losses, state->pixel_gradient, state->pixels, leak, target->loss);
        sparse_generator_backward(gradient, state->pixel_gradient, target->plan, &state->pass);
        adam_update(latents.data, gradient.data, &adam, step + 1, 0, matrix_count_floats(latents));
        if (is_constrained)
            restore_norms(latents, state->initial_norms);
    }
}

/* Writes each latent's image, and the loss of that quantized image. */
static void generate_and_score(uint8_t (*images)[GAN_IMAGE_AREA], float *losses, Matrix latents,
                               const EmbeddingTarget *target, const Embedder *embedder)
{
    HogPixels pixels = {}, unused_gradient;
    sampler_generate_levels(images, latents, embedder->sampler);
    for (int row = 0; row < latents.rows; row++)
        for (int pixel = 0; pixel < GAN_IMAGE_AREA; pixel++)
            pixels[pixel][row] = (float)images[row][pixel] / 255;
    float batch_losses[EMBED_BATCH_SIZE];
    hog_loss_evaluate(batch_losses, unused_gradient, pixels, 0, target->loss);
    memcpy(losses, batch_losses, (size_t)latents.rows * sizeof *losses);
}

static void embed_once(uint8_t (*images)[GAN_IMAGE_AREA], float *losses, Matrix latents,
                       const EmbeddingTarget *target, const Embedder *embedder)
{
    g_autofree DescentState *state = g_new0(DescentState, 1);
    optimize_latents(state, latents, target, embedder);
    sparse_generator_pass_clear(&state->pass);
    generate_and_score(images, losses, latents, target, embedder);
}

/* A contour may not form in a flat region. The negated initial latent is an equally likely start,
 * whose result replaces the first if its loss is lower. */
static void restart_descent(uint8_t *image, float *loss, float *latent, float *initial_latent,
                            const EmbeddingTarget *target, const Embedder *embedder)
{
    vector_scale(initial_latent, -1, LATENT_SIZE);
    uint8_t new_image[1][GAN_IMAGE_AREA];
    float new_loss = 0;
    embed_once(new_image, &new_loss, matrix_view_padded(initial_latent, 1, LATENT_SIZE), target,
               embedder);
    if (new_loss < *loss) {
        *loss = new_loss;
        memcpy(image, new_image, sizeof new_image);
        memcpy(latent, initial_latent, LATENT_SIZE * sizeof(float));
    }
}

void embedder_embed_batch(uint8_t (*images)[GAN_IMAGE_AREA], float *losses, Matrix latents,
                          const EmbeddingTarget *target, const Embedder *embedder)
{
    if (!embedder->descent.has_restart || embedder->step_count < MIN_RESTART_STEPS) {
        embed_once(images, losses, latents, target, embedder);
        return;
    }
    float initial_latents[EMBED_BATCH_SIZE][LATENT_SIZE], initial_losses[EMBED_BATCH_SIZE];
    memcpy(initial_latents, latents.data, matrix_count_floats(latents) * sizeof(float));
    generate_and_score(images, initial_losses, latents, target, embedder);
    embed_once(images, losses, latents, target, embedder);
    for (int row = 0; row < latents.rows; row++)
        if (losses[row] > FAILED_LOSS_FRACTION * initial_losses[row])
            restart_descent(images[row], &losses[row], matrix_get_row(latents, row),
                            initial_latents[row], target, embedder);
}
