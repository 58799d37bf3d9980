#include "synthesis/gan/gan.h"

#include "base/random_streams.h"
#include "math/statistics.h"
#include "synthesis/gan/detail_features.h"

#include <math.h>
#include <omp.h>

enum { AVERAGING_CYCLES = 500, SCORING_CHUNK_SIZE = 48, PAPER_CRITIC_STEPS = 5 };

static const GanMethodInfo *get_method_info(const Gan *gan)
{
    return gan_method_get_info(gan->settings.method);
}

static bool is_seamless(const Gan *gan)
{
    return gan->settings.method == GAN_METHOD_SEAMLESS;
}

Gan *gan_new(GanSettings settings, ImageBatch training)
{
    Gan *gan = g_new0(Gan, 1);
    gan->settings = settings;
    generator_declare(&gan->generator, settings.shape);
    critic_declare(&gan->critic, settings.shape, settings.method);
    AdamSettings adam = {.learning_rate = settings.learning_rate,
                         .beta1 = 0,
                         .beta2 = get_method_info(gan)->adam_beta2};
    optimizer_init(&gan->generator_optimizer, &gan->generator.layout, adam,
                   random_stream(settings.seed, STREAM_GENERATOR_WEIGHTS, 0));
    optimizer_init(&gan->critic_optimizer, &gan->critic.layout, adam,
                   random_stream(settings.seed, STREAM_CRITIC_WEIGHTS, 0));
    generator_init_icnr(&gan->generator, gan->generator_optimizer.parameters);
    gan->averaged_parameters = simd_alloc_floats(gan->generator.layout.size);
    if (is_seamless(gan))
        gan->patch_moments = patch_moments_new(training);
    gan->thread_count = omp_get_max_threads();
    gan->generator_passes = g_new0(GeneratorPass, (size_t)gan->thread_count);
    gan->critic_passes = g_new0(CriticPass, (size_t)gan->thread_count);
    return gan;
}

void gan_free(Gan *gan)
{
    if (!gan)
        return;
    for (int thread = 0; thread < gan->thread_count; thread++) {
        generator_pass_clear(&gan->generator_passes[thread]);
        critic_pass_clear(&gan->critic_passes[thread]);
    }
    generator_pass_clear(&gan->training_pass);
    g_free(gan->generator_passes);
    g_free(gan->critic_passes);
    scratch_clear(&gan->latents);
    scratch_clear(&gan->fake_images);
    scratch_clear(&gan->real_images);
    scratch_clear(&gan->image_gradient);
    patch_moments_free(gan->patch_moments);
    g_aligned_free(gan->averaged_parameters);
    optimizer_clear(&gan->generator_optimizer);
    optimizer_clear(&gan->critic_optimizer);
    generator_clear(&gan->generator);
    critic_clear(&gan->critic);
    g_free(gan);
}

static void add_loss(CriticLoss *total, CriticLoss loss, double weight)
{
    total->real_score += weight * loss.real_score;
    total->fake_score += weight * loss.fake_score;
    total->penalty += weight * loss.penalty;
}

static void prepare_critic(Gan *gan)
{
    critic_prepare(&gan->critic, gan->critic_optimizer.parameters, gan->settings.precision);
}

static CriticPass *get_thread_critic_pass(const Gan *gan)
{
    return &gan->critic_passes[omp_get_thread_num()];
}

/* The images themselves, or in seamless training their detail features, in `buffer`. */
static Tensor make_critic_input(const Gan *gan, Tensor images, ScratchBuffer *buffer)
{
    if (!is_seamless(gan))
        return images;
    Tensor features = tensor_reserve_unpadded(buffer, images.count, GAN_IMAGE_SIZE,
                                              images.channels + DETAIL_FILTER_COUNT);
    detail_features_forward(features, images);
    return features;
}

