#include "ica/gabor_fit.h"

#include "ica/gabor_residuals.h"
#include "ica/gaussian.h"
#include "linalg/simd_math.h"
#include "math/fft.h"

#include <string.h>

enum { MAX_SIZE = GABOR_MAX_PATCH_SIZE, SCREENING_STEPS = 14, FINAL_STEPS = 150 };

/* Of each element of the envelope's Cholesky factor, in 1 / pixels. */
static constexpr double MAX_ENVELOPE_FACTOR = 2;

typedef struct {
    double parameters[FIT_PARAMETER_COUNT];
    double sum_of_squares;
    int origin_x, origin_y; /* as in GaborTarget */
} Candidate;

/* In radians per pixel. */
typedef struct {
    double x, y;
} Wavenumber;

/* `peak` is the rank of a peak of the spectrum. The spectrum of a small envelope is so wide that
 * its peak may lie far from the carrier, so the last start raises the frequency. */
enum { PEAK_COUNT = 3 };
static const struct {
    int peak;
    double sigma, added_wavenumber;
} STARTS[] = {
    {.peak = 0, .sigma = 3},   {.peak = 0, .sigma = 6},
    {.peak = 1, .sigma = 3},   {.peak = 2, .sigma = 3},
    {.peak = 0, .sigma = 1.5}, {.peak = 0, .sigma = 2, .added_wavenumber = 0.4},
};

static void refine_candidate(Candidate *candidate, GaborTarget *target, int max_steps,
                             double tolerance)
{
    target->origin_x = candidate->origin_x;
    target->origin_y = candidate->origin_y;
    const ParameterBounds center = {.min = -0.5, .max = target->size - 0.5};
    const ParameterBounds envelope = {.min = -MAX_ENVELOPE_FACTOR, .max = MAX_ENVELOPE_FACTOR};
    const ParameterBounds unbounded = {.min = -INFINITY, .max = INFINITY};
    const ParameterBounds bounds[] = {
        [FIT_CENTER_X] = center,
        [FIT_CENTER_Y] = center,
        [FIT_ENVELOPE_XX] = envelope,
        [FIT_ENVELOPE_XY] = envelope,
        [FIT_ENVELOPE_YY] = envelope,
        [FIT_WAVENUMBER_X] = unbounded,
        [FIT_WAVENUMBER_Y] = unbounded,
        [FIT_AMPLITUDE] = {.min = -GABOR_MAX_RELATIVE_AMPLITUDE,
                           .max = GABOR_MAX_RELATIVE_AMPLITUDE},
        [FIT_PHASE] = unbounded,
    };
    LeastSquaresProblem problem = {
        .compute_gram_matrix = gabor_target_compute_gram_matrix,
        .context = target,
        .parameter_count = FIT_PARAMETER_COUNT,
        .bounds = bounds,
    };
    candidate->sum_of_squares =
        levenberg_marquardt_minimize(candidate->parameters, &problem, max_steps, tolerance);
}

/* Returns the highest peak of `power`, which is from patch_dft_compute_power, and suppresses its
 * neighborhood there. */
static Wavenumber extract_spectral_peak(float *power, const PatchDft *dft)
{
    int period = dft->period, radius = period / 12, best = 0;
    float max_power = power[0];
    for (int i = 1; i < dft->row_count * period; i++)
        if (G_UNLIKELY(power[i] > max_power)) {
            max_power = power[i];
            best = i;
        }
    int row = best / period, column = fft_get_frequency(best % period, period);
    for (int y = row - radius; y <= row + radius; y++)
        for (int sign = -1; sign <= 1; sign += 2) {
            int stored_row = (sign * y + period) % period;
            for (int x = column - radius; stored_row < dft->row_count && x <= column + radius; x++)
                power[stored_row * period + (sign * x + period) % period] = -1;
        }
    /* The derivative vanishes at 0 and at the Nyquist frequency, so the start is offset. */
    return (Wavenumber){.x = (column + 0.2) * 2 * M_PI / period,
                        .y = (row + 0.3) * 2 * M_PI / period};
}

/* The SD of the demodulation's Gaussian window, and the distance between its centers, in pixels. */
enum { WINDOW_SIGMA = 2, WINDOW_STRIDE = 2 };

/* Fills `filters` with one-dimensional complex Gabors, whose phases are 0 at pixel 0. */
SIMD_DISPATCH static void fill_demodulation_filters(Matrix filters, double wavenumber)
{
    int count = filters.rows / 2;
    for (int first = 0; first < filters.columns; first += SIMD_WIDTH) {
        f32x8 positions = (f32x8){0, 1, 2, 3, 4, 5, 6, 7} + (float)first;
        f32x8 cosines = positions * (float)-wavenumber;
        f32x8 sines = cosines;
        f32x8_apply(cosf, &cosines);
        f32x8_apply(sinf, &sines);
        for (int i = 0; i < count; i++) {
            f32x8 window = (positions - (float)(i * WINDOW_STRIDE)) / WINDOW_SIGMA;
            window *= window;
            f32x8_apply_gaussian(&window);
            f32x8_at(matrix_get_row(filters, i) + first) = window * cosines;
            f32x8_at(matrix_get_row(filters, count + i) + first) = window * sines;
        }
    }
}

