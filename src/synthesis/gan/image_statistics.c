#include "synthesis/gan/image_statistics.h"

#include "math/fft.h"
#include "math/statistics.h"

#include <math.h>

enum { SIZE = GAN_IMAGE_SIZE, AREA = GAN_IMAGE_AREA };

/* In cycles per image. */
enum { MIN_FREQUENCY = 2, MAX_FREQUENCY = 14, BIN_COUNT = MAX_FREQUENCY - MIN_FREQUENCY + 1 };

/* Two 8-bit codes, less a margin so that no window of whole codes lies on the threshold. */
static constexpr double SMOOTH_MAX_SD = 1.9995 / 127.5;

/* Between rows, or columns, `position` - 1 and `position`. */
static BorderKind classify_border(int position)
{
    if (position % 8 == 0)
        return BORDER_8_PX;
    if (position % 4 == 0)
        return BORDER_4_PX;
    return position % 2 == 0 ? BORDER_2_PX : BORDER_NONE;
}

/* Adds the mean absolute response, along both axes, of a kernel that is centered on each border. */
static void add_differences(double sums[BORDER_KIND_COUNT], const double *gray,
                            const double *kernel, int kernel_size)
{
    double totals[BORDER_KIND_COUNT] = {}, counts[BORDER_KIND_COUNT] = {};
    for (int first = 0; first + kernel_size <= SIZE; first++) {
        BorderKind kind = classify_border(first + kernel_size / 2);
        for (int line = 0; line < SIZE; line++) {
            double vertical = 0, horizontal = 0;
            for (int tap = 0; tap < kernel_size; tap++) {
                vertical += kernel[tap] * gray[(first + tap) * SIZE + line];
                horizontal += kernel[tap] * gray[line * SIZE + first + tap];
            }
            totals[kind] += fabs(vertical) + fabs(horizontal);
            counts[kind] += 2;
        }
    }
    for (int kind = 0; kind < BORDER_KIND_COUNT; kind++)
        sums[kind] += totals[kind] / counts[kind];
}

static double compute_smooth_fraction(const double *gray)
{
    enum { WINDOW_SIZE = 4, WINDOW_AREA = 16, POSITION_COUNT = SIZE - WINDOW_SIZE + 1 };
    int smooth_count = 0;
    for (int top = 0; top < POSITION_COUNT; top++)
        for (int left = 0; left < POSITION_COUNT; left++) {
            double window[WINDOW_AREA];
            for (int i = 0; i < WINDOW_AREA; i++)
                window[i] = gray[(top + i / WINDOW_SIZE) * SIZE + left + i % WINDOW_SIZE];
            smooth_count += statistics_compute_sd(window, WINDOW_AREA) < SMOOTH_MAX_SD;
        }
    return (double)smooth_count / (POSITION_COUNT * POSITION_COUNT);
}

static void add_power_spectrum(double *power, const double *gray, FftPlan *plan)
{
    double window[SIZE];
    for (int i = 0; i < SIZE; i++)
        window[i] = 0.5 - 0.5 * cos(2 * M_PI * (i + 0.5) / SIZE);
    double mean = statistics_compute_mean(gray, AREA);
    float complex values[AREA];
    for (int i = 0; i < AREA; i++)
        values[i] = (float)((gray[i] - mean) * window[i / SIZE] * window[i % SIZE]);
    fft_forward(plan, values);
    for (int i = 0; i < AREA; i++)
        power[i] += crealf(values[i]) * crealf(values[i]) + cimagf(values[i]) * cimagf(values[i]);
}

static double fit_spectral_slope(const double *power)
{
    double sums[BIN_COUNT] = {}, counts[BIN_COUNT] = {};
    for (int i = 0; i < AREA; i++) {
        long frequency =
            lround(hypot(fft_get_frequency(i / SIZE, SIZE), fft_get_frequency(i % SIZE, SIZE)));
        if (frequency >= MIN_FREQUENCY && frequency <= MAX_FREQUENCY) {
            sums[frequency - MIN_FREQUENCY] += power[i];
            counts[frequency - MIN_FREQUENCY]++;
        }
    }
    double log_frequencies[BIN_COUNT], log_powers[BIN_COUNT];
    for (int bin = 0; bin < BIN_COUNT; bin++) {
        log_frequencies[bin] = log(MIN_FREQUENCY + bin);
        log_powers[bin] = log(sums[bin] / counts[bin]);
    }
    return statistics_fit_line(log_frequencies, log_powers, BIN_COUNT).slope;
}

ImageStatistics image_statistics_compute(Tensor images)
{
    g_autoptr(FftPlan) plan = fft_plan_new(SIZE);
    ImageStatistics statistics = {};
    double power[AREA] = {};
    for (int sample = 0; sample < images.count; sample++) {
        double gray[AREA] = {};
        for (int i = 0; i < AREA; i++)
            for (int c = 0; c < images.channels; c++)
                gray[i] += (double)tensor_get_pixel(images, sample, 0, i)[c] / images.channels;
        statistics.rms_contrast += statistics_compute_sd(gray, AREA) / images.count;
        add_differences(statistics.neighbor_differences, gray, (double[]){-1, 1}, 2);
        add_differences(statistics.third_differences, gray, (double[]){-1, 3, -3, 1}, 4);
        statistics.smooth_fraction += compute_smooth_fraction(gray) / images.count;
        add_power_spectrum(power, gray, plan);
    }
    for (int kind = 0; kind < BORDER_KIND_COUNT; kind++) {
        statistics.neighbor_differences[kind] /= images.count;
        statistics.third_differences[kind] /= images.count;
    }
    statistics.spectral_slope = fit_spectral_slope(power);
    return statistics;
}
