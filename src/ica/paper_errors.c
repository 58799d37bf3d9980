#include "ica/paper_errors.h"

#include "math/fft.h"

#include <math.h>

/* At a frequency in cycles per pixel, with y up. */
static double evaluate_unit_log_gabor(const LogGabor *log_gabor, double x, double y)
{
    if ((x == 0 && y == 0) || log_gabor->frequency == 0)
        return 0;
    double radial = log(hypot(x, y) / log_gabor->frequency) / log(log_gabor->ratio);
    double angular = remainder(atan2(y, x) - log_gabor->theta, M_PI) / log_gabor->sigma_theta;
    return exp(-(radial * radial + angular * angular) / 2);
}

static SpectrumErrors compute_errors(const float *patch, const PatchFit *fit, int size,
                                     FftPlan *fft)
{
    float complex spectrum[GABOR_MAX_PATCH_AREA];
    for (int i = 0; i < size * size; i++)
        spectrum[i] = patch[i];
    fft_forward(fft, spectrum);
    float pixels[GABOR_MAX_PATCH_AREA];
    gabor_draw(pixels, size, &fit->gabor);

    SpectrumErrors errors = {};
    for (int i = 0; i < size * size; i++) {
        int x = fft_get_frequency(i % size, size), y = fft_get_frequency(i / size, size);
        double amplitude = cabsf(spectrum[i]);
        double gabor = fabsf(pixels[(y + size / 2) * size + x + size / 2]);
        double log_gabor =
            evaluate_unit_log_gabor(&fit->spectrum.log_gabor, (double)x / size, (double)-y / size);
        errors.gabor += (gabor - amplitude) * (gabor - amplitude);
        errors.log_gabor += (log_gabor - amplitude) * (log_gabor - amplitude);
    }
    return errors;
}

void paper_errors_compute(SpectrumErrors *errors, const float *patches, const PatchFit *fits,
                          int count, int size)
{
#pragma omp parallel
    {
        g_autoptr(FftPlan) fft = fft_plan_new(size);
#pragma omp for
        for (int i = 0; i < count; i++)
            errors[i] = compute_errors(patches + (ptrdiff_t)i * size * size, &fits[i], size, fft);
    }
}
