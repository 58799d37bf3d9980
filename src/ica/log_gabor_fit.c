/* Both spectra are symmetric, so this works on half of the plane, with weights. */
#include "ica/log_gabor_fit.h"

#include "ica/gaussian.h"
#include "ica/levenberg_marquardt.h"
#include "math/fft.h"

#include <math.h>

enum { AMPLITUDE, LOG_FREQUENCY, INVERSE_RADIAL_SD, THETA, INVERSE_ANGULAR_SD, PARAMETER_COUNT };
enum { MAX_BINS = (GABOR_MAX_PATCH_SIZE / 2 + 1) * GABOR_MAX_PATCH_SIZE, MAX_STEPS = 60 };

/* In units of the spectrum's peak. */
static constexpr double MAX_RELATIVE_AMPLITUDE = 4;

/* Bins are laid out as by patch_dft_compute_power. The padding after them has a gain of 0, as has
 * bin 0, since a log-Gabor is 0 at frequency 0. */
struct LogGaborPlan {
    PatchDft dft;
    int bin_count;
    float log_frequencies[MAX_BINS], angles[MAX_BINS];
    float gains[MAX_BINS]; /* the square root of the number of bins that each represents */
};

typedef struct {
    const LogGaborPlan *plan;
    float amplitudes[MAX_BINS];
} Spectrum;

LogGaborPlan *log_gabor_plan_new(int size)
{
    LogGaborPlan *plan = g_new0(LogGaborPlan, 1);
    plan->dft = patch_dft_create(size, size);
    plan->bin_count = plan->dft.row_count * size;
    for (int i = 1; i < plan->bin_count; i++) {
        int row = i / size;
        double x = fft_get_frequency(i % size, size), y = -fft_get_frequency(row, size);
        plan->log_frequencies[i] = (float)log(hypot(x, y) / size);
        plan->angles[i] = (float)remainder(atan2(y, x), M_PI);
        plan->gains[i] = 2 * row % size == 0 ? 1 : (float)M_SQRT2;
    }
    return plan;
}

void log_gabor_plan_free(LogGaborPlan *plan)
{
    patch_dft_clear(&plan->dft);
    g_free(plan);
}

SIMD_DISPATCH static void compute_gram_matrix(GramMatrix gram, const double *parameters,
                                              const void *context)
{
    const Spectrum *spectrum = context;
    const LogGaborPlan *plan = spectrum->plan;
    float amplitude = (float)parameters[AMPLITUDE];
    float log_frequency = (float)parameters[LOG_FREQUENCY];
    float inverse_radial_sd = (float)parameters[INVERSE_RADIAL_SD];
    float inverse_angular_sd = (float)parameters[INVERSE_ANGULAR_SD];
    float theta = (float)remainder(parameters[THETA], M_PI);
    const f32x8 pi = (f32x8){} + (float)M_PI;
    f32x8 sums[PARAMETER_COUNT + 1][PARAMETER_COUNT + 1] = {};
    for (int first = 0; first < plan->bin_count; first += SIMD_WIDTH) {
        f32x8 radial = f32x8_at(plan->log_frequencies + first) - log_frequency;
        f32x8 angular = f32x8_at(plan->angles + first) - theta;
        angular += f32x8_mask(angular < -pi / 2, pi) - f32x8_mask(angular > pi / 2, pi);
        f32x8 p = inverse_radial_sd * radial;
        f32x8 q = inverse_angular_sd * angular;
        f32x8 gaussian = p * p + q * q;
        f32x8_apply_gaussian(&gaussian);
        f32x8 gain = f32x8_at(plan->gains + first);
        gaussian *= gain;
        f32x8 value = amplitude * gaussian;
        const f32x8 columns[] = {
            [AMPLITUDE] = gaussian,
            [LOG_FREQUENCY] = value * p * inverse_radial_sd,
            [INVERSE_RADIAL_SD] = -(value * p) * radial,
            [THETA] = value * q * inverse_angular_sd,
            [INVERSE_ANGULAR_SD] = -(value * q) * angular,
            [PARAMETER_COUNT] = value - gain * f32x8_at(spectrum->amplitudes + first),
        };
        UNROLL_LOOP
        for (int i = 0; i <= PARAMETER_COUNT; i++) {
            UNROLL_LOOP
            for (int j = 0; j <= i; j++)
                sums[i][j] += columns[i] * columns[j];
        }
    }
    UNROLL_LOOP
    for (int i = 0; i <= PARAMETER_COUNT; i++) {
        UNROLL_LOOP
        for (int j = 0; j <= i; j++)
            gram[i][j] = f32x8_sum(&sums[i][j]);
    }
}

