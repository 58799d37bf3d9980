/* Trains a GAN on given batches, with one step of each network for each batch. Writes the first
 * step's outputs and gradients, and the weights after the last step.
 * Usage: gan_steps INPUT OUTPUT PRECISION */
#include "optimizer_files.h"
#include "synthesis/gan/gan.h"
#include "tensor_files.h"

#include <math.h>

static void save_first_step(SafetensorsWriter *output, const Gan *gan, CriticLoss loss, Tensor fake)
{
    float losses[] = {(float)loss.real_score, (float)loss.fake_score, (float)loss.penalty};
    safetensors_writer_add_tensor(output, "loss", (TensorShape){{3}}, losses);
    TensorShape fake_shape = {{fake.count, fake.size, fake.size, fake.channels}};
    safetensors_writer_add_tensor(output, "fake", fake_shape, fake.data);
    save_gradient(output, &gan->critic_optimizer, "gradient.critic.");
    save_gradient(output, &gan->generator_optimizer, "gradient.generator.");
}

static void run_steps(Gan *gan, const Safetensors *input, SafetensorsWriter *output)
{
    TensorShape batches = safetensors_get_shape(input, "mix");
    int step_count = batches.sizes[0];
    int batch_size = batches.sizes[1];
    int channels = gan->settings.shape.channels;
    g_autofree float *interpolation_weights = copy_tensor(input, "mix");
    g_autofree float *latent_values = copy_tensor(input, "latents");
    g_autofree float *real_pixels = copy_tensor(input, "real");
    Tensor real = {.data = real_pixels,
                   .count = step_count * batch_size,
                   .size = GAN_IMAGE_SIZE,
                   .channels = channels,
                   .stride = channels};
    Matrix latents = matrix_view_padded(latent_values, real.count, LATENT_SIZE);
    Tensor fake = tensor_reserve_unpadded(&gan->fake_images, batch_size, GAN_IMAGE_SIZE, channels);
    const float *parameters = gan->generator_optimizer.parameters;
    for (int step = 0; step < step_count; step++) {
        int first = step * batch_size;
        generator_prepare(&gan->generator, parameters, gan->settings.precision, REQUIRES_GRAD);
        generator_forward(fake, matrix_slice_rows(latents, first, batch_size), &gan->generator,
                          parameters, &gan->training_pass, REQUIRES_GRAD);
        CriticLoss loss = gan_compute_critic_gradient(gan, tensor_slice(real, first, batch_size),
                                                      fake, interpolation_weights + first);
        gan_compute_generator_gradient(gan);
        if (step == 0)
            save_first_step(output, gan, loss, fake);
        optimizer_step(&gan->critic_optimizer, step + 1);
        optimizer_step(&gan->generator_optimizer, step + 1);
    }
    parameters_save(&gan->critic.layout, gan->critic_optimizer.parameters, "critic.", output);
    parameters_save(&gan->generator.layout, parameters, "generator.", output);
}

/* The caller frees `values`. */
static ImageBatch read_real_images(const Safetensors *input, TensorShape shape)
{
    ImageBatch images = {
        .count = shape.sizes[0], .size = GAN_IMAGE_SIZE, .channels = shape.sizes[3]};
    size_t count = (size_t)images.count * image_batch_get_stride(images);
    g_autofree float *pixels = copy_tensor(input, "real");
    images.values = g_new(uint16_t, count);
    for (size_t i = 0; i < count; i++)
        images.values[i] = (uint16_t)lrintf((pixels[i] + 1) * UINT16_MAX / 2);
    return images;
}

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, ==, 4);
    g_autoptr(Safetensors) input = read_tensor_file(argv[1]);
    TensorShape real_shape = safetensors_get_shape(input, "real");
    bool is_seamless = safetensors_get_shape(input, "generator.up4.weight").sizes[0] > 0;
    GanMethod method = is_seamless ? GAN_METHOD_SEAMLESS : GAN_METHOD_PAPER;
    int width = safetensors_get_shape(input, "generator.up3.weight").sizes[0];
    GanSettings settings = {
        .method = method,
        .shape = gan_method_make_shape(method, width, real_shape.sizes[3]),
        .learning_rate = 1e-4F,
    };
    g_assert_true(precision_parse(&settings.precision, argv[3], NULL));
    ImageBatch training = read_real_images(input, real_shape);
    g_autoptr(Gan) gan = gan_new(settings, training);
    g_free(training.values);
    load_parameters(&gan->generator_optimizer, input, "generator.");
    load_parameters(&gan->critic_optimizer, input, "critic.");
    SafetensorsWriter *output = safetensors_writer_new();
    run_steps(gan, input, output);
    write_tensor_file(argv[2], output);
}
