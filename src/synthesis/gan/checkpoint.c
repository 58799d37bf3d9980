#include "synthesis/gan/checkpoint.h"

#include "base/random_streams.h"
#include "linalg/vector.h"

#include <inttypes.h>
#include <omp.h>

#define CHECKPOINT_KIND "tachisto-gan-checkpoint-1"

enum { MAX_STATE_ARRAYS = 6, STATISTICS_BATCH_COUNT = 32 };

typedef struct {
    const char *prefix; /* of its tensors' names */
    const ParameterLayout *layout;
    float **values;
} StateArray;

/* Returns their count. */
static int list_state_arrays(StateArray arrays[MAX_STATE_ARRAYS], Gan *gan)
{
    Optimizer *generator = &gan->generator_optimizer;
    Optimizer *critic = &gan->critic_optimizer;
    arrays[0] = (StateArray){
        .prefix = "generator.", .layout = generator->layout, .values = &generator->parameters};
    arrays[1] = (StateArray){.prefix = "generator_squares.",
                             .layout = generator->layout,
                             .values = &generator->adam.second_moments};
    arrays[2] = (StateArray){.prefix = "generator_average.",
                             .layout = generator->layout,
                             .values = &gan->averaged_parameters};
    arrays[3] =
        (StateArray){.prefix = "critic.", .layout = critic->layout, .values = &critic->parameters};
    arrays[4] = (StateArray){.prefix = "critic_squares.",
                             .layout = critic->layout,
                             .values = &critic->adam.second_moments};
    if (!gan->patch_moments)
        return MAX_STATE_ARRAYS - 1;
    arrays[5] = (StateArray){.prefix = "patch_",
                             .layout = &gan->patch_moments->layout,
                             .values = &gan->patch_moments->difference};
    return MAX_STATE_ARRAYS;
}

static SafetensorsWriter *create_writer_with_settings(const Gan *gan)
{
    const GanSettings *settings = &gan->settings;
    SafetensorsWriter *writer = safetensors_writer_new();
    safetensors_writer_add_metadata(writer, "method", "%s",
                                    gan_method_get_info(settings->method)->name);
    safetensors_writer_add_metadata(writer, "width", "%d", settings->shape.width);
    safetensors_writer_add_metadata(writer, "channels", "%d", settings->shape.channels);
    safetensors_writer_add_metadata(writer, "seed", "%" PRIu64, settings->seed);
    safetensors_writer_add_metadata(writer, "rate", "%.9g", settings->learning_rate);
    safetensors_writer_add_metadata(writer, "precision", "%s",
                                    precision_get_name(settings->precision));
    safetensors_writer_add_metadata(writer, "cycles", "%" PRId64, gan->cycle_count);
    return writer;
}

SafetensorsWriter *checkpoint_write(const Gan *gan)
{
    SafetensorsWriter *writer = create_writer_with_settings(gan);
    safetensors_writer_add_metadata(writer, "kind", CHECKPOINT_KIND);
    StateArray arrays[MAX_STATE_ARRAYS];
    int array_count = list_state_arrays(arrays, (Gan *)gan);
    for (int i = 0; i < array_count; i++)
        parameters_save(arrays[i].layout, *arrays[i].values, arrays[i].prefix, writer);
    return writer;
}

static bool fail_metadata(const Safetensors *checkpoint, const char *key, GError **error)
{
    return fail(error, "%s: is not a checkpoint of 'gan train': its '%s' is missing or invalid",
                safetensors_get_origin(checkpoint), key);
}

static bool read_integer(guint64 *value, const Safetensors *checkpoint, const char *key,
                         guint64 min, guint64 max, GError **error)
{
    const char *text = safetensors_get_metadata(checkpoint, key);
    if (!text || !g_ascii_string_to_unsigned(text, 10, min, max, value, NULL))
        return fail_metadata(checkpoint, key, error);
    return true;
}

