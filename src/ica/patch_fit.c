#include "ica/patch_fit.h"

#include "base/file.h"
#include "ica/gabor_fit.h"

#include <math.h>

static PatchFit fit_patch(const float *patch, int size, const PatchDft *padded_dft,
                          const LogGaborPlan *log_gabor_plan)
{
    float peak = 0;
#pragma omp simd reduction(max : peak)
    for (int i = 0; i < size * size; i++)
        peak = MAX(peak, fabsf(patch[i]));
    if (peak == 0)
        return (PatchFit){.gabor = {.sigma_w = 1, .sigma_h = 1}};
    float normalized[GABOR_MAX_PATCH_AREA];
#pragma omp simd
    for (int i = 0; i < size * size; i++)
        normalized[i] = patch[i] / peak;

    GaborFit spatial = gabor_fit_patch(normalized, size, padded_dft);
    PatchFit fit = {
        .gabor = spatial.gabor,
        .r2 = spatial.r2,
        .spectrum = log_gabor_fit_spectrum(normalized, &spatial.gabor, log_gabor_plan),
    };
    fit.gabor.amplitude *= peak;
    fit.spectrum.log_gabor.amplitude *= peak;
    return fit;
}

void patch_fits_compute(PatchFit *fits, const float *patches, int count, int size)
{
    g_auto(PatchDft) padded_dft = patch_dft_create(size, 2 * size);
    g_autoptr(LogGaborPlan) log_gabor_plan = log_gabor_plan_new(size);
#pragma omp parallel for schedule(dynamic, 4)
    for (int i = 0; i < count; i++)
        fits[i] =
            fit_patch(patches + (ptrdiff_t)i * size * size, size, &padded_dft, log_gabor_plan);
}

bool patch_fits_write_csv(const PatchFit *fits, int count, const char *path, GError **error)
{
    g_autoptr(GString) csv = g_string_new(NULL);
    for (int i = 0; i < GABOR_PARAMETER_COUNT; i++)
        g_string_append_printf(csv, "%s,", GABOR_PARAMETER_NAMES[i]);
    g_string_append(
        csv,
        "r2,spectrum_r2,log_amplitude,log_frequency,log_ratio,log_theta,log_sigma_theta,log_r2\n");
    for (const PatchFit *fit = fits; fit < fits + count; fit++) {
        const LogGabor *log_gabor = &fit->spectrum.log_gabor;
        for (int i = 0; i < GABOR_PARAMETER_COUNT; i++)
            g_string_append_printf(csv, "%.9g,", gabor_get_parameter(&fit->gabor, i));
        g_string_append_printf(csv, "%.7f,%.6f,%.6g,%.6g,%.6g,%.6g,%.6g,%.6f\n", fit->r2,
                               fit->spectrum.gabor_r2, log_gabor->amplitude, log_gabor->frequency,
                               log_gabor->ratio, log_gabor->theta, log_gabor->sigma_theta,
                               fit->spectrum.log_gabor_r2);
    }
    return file_write_durably(path, csv->str, csv->len, error);
}