/* Demodulates the patch, and takes the center, amplitude and phase where the carrier is strongest.
 */
static Candidate locate_carrier(const float *values, int size, Wavenumber wavenumber)
{
    int count = (size - 1) / WINDOW_STRIDE + 1;
    float storage[2][2 * MAX_SIZE / WINDOW_STRIDE * MAX_SIZE];
    Matrix vertical = matrix_view_padded(storage[0], 2 * count, size);
    Matrix horizontal = matrix_view_padded(storage[1], 2 * count, size);
    fill_demodulation_filters(vertical, wavenumber.y);
    fill_demodulation_filters(horizontal, wavenumber.x);
    Matrix responses = patch_transform(values, vertical, horizontal);

    int x = 0, y = 0;
    float complex strongest = 0;
    float max_power = -1;
    for (int row = 0; row < count; row++)
        for (int column = 0; column < count; column++) {
            float complex value = patch_transform_get_element(responses, row, column);
            float power = crealf(value) * crealf(value) + cimagf(value) * cimagf(value);
            if (G_UNLIKELY(power > max_power)) {
                max_power = power;
                strongest = value;
                x = column * WINDOW_STRIDE;
                y = row * WINDOW_STRIDE;
            }
        }
    /* The response to a Gabor of unit amplitude and an SD of 3 pixels. */
    constexpr float TYPICAL_GAIN = 8;
    return (Candidate){
        .parameters = {[FIT_CENTER_X] = x,
                       [FIT_CENTER_Y] = y,
                       [FIT_WAVENUMBER_X] = wavenumber.x,
                       [FIT_WAVENUMBER_Y] = wavenumber.y,
                       [FIT_AMPLITUDE] = sqrtf(max_power) / TYPICAL_GAIN,
                       [FIT_PHASE] = cargf(strongest) + wavenumber.x * x + wavenumber.y * y},
        .origin_x = x,
        .origin_y = y,
    };
}

/* Briefly refines each start. Returns the best result, and the best in another local minimum. */
static void screen_starts(Candidate best[2], GaborTarget *target, const float *values,
                          double patch_energy, const PatchDft *dft)
{
    float power[(MAX_SIZE + 1) * 2 * MAX_SIZE];
    patch_dft_compute_power(power, values, dft);
    Candidate at_peaks[PEAK_COUNT];
    int peak_count = 0;
    best[0] = best[1] = (Candidate){.sum_of_squares = INFINITY};
    for (size_t i = 0; i < G_N_ELEMENTS(STARTS); i++) {
        while (peak_count <= STARTS[i].peak)
            at_peaks[peak_count++] =
                locate_carrier(values, target->size, extract_spectral_peak(power, dft));
        Candidate candidate = at_peaks[STARTS[i].peak];
        double *v = candidate.parameters;
        double factor =
            1 + STARTS[i].added_wavenumber / hypot(v[FIT_WAVENUMBER_X], v[FIT_WAVENUMBER_Y]);
        v[FIT_ENVELOPE_XX] = v[FIT_ENVELOPE_YY] = 1 / STARTS[i].sigma;
        v[FIT_WAVENUMBER_X] *= factor;
        v[FIT_WAVENUMBER_Y] *= factor;
        refine_candidate(&candidate, target, SCREENING_STEPS, 1e-3);

        double error = candidate.sum_of_squares;
        bool is_same_minimum = fabs(error - best[0].sum_of_squares) < 1e-3 * error;
        if (error < best[0].sum_of_squares) {
            if (!is_same_minimum)
                best[1] = best[0];
            best[0] = candidate;
        } else if (!is_same_minimum && error < best[1].sum_of_squares) {
            best[1] = candidate;
        }
        /* Two starts agree, and leave too little energy for another carrier to fit better. */
        if (i == 1 && is_same_minimum && best[0].sum_of_squares < patch_energy / 4)
            return;
    }
}

/* Returns the patch's sum of squares. */
static double init_target(GaborTarget *target, const float *values, int size)
{
    target->size = size;
    target->max_sigma = 2 * size;
    double energy = 0;
    for (int row = 0; row < size; row++, values += size) {
        memset(target->values[row], 0, sizeof target->values[row]);
        memcpy(target->values[row], values, (size_t)size * sizeof *values);
#pragma omp simd reduction(+ : energy)
        for (int column = 0; column < size; column++)
            energy += values[column] * values[column];
    }
    return energy;
}

GaborFit gabor_fit_patch(const float *values, int size, const PatchDft *dft)
{
    GaborTarget target;
    double energy = init_target(&target, values, size);
    Candidate best[2];
    screen_starts(best, &target, values, energy, dft);
    for (int i = 0; i < 2 && best[i].sum_of_squares < 1.5 * best[0].sum_of_squares + 1e-9; i++)
        refine_candidate(&best[i], &target, FINAL_STEPS, 1e-6);
    const Candidate *result = best[1].sum_of_squares < best[0].sum_of_squares ? &best[1] : &best[0];
    target.origin_x = result->origin_x;
    target.origin_y = result->origin_y;
    return (GaborFit){.gabor = gabor_target_convert_parameters(&target, result->parameters),
                      .r2 = 1 - result->sum_of_squares / energy};
}