bool checkpoint_read_settings(GanSettings *settings, const Safetensors *checkpoint, GError **error)
{
    if (g_strcmp0(safetensors_get_metadata(checkpoint, "kind"), CHECKPOINT_KIND) != 0)
        return fail_metadata(checkpoint, "kind", error);
    const char *learning_rate = safetensors_get_metadata(checkpoint, "rate");
    if (!learning_rate)
        return fail_metadata(checkpoint, "rate", error);
    guint64 width = 0, channels = 0, seed = 0;
    if (!read_integer(&width, checkpoint, "width", 1, GAN_MAX_WIDTH, error) ||
        !read_integer(&channels, checkpoint, "channels", 1, 3, error) ||
        !read_integer(&seed, checkpoint, "seed", 0, G_MAXUINT64, error))
        return false;
    /* Checkpoints of earlier releases name no method. */
    const char *method_name = safetensors_get_metadata(checkpoint, "method");
    GanMethod method = GAN_METHOD_PAPER;
    if (method_name && !gan_method_parse(&method, method_name))
        return fail_metadata(checkpoint, "method", error);
    /* An int16 run continues in float32 on a CPU that has no int16 kernels. */
    const char *precision = safetensors_get_metadata(checkpoint, "precision");
    bool is_float32 = g_strcmp0(precision, precision_get_name(PRECISION_FLOAT32)) == 0;
    *settings = (GanSettings){
        .method = method,
        .shape = gan_method_make_shape(method, (int)width, (int)channels),
        .seed = seed,
        .learning_rate = (float)g_ascii_strtod(learning_rate, NULL),
        .precision = is_float32 ? PRECISION_FLOAT32 : precision_get_fastest(),
    };
    return true;
}

bool checkpoint_restore(Gan *gan, const Safetensors *checkpoint, GError **error)
{
    guint64 cycle_count = 0;
    if (!read_integer(&cycle_count, checkpoint, "cycles", 0, G_MAXINT, error))
        return false;
    gan->cycle_count = (int64_t)cycle_count;
    StateArray arrays[MAX_STATE_ARRAYS];
    int array_count = list_state_arrays(arrays, gan);
    for (int i = 0; i < array_count; i++) {
        g_aligned_free(*arrays[i].values);
        *arrays[i].values = parameters_load(arrays[i].layout, checkpoint, arrays[i].prefix, error);
        if (!*arrays[i].values)
            return false;
    }
    return true;
}

/* The averaged generator's mean batch statistics. The caller frees them with g_aligned_free. */
static float *estimate_running_statistics(Gan *gan)
{
    Generator *generator = &gan->generator;
    const float *parameters = gan->averaged_parameters;
    generator_prepare(generator, parameters, gan->settings.precision, NO_GRAD);
    float *statistics = simd_alloc_floats(generator->statistics_layout.size);
#pragma omp parallel for ordered schedule(static, 1)
    for (int batch = 0; batch < STATISTICS_BATCH_COUNT; batch++) {
        GeneratorPass *pass = &gan->generator_passes[omp_get_thread_num()];
        g_auto(ScratchBuffer) latent_buffer = {}, image_buffer = {};
        Matrix latents = tensor_as_matrix(
            tensor_reserve_padded(&latent_buffer, GAN_MAX_BATCH_SIZE, 1, LATENT_SIZE));
        Tensor images = tensor_reserve_unpadded(&image_buffer, GAN_MAX_BATCH_SIZE, GAN_IMAGE_SIZE,
                                                generator->shape.channels);
        latents_sample(latents, gan->settings.seed, STREAM_STATISTICS_LATENTS,
                       (uint64_t)batch * GAN_MAX_BATCH_SIZE);
        generator_forward(images, latents, generator, parameters, pass, NO_GRAD);
#pragma omp ordered
        vector_add_scaled(statistics, 1.0F / STATISTICS_BATCH_COUNT, pass->statistics.data,
                          generator->statistics_layout.size);
    }
    /* The forward pass omits the biases, which PyTorch's running means include. */
    for (int layer = 0; layer < generator->output_layer; layer++) {
        const BatchNorm *norm = &generator->norms[layer];
        vector_add_scaled(statistics + norm->mean_offset, 1,
                          parameters + generator->bias_offsets[layer], (size_t)norm->size);
    }
    /* Bessel's correction matters only in the first layer, which has one value for each image. */
    float *variances = statistics + generator->norms[0].variance_offset;
    for (int i = 0; i < generator->norms[0].size; i++)
        variances[i] *= GAN_MAX_BATCH_SIZE / (GAN_MAX_BATCH_SIZE - 1.0F);
    return statistics;
}

SafetensorsWriter *checkpoint_write_generator(Gan *gan)
{
    SafetensorsWriter *writer = create_writer_with_settings(gan);
    float *statistics = estimate_running_statistics(gan);
    parameters_save(&gan->generator.layout, gan->averaged_parameters, "", writer);
    parameters_save(&gan->generator.statistics_layout, statistics, "", writer);
    g_aligned_free(statistics);
    return writer;
}
