#include "ica/gabor.h"

#include "ica/gaussian.h"
#include "linalg/simd_math.h"

#include <string.h>

const char *const GABOR_PARAMETER_NAMES[GABOR_PARAMETER_COUNT] = {
    "amplitude", "x", "y", "sigma_w", "sigma_h", "psi", "frequency", "theta", "phase"};

SIMD_DISPATCH void gabor_draw(float *patch, int size, const Gabor *gabor)
{
    float u_x = (float)(cos(gabor->psi) / gabor->sigma_w),
          u_y = (float)(sin(gabor->psi) / gabor->sigma_w);
    float w_x = (float)(-sin(gabor->psi) / gabor->sigma_h),
          w_y = (float)(cos(gabor->psi) / gabor->sigma_h);
    float wavenumber_x = (float)(2 * M_PI * gabor->frequency * cos(gabor->theta));
    float wavenumber_y = (float)(2 * M_PI * gabor->frequency * sin(gabor->theta));
    for (int row = 0; row < size; row++) {
        float y = (float)(gabor->y - row), pixels[GABOR_MAX_PATCH_SIZE];
        for (int first = 0; first < size; first += SIMD_WIDTH) {
            f32x8 x = (f32x8){0, 1, 2, 3, 4, 5, 6, 7} + (float)(first - gabor->x);
            f32x8 u = u_x * x + u_y * y, w = w_x * x + w_y * y;
            f32x8 carrier = wavenumber_x * x + wavenumber_y * y + (float)gabor->phase;
            f32x8_apply(cosf, &carrier);
            f32x8 envelope = u * u + w * w;
            f32x8_apply_gaussian(&envelope);
            f32x8_at(pixels + first) = (float)gabor->amplitude * envelope * carrier;
        }
        memcpy(patch + (ptrdiff_t)row * size, pixels, (size_t)size * sizeof *pixels);
    }
}

Gabor gabor_canonicalize(Gabor gabor)
{
    /* Reversing the carrier's direction negates its phase. */
    double half_turns = floor(gabor.theta / M_PI);
    gabor.theta -= half_turns * M_PI;
    if ((fmod(half_turns, 2) != 0) != (gabor.frequency < 0))
        gabor.phase = -gabor.phase;
    gabor.frequency = fabs(gabor.frequency);

    gabor.phase = remainder(gabor.phase + (gabor.amplitude < 0 ? M_PI : 0), 2 * M_PI);
    gabor.amplitude = fabs(gabor.amplitude);

    /* A quarter turn of the envelope exchanges its axes. */
    double quarter_turns = round((gabor.psi - gabor.theta) / M_PI_2);
    gabor.psi -= quarter_turns * M_PI_2;
    if (fmod(quarter_turns, 2) != 0) {
        double sigma_w = gabor.sigma_w;
        gabor.sigma_w = gabor.sigma_h;
        gabor.sigma_h = sigma_w;
    }
    return gabor;
}

double gabor_compute_bandwidth(const Gabor *gabor)
{
    double angle = gabor->theta - gabor->psi;
    double sigma = hypot(gabor->sigma_w * cos(angle), gabor->sigma_h * sin(angle));
    double half_width = sqrt(2 * M_LN2) / (2 * M_PI * sigma);
    if (!(gabor->frequency > half_width))
        return NAN;
    return log2((gabor->frequency + half_width) / (gabor->frequency - half_width));
}
