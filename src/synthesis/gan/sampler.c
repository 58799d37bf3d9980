#include "synthesis/gan/sampler.h"

#include "base/file.h"
#include "image/image.h"
#include "nn/relu.h"

#define SHIPPED_GENERATOR "stimuli/generator.safetensors"

/* The activations of this many images fit in the cache. */
enum { CHUNK_SIZE = 6 };

static TensorShape get_kernel_shape(const Safetensors *weights, int layer)
{
    g_autofree char *name = g_strdup_printf("up%d.weight", layer);
    return safetensors_get_shape(weights, name);
}

static bool infer_kernel_sizes(GanShape *shape, int output_layer, const Safetensors *weights,
                               GError **error)
{
    for (int layer = 1; layer <= output_layer; layer++) {
        int size = get_kernel_shape(weights, layer).sizes[2];
        bool is_upsampling = layer <= GENERATOR_UPSAMPLING_LAYERS;
        if (size < 1 || size > UPSAMPLING_MAX_KERNEL_SIZE || (size % 2 == 0) != is_upsampling)
            return fail(
                error,
                "%s: is not a generator: expected a tensor 'up%d.weight' with an %s kernel size "
                "of at most %d",
                safetensors_get_origin(weights), layer, is_upsampling ? "even" : "odd",
                UPSAMPLING_MAX_KERNEL_SIZE);
        shape->kernel_sizes[layer] = size;
    }
    return true;
}

static bool infer_shape(GanShape *shape, const Safetensors *weights, GError **error)
{
    const char *path = safetensors_get_origin(weights);
    if (safetensors_get_shape(weights, "generator.up3.weight").sizes[0] > 0)
        return fail(error,
                    "%s: is a training checkpoint; give the generator from the same run, which is "
                    "the file named by 'gan train --out'",
                    path);
    int output_layer = GENERATOR_UPSAMPLING_LAYERS;
    *shape = (GanShape){.width = get_kernel_shape(weights, output_layer).sizes[0]};
    if (get_kernel_shape(weights, output_layer + 1).sizes[0] > 0)
        output_layer++;
    shape->channels = get_kernel_shape(weights, output_layer).sizes[1];
    bool has_valid_width = shape->width >= 1 && shape->width <= GAN_MAX_WIDTH;
    bool has_valid_channels = shape->channels == 1 || shape->channels == 3;
    if (!has_valid_width || !has_valid_channels)
        return fail(error,
                    "%s: is not a generator: expected 1 to %d input channels in 'up3.weight', and "
                    "1 or 3 output channels in 'up%d.weight'",
                    path, GAN_MAX_WIDTH, output_layer);
    return infer_kernel_sizes(shape, output_layer, weights, error);
}

static bool fold_batch_norms(Sampler *sampler, const Safetensors *weights, GError **error)
{
    const Generator *generator = &sampler->generator;
    float *parameters = sampler->parameters;
    float *statistics = parameters_load(&generator->statistics_layout, weights, "", error);
    if (!statistics)
        return false;
    bool ok = true;
    for (int layer = 0; ok && layer < generator->output_layer; layer++) {
        ok = batch_norm_fold(dense_get_weights(&generator->layers[layer], parameters),
                             parameters + generator->bias_offsets[layer], &generator->norms[layer],
                             parameters, statistics);
        if (!ok)
            fail(error, "%s: 'bn%d.running_var' has a negative variance",
                 safetensors_get_origin(weights), layer);
    }
    g_aligned_free(statistics);
    return ok;
}

Sampler *sampler_new(const Safetensors *weights, Precision precision, GError **error)
{
    GanShape shape;
    if (!infer_shape(&shape, weights, error))
        return NULL;
    g_autoptr(Sampler) sampler = g_new0(Sampler, 1);
    generator_declare(&sampler->generator, shape);
    sampler->parameters = parameters_load(&sampler->generator.layout, weights, "", error);
    if (!sampler->parameters || !fold_batch_norms(sampler, weights, error))
        return NULL;
    generator_prepare(&sampler->generator, sampler->parameters, precision, NO_GRAD);
    sampler->hash = safetensors_compute_hash(weights);
    return g_steal_pointer(&sampler);
}

Sampler *sampler_read(const char *path, GError **error)
{
    g_autofree char *shipped_path = file_get_data_path(SHIPPED_GENERATOR);
    g_autoptr(Safetensors) weights = safetensors_read(path ? path : shipped_path, error);
    if (!weights)
        return NULL;
    return sampler_new(weights, precision_get_fastest(), error);
}

void sampler_free(Sampler *sampler)
{
    if (!sampler)
        return;
    generator_clear(&sampler->generator);
    g_aligned_free(sampler->parameters);
    g_free(sampler->hash);
    g_free(sampler);
}

static void generate_chunk(Tensor images, Matrix latents, const Sampler *sampler)
{
    static thread_local ScratchBuffer buffers[2];
    const Generator *generator = &sampler->generator;
    Tensor in = {};
    for (int layer = 0; layer < generator->output_layer; layer++) {
        Tensor out =
            generator_reserve_features(&buffers[layer % 2], generator->shape, layer, images.count);
        generator_hidden_forward(out, latents, in, generator, layer);
        bias_relu_forward(generator_view_for_norm(out, generator, layer),
                          sampler->parameters + generator->bias_offsets[layer]);
        in = out;
    }
    generator_output_forward(images, in, generator, sampler->parameters);
}

static void generate_chunk_as_gray(Tensor images, Matrix latents, const Sampler *sampler)
{
    static thread_local ScratchBuffer buffer;
    Tensor color = tensor_reserve_unpadded(&buffer, images.count, GAN_IMAGE_SIZE, 3);
    generate_chunk(color, latents, sampler);
    for (size_t i = 0; i < tensor_count_floats(images); i++)
        images.data[i] = (color.data[3 * i] + color.data[3 * i + 1] + color.data[3 * i + 2]) / 3;
}

void sampler_generate(Tensor images, Matrix latents, const Sampler *sampler)
{
    for (int first = 0; first < images.count; first += CHUNK_SIZE) {
        Tensor chunk = tensor_slice(images, first, CHUNK_SIZE);
        Matrix chunk_latents = matrix_slice_rows(latents, first, chunk.count);
        if (images.channels == sampler->generator.shape.channels)
            generate_chunk(chunk, chunk_latents, sampler);
        else
            generate_chunk_as_gray(chunk, chunk_latents, sampler);
    }
}

void sampler_generate_levels(uint8_t (*images)[GAN_IMAGE_AREA], Matrix latents,
                             const Sampler *sampler)
{
    g_auto(ScratchBuffer) buffer = {};
    Tensor gray = tensor_reserve_unpadded(&buffer, latents.rows, GAN_IMAGE_SIZE, 1);
    sampler_generate(gray, latents, sampler);
    levels_from_contrasts((uint8_t *)images, gray.data, tensor_count_floats(gray));
}

void sampler_generate_random(Tensor images, uint64_t seed, const char *purpose,
                             const Sampler *sampler)
{
#pragma omp parallel for schedule(dynamic)
    for (int first = 0; first < images.count; first += CHUNK_SIZE) {
        float values[CHUNK_SIZE * LATENT_SIZE];
        Matrix latents = matrix_view_padded(values, CHUNK_SIZE, LATENT_SIZE);
        latents_sample(latents, seed, purpose, (uint64_t)first);
        sampler_generate(tensor_slice(images, first, CHUNK_SIZE), latents, sampler);
    }
}