CriticLoss gan_compute_critic_gradient(Gan *gan, Tensor real, Tensor fake,
                                       const float *interpolation_weights)
{
    prepare_critic(gan);
    int chunk_count = get_method_info(gan)->chunk_count;
    int chunk_size = real.count / chunk_count;
    CriticLoss losses[OPTIMIZER_CHUNK_COUNT];
#pragma omp parallel for schedule(dynamic)
    for (int chunk = 0; chunk < chunk_count; chunk++) {
        int first = chunk * chunk_size;
        CriticPass *pass = get_thread_critic_pass(gan);
        Tensor real_input =
            make_critic_input(gan, tensor_slice(real, first, chunk_size), &pass->real_features);
        Tensor fake_input =
            make_critic_input(gan, tensor_slice(fake, first, chunk_size), &pass->fake_features);
        losses[chunk] = critic_accumulate_loss_gradient(
            gan->critic_optimizer.gradients[chunk], real_input, fake_input,
            interpolation_weights + first, real.count, &gan->critic, pass);
    }
    CriticLoss total = {};
    for (int chunk = 0; chunk < chunk_count; chunk++)
        add_loss(&total, losses[chunk], 1);
    return total;
}

static void backward_critic_to_images(Tensor gradient, Tensor images, int batch_size,
                                      const Gan *gan)
{
    CriticPass *pass = get_thread_critic_pass(gan);
    if (!is_seamless(gan)) {
        critic_compute_image_gradient(gradient, images, batch_size, &gan->critic, pass);
        return;
    }
    Tensor features = make_critic_input(gan, images, &pass->fake_features);
    critic_compute_image_gradient(features, features, batch_size, &gan->critic, pass);
    detail_features_backward(gradient, features, images);
}

void gan_compute_generator_gradient(Gan *gan)
{
    prepare_critic(gan);
    Tensor fake = gan->training_pass.images;
    Tensor gradient =
        tensor_reserve_unpadded(&gan->image_gradient, fake.count, GAN_IMAGE_SIZE, fake.channels);
    int chunk_count = get_method_info(gan)->chunk_count;
    int chunk_size = fake.count / chunk_count;
#pragma omp parallel for schedule(dynamic)
    for (int first = 0; first < fake.count; first += chunk_size)
        backward_critic_to_images(tensor_slice(gradient, first, chunk_size),
                                  tensor_slice(fake, first, chunk_size), fake.count, gan);
    if (is_seamless(gan))
        patch_moments_add_gradient(gradient, fake, gan->patch_moments);
    generator_backward(gan->generator_optimizer.gradients, chunk_count, gradient, &gan->generator,
                       gan->generator_optimizer.parameters, &gan->training_pass);
}

CriticLoss gan_step_critic(Gan *gan, ImageBatch training, Tensor fake, int64_t step)
{
    Tensor real =
        tensor_reserve_unpadded(&gan->real_images, fake.count, GAN_IMAGE_SIZE, training.channels);
    Random random = random_stream(gan->settings.seed, STREAM_GAN_BATCH, (uint64_t)step);
    float interpolation_weights[GAN_MAX_BATCH_SIZE];
    for (int i = 0; i < real.count; i++) {
        int index = (int)random_below(&random, (size_t)training.count);
        image_batch_to_tensor(tensor_slice(real, i, 1), training, index);
        interpolation_weights[i] = (float)random_uniform(&random);
    }
    CriticLoss loss = gan_compute_critic_gradient(gan, real, fake, interpolation_weights);
    optimizer_step(&gan->critic_optimizer, step);
    return loss;
}

/* Only the first batch keeps its activations, in `training_pass`. */
static Tensor generate_batches(Gan *gan, int batch_count, const char *purpose, int64_t cycle)
{
    int batch_size = get_method_info(gan)->batch_size;
    int count = batch_count * batch_size;
    Matrix latents = tensor_as_matrix(tensor_reserve_padded(&gan->latents, count, 1, LATENT_SIZE));
    Tensor images = tensor_reserve_unpadded(&gan->fake_images, count, GAN_IMAGE_SIZE,
                                            gan->settings.shape.channels);
    const float *parameters = gan->generator_optimizer.parameters;
    generator_prepare(&gan->generator, parameters, gan->settings.precision, REQUIRES_GRAD);
#pragma omp parallel for schedule(dynamic)
    for (int first = 0; first < count; first += batch_size) {
        Matrix batch = matrix_slice_rows(latents, first, batch_size);
        latents_sample(batch, gan->settings.seed, purpose, (uint64_t)(cycle * count + first));
        GeneratorPass *pass =
            first == 0 ? &gan->training_pass : &gan->generator_passes[omp_get_thread_num()];
        generator_forward(tensor_slice(images, first, batch_size), batch, &gan->generator,
                          parameters, pass, first == 0 ? REQUIRES_GRAD : NO_GRAD);
    }
    return images;
}

