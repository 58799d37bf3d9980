#include "protocol/filtered_noise.h"

#include "base/random.h"
#include "math/fft.h"
#include "scene/shape.h"

#include <math.h>

int filtered_noise_get_period(int width, int height)
{
    return fft_get_fast_size(MAX(width, height));
}

static bool is_in_band(const NoiseSpectrum *spectrum, double frequency)
{
    return frequency > 0 && frequency >= spectrum->low_frequency &&
           frequency <= spectrum->high_frequency;
}

bool filtered_noise_has_band(const NoiseSpectrum *spectrum, int period)
{
    for (int cycles = 1; cycles <= period / 2; cycles++)
        if (is_in_band(spectrum, (double)cycles / period))
            return true;
    return false;
}

/* Box and Muller's transform of the two halves of one draw. */
static float complex draw_complex_normal(Random *random)
{
    uint64_t bits = random_bits(random);
    float radius = sqrtf(-2 * logf(((float)(bits >> 41) + 0.5F) * 0x1p-23F));
    float angle = (float)(uint32_t)bits * (float)(2 * M_PI * 0x1p-32);
    return radius * (cosf(angle) + I * sinf(angle));
}

static void fill_spectrum(float complex *values, const NoiseSpectrum *spectrum, int period)
{
    for (int row = 0; row < period; row++) {
        Random random = {.key = spectrum->seed, .index = (uint64_t)row};
        double vertical = fft_get_frequency(row, period) * spectrum->aspect_ratio;
        for (int column = 0; column < period; column++, values++) {
            double horizontal = fft_get_frequency(column, period);
            double cycles = sqrt(horizontal * horizontal + vertical * vertical);
            if (is_in_band(spectrum, cycles / period))
                *values =
                    powf((float)cycles, (float)-spectrum->exponent) * draw_complex_normal(&random);
        }
    }
}

Image *filtered_noise_generate(const NoiseSpectrum *spectrum, int width, int height)
{
    int period = filtered_noise_get_period(width, height);
    g_autofree float complex *values = g_new0(float complex, (size_t)period *(size_t)period);
    fill_spectrum(values, spectrum, period);
    g_autoptr(FftPlan) plan = fft_plan_new(period);
    fft_inverse(plan, values);

    Image *image = image_new(width, height);
    size_t count = image_count_pixels(image);
    g_autofree double *samples = g_new0(double, count);
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        samples[i] = crealf(values[i / (size_t)width * (size_t)period + i % (size_t)width]);
        sum += samples[i];
    }
    double square_sum = 0;
    for (size_t i = 0; i < count; i++) {
        samples[i] -= sum / (double)count;
        square_sum += samples[i] * samples[i];
    }
    double scale = square_sum > 0 ? NOISE_TEXELS_PER_SD / sqrt(square_sum / (double)count) : 0;
    for (size_t i = 0; i < count; i++)
        image->pixels[i] =
            (uint16_t)lrint(CLAMP(NOISE_TEXEL_ZERO + scale * samples[i], 0, IMAGE_WHITE));
    return image;
}