SIMD_DISPATCH static void compute_spectrum(Spectrum *spectrum, const float *patch,
                                           const LogGaborPlan *plan)
{
    spectrum->plan = plan;
    patch_dft_compute_power(spectrum->amplitudes, patch, &plan->dft);
#pragma omp simd
    for (int i = 0; i < plan->bin_count; i++)
        spectrum->amplitudes[i] = sqrtf(spectrum->amplitudes[i]);
    for (int i = plan->bin_count; i < round_up_to_simd_width(plan->bin_count); i++)
        spectrum->amplitudes[i] = 0;
}

/* Returns the Gabor's r2, and writes the spectrum's sum of squares to `energy`. */
static double score_gabor(double *energy, const Spectrum *spectrum, const Gabor *gabor)
{
    const LogGaborPlan *plan = spectrum->plan;
    float pixels[GABOR_MAX_PATCH_AREA];
    gabor_draw(pixels, plan->dft.period, gabor);
    Spectrum fitted;
    compute_spectrum(&fitted, pixels, plan);
    double total = 0, error = 0;
    for (int i = 0; i < plan->bin_count; i++) {
        float gain = i == 0 ? 1 : plan->gains[i];
        float value = gain * spectrum->amplitudes[i];
        float residual = value - gain * fitted.amplitudes[i];
        total += value * value;
        error += residual * residual;
    }
    *energy = total;
    return 1 - error / total;
}

/* Other than bin 0. */
static int find_peak_bin(const Spectrum *spectrum)
{
    int peak = 1;
    for (int i = 2; i < spectrum->plan->bin_count; i++)
        if (G_UNLIKELY(spectrum->amplitudes[i] > spectrum->amplitudes[peak]))
            peak = i;
    return peak;
}

static LogGabor convert_to_log_gabor(const double *parameters)
{
    return (LogGabor){
        .amplitude = parameters[AMPLITUDE],
        .frequency = exp(parameters[LOG_FREQUENCY]),
        .ratio = exp(-1 / parameters[INVERSE_RADIAL_SD]),
        .theta = parameters[THETA] - M_PI * floor(parameters[THETA] / M_PI),
        .sigma_theta = 1 / parameters[INVERSE_ANGULAR_SD],
    };
}

SpectrumFit log_gabor_fit_spectrum(const float *patch, const Gabor *gabor, const LogGaborPlan *plan)
{
    Spectrum spectrum;
    compute_spectrum(&spectrum, patch, plan);
    double energy = 0;
    SpectrumFit fit = {.gabor_r2 = score_gabor(&energy, &spectrum, gabor),
                       .log_gabor_r2 = -INFINITY};

    int peak = find_peak_bin(&spectrum);
    const ParameterBounds inverse_sd = {.min = 0.01, .max = 100};
    const ParameterBounds bounds[] = {
        [AMPLITUDE] = {.min = 0, .max = MAX_RELATIVE_AMPLITUDE * spectrum.amplitudes[peak]},
        /* From a tenth of a cycle in the patch to a cycle in a pixel. */
        [LOG_FREQUENCY] = {.min = log(0.1 / plan->dft.period), .max = 0},
        [INVERSE_RADIAL_SD] = inverse_sd,
        [THETA] = {.min = -INFINITY, .max = INFINITY},
        [INVERSE_ANGULAR_SD] = inverse_sd,
    };
    LeastSquaresProblem problem = {
        .compute_gram_matrix = compute_gram_matrix,
        .context = &spectrum,
        .parameter_count = PARAMETER_COUNT,
        .bounds = bounds,
    };
    static const double INITIAL_INVERSE_SDS[] = {1.5, 5};
    for (size_t i = 0; i < G_N_ELEMENTS(INITIAL_INVERSE_SDS); i++) {
        double parameters[] = {
            [AMPLITUDE] = spectrum.amplitudes[peak],
            [LOG_FREQUENCY] = plan->log_frequencies[peak],
            [INVERSE_RADIAL_SD] = INITIAL_INVERSE_SDS[i],
            [THETA] = plan->angles[peak],
            [INVERSE_ANGULAR_SD] = INITIAL_INVERSE_SDS[i],
        };
        double error = levenberg_marquardt_minimize(parameters, &problem, MAX_STEPS, 1e-5);
        double r2 = 1 - (error + spectrum.amplitudes[0] * spectrum.amplitudes[0]) / energy;
        if (r2 > fit.log_gabor_r2) {
            fit.log_gabor_r2 = r2;
            fit.log_gabor = convert_to_log_gabor(parameters);
        }
    }
    return fit;
}
