#include "synthesis/gan/evaluate.h"

#include "base/progress.h"
#include "base/random_streams.h"
#include "synthesis/gan/sampler.h"
#include "synthesis/image_dataset.h"

static constexpr float CRITIC_LEARNING_RATE = 1e-3F;

enum { CRITIC_WIDTH = 32, MAX_EVALUATED_IMAGES = 10000 };

/* Samples the batch at even intervals, because image directories are often sorted by class. */
static ImageStatistics compute_batch_statistics(ImageBatch batch)
{
    g_auto(ScratchBuffer) buffer = {};
    Tensor images = tensor_reserve_unpadded(&buffer, MIN(batch.count, MAX_EVALUATED_IMAGES),
                                            GAN_IMAGE_SIZE, batch.channels);
    for (int i = 0; i < images.count; i++) {
        int index = (int)((int64_t)i * batch.count / images.count);
        image_batch_to_tensor(tensor_slice(images, i, 1), batch, index);
    }
    return image_statistics_compute(images);
}

static void train_critic(Gan *gan, const Sampler *sampler, ImageBatch training, int step_count)
{
    g_auto(ScratchBuffer) buffer = {};
    Tensor fake =
        tensor_reserve_unpadded(&buffer, GAN_MAX_BATCH_SIZE, GAN_IMAGE_SIZE, training.channels);
    Progress progress = progress_start("critic steps", 0, step_count);
    for (int step = 1; step <= step_count; step++) {
        uint64_t seed = random_derive_seed(gan->settings.seed, STREAM_CRITIC_STEP, (uint64_t)step);
        sampler_generate_random(fake, seed, STREAM_CRITIC_STEP_LATENTS, sampler);
        /* Linear decay to zero, so that the last few batches do not dominate the estimate. */
        gan->critic_optimizer.adam.settings.learning_rate =
            gan->settings.learning_rate * (1 - (float)(step - 1) / (float)step_count);
        gan_step_critic(gan, training, fake, step);
        progress_report(&progress, step);
    }
}

static GeneratorScore score_generator(const char *path, const Sampler *sampler,
                                      const ImageDataset *dataset,
                                      const GanEvaluateOptions *options)
{
    int channels = dataset->training.channels;
    g_autoptr(Gan) gan = gan_new(
        (GanSettings){
            .method = GAN_METHOD_PAPER,
            .shape = gan_method_make_shape(GAN_METHOD_PAPER, CRITIC_WIDTH, channels),
            .seed = options->seed,
            .learning_rate = CRITIC_LEARNING_RATE,
            .precision = precision_get_fastest(),
        },
        dataset->training);
    train_critic(gan, sampler, dataset->training, options->critic_step_count);
    g_auto(ScratchBuffer) buffer = {};
    Tensor fake = tensor_reserve_unpadded(&buffer, MAX_EVALUATED_IMAGES, GAN_IMAGE_SIZE, channels);
    sampler_generate_random(fake, options->seed, STREAM_EVALUATION_LATENTS, sampler);
    for (size_t i = 0; i < tensor_count_floats(fake); i++)
        fake.data[i] = pixel_round_to_8_bits(fake.data[i]);
    Tensor paired_fake = tensor_slice(fake, 0, dataset->held_out.count);
    return (GeneratorScore){
        .path = g_strdup(path),
        .hash = g_strdup(sampler->hash),
        .width = sampler->generator.shape.width,
        .statistics = image_statistics_compute(fake),
        .wasserstein = gan_estimate_distance(gan, dataset->held_out, paired_fake),
    };
}

GanEvaluation *gan_evaluate(char *const *generator_paths, const GanEvaluateOptions *options,
                            GError **error)
{
    g_autoptr(GPtrArray) samplers = g_ptr_array_new_with_free_func((GDestroyNotify)sampler_free);
    int channels = 3;
    for (char *const *path = generator_paths; *path; path++) {
        Sampler *sampler = sampler_read(*path, error);
        if (!sampler)
            return NULL;
        g_ptr_array_add(samplers, sampler);
        channels = MIN(channels, sampler->generator.shape.channels);
    }
    g_autoptr(ImageDataset) dataset = image_dataset_read(options->images_path, channels, error);
    if (!dataset)
        return NULL;

    GanEvaluation *evaluation =
        g_malloc0(sizeof(GanEvaluation) + samplers->len * sizeof(GeneratorScore));
    evaluation->training = compute_batch_statistics(dataset->training);
    evaluation->held_out = compute_batch_statistics(dataset->held_out);
    evaluation->generator_count = (int)samplers->len;
    GeneratorScore *scores = evaluation->generators;
    for (int i = 0; i < evaluation->generator_count; i++) {
        scores[i] = score_generator(generator_paths[i], samplers->pdata[i], dataset, options);
        if (scores[i].wasserstein.distance < scores[evaluation->best_index].wasserstein.distance)
            evaluation->best_index = i;
    }
    return evaluation;
}

void gan_evaluation_free(GanEvaluation *evaluation)
{
    if (!evaluation)
        return;
    for (int i = 0; i < evaluation->generator_count; i++) {
        g_free(evaluation->generators[i].path);
        g_free(evaluation->generators[i].hash);
    }
    g_free(evaluation);
}