/* The generator oscillates around the optimum, and its moving average is closer (Yazici et al.
 * 2019). The window starts short, so that the initial weights are forgotten. */
static void update_moving_average(Gan *gan)
{
    float weight = (float)MAX(1.0 / AVERAGING_CYCLES, 10.0 / (double)(gan->cycle_count + 9));
    float *average = gan->averaged_parameters;
    const float *parameters = gan->generator_optimizer.parameters;
    size_t size = gan->generator.layout.size;
#pragma omp simd
    for (size_t i = 0; i < size; i++)
        average[i] += weight * (parameters[i] - average[i]);
}

static CriticLoss run_paper_critic_steps(Gan *gan, ImageBatch training)
{
    /* The generator changes only at the end of the cycle, so all its batches are made in parallel.
     */
    Tensor fakes =
        generate_batches(gan, 1 + PAPER_CRITIC_STEPS, STREAM_TRAINING_LATENTS, gan->cycle_count);
    int batch_size = get_method_info(gan)->batch_size;
    CriticLoss mean_loss = {};
    for (int step = 1; step <= PAPER_CRITIC_STEPS; step++) {
        Tensor fake = tensor_slice(fakes, step * batch_size, batch_size);
        int64_t total_step = gan->cycle_count * PAPER_CRITIC_STEPS + step;
        CriticLoss loss = gan_step_critic(gan, training, fake, total_step);
        add_loss(&mean_loss, loss, 1.0 / PAPER_CRITIC_STEPS);
    }
    return mean_loss;
}

static CriticLoss run_seamless_critic_step(Gan *gan, ImageBatch training)
{
    Tensor fake = generate_batches(gan, 1, STREAM_TRAINING_LATENTS, gan->cycle_count);
    return gan_step_critic(gan, training, fake, gan->cycle_count + 1);
}

CriticLoss gan_run_cycle(Gan *gan, ImageBatch training)
{
    CriticLoss mean_loss = is_seamless(gan) ? run_seamless_critic_step(gan, training)
                                            : run_paper_critic_steps(gan, training);
    gan_compute_generator_gradient(gan);
    gan->cycle_count++;
    optimizer_step(&gan->generator_optimizer, gan->cycle_count);
    update_moving_average(gan);
    return mean_loss;
}

WassersteinEstimate gan_estimate_distance(Gan *gan, ImageBatch real, Tensor fake)
{
    prepare_critic(gan);
    g_autofree double *differences = g_new0(double, (size_t)fake.count);
#pragma omp parallel for schedule(dynamic)
    for (int first = 0; first < fake.count; first += SCORING_CHUNK_SIZE) {
        CriticPass *pass = get_thread_critic_pass(gan);
        Tensor fake_chunk = tensor_slice(fake, first, SCORING_CHUNK_SIZE);
        Tensor real_chunk =
            tensor_reserve_unpadded(&pass->images, fake_chunk.count, GAN_IMAGE_SIZE, real.channels);
        image_batch_to_tensor(real_chunk, real, first);
        float real_scores[SCORING_CHUNK_SIZE], fake_scores[SCORING_CHUNK_SIZE];
        critic_forward(real_scores, make_critic_input(gan, real_chunk, &pass->real_features),
                       &gan->critic, pass);
        critic_forward(fake_scores, make_critic_input(gan, fake_chunk, &pass->fake_features),
                       &gan->critic, pass);
        for (int i = 0; i < fake_chunk.count; i++)
            differences[first + i] = real_scores[i] - fake_scores[i];
    }
    return (WassersteinEstimate){
        .distance = statistics_compute_mean(differences, fake.count),
        .standard_error = statistics_compute_sd(differences, fake.count) / sqrt(fake.count),
    };
}

WassersteinEstimate gan_estimate_generator_distance(Gan *gan, ImageBatch real, int max_count)
{
    int count = MIN(real.count, max_count);
    int batch_size = get_method_info(gan)->batch_size;
    int batch_count = (count + batch_size - 1) / batch_size;
    Tensor fakes = generate_batches(gan, batch_count, STREAM_EVALUATION_LATENTS, 0);
    return gan_estimate_distance(gan, real, tensor_slice(fakes, 0, count));
}
