/* Each model computes signal / (1 + pool(pool_input)). The signal is the even filters' output or
 * the energy. The pool's input is zero, the magnitude of the even filters' output, or the energy.
 */
#include "observer/filter_bank.h"

#include "math/fft.h"
#include "nn/bilinear.h"

#include <math.h>

static constexpr double PEAK_FREQUENCY = 1.0 / FILTER_BANK_WAVELENGTH_PX;
static constexpr double FREQUENCY_SD = 0.428; /* relative to the peak; gives 1.6 octaves */
static constexpr double ORIENTATION_SD = 25 * M_PI / 180 * 0.5446; /* radians */

enum {
    ORIENTATIONS = FILTER_BANK_ORIENTATION_COUNT,
    KERNEL_SIZE = 7,
    KERNEL_AREA = KERNEL_SIZE * KERNEL_SIZE,
    DESIGN_SIZE = 32, /* of the FFT from which the kernels are cropped */
    DESIGN_AREA = DESIGN_SIZE * DESIGN_SIZE,
};

static const PlanarConvShape FILTER_SHAPE = {
    .in_channels = 1, .out_channels = ORIENTATIONS, .kernel_size = KERNEL_SIZE};
static const PlanarConvShape POOL_SHAPE = {
    .in_channels = 1, .out_channels = 1, .kernel_size = KERNEL_SIZE};

typedef struct {
    float even[ORIENTATIONS][KERNEL_AREA], odd[ORIENTATIONS][KERNEL_AREA];
    /* The magnitude of the orthogonal even filter, scaled to a sum of 1. */
    float orthogonal_pool[ORIENTATIONS][KERNEL_AREA];
    float gaussian_pool[KERNEL_AREA];
    float orientation_pool[ORIENTATIONS][ORIENTATIONS]; /* symmetric */
} Kernels;

/* Of one scale. */
typedef struct {
    Planes image;
    Planes even, odd, signal, pool_input, pool_output; /* a plane for each orientation */
    Planes image_gradient, gradient_term;
} Activations;

static void compute_impulse_response(float complex *response, int orientation, FftPlan *fft)
{
    response[0] = 0;
    for (int i = 1; i < DESIGN_AREA; i++) {
        double frequency_y = -fft_get_frequency(i / DESIGN_SIZE, DESIGN_SIZE) / (double)DESIGN_SIZE;
        double frequency_x = fft_get_frequency(i % DESIGN_SIZE, DESIGN_SIZE) / (double)DESIGN_SIZE;
        double radial = (hypot(frequency_x, frequency_y) / PEAK_FREQUENCY - 1) / FREQUENCY_SD;
        double angle = atan2(frequency_y, frequency_x) - orientation * M_PI / 4;
        double angular = remainder(angle, 2 * M_PI) / ORIENTATION_SD;
        response[i] = (float)exp(-(radial * radial + angular * angular) / 2);
    }
    fft_inverse(fft, response);
}

/* Crops the impulse response, and gives it zero mean and unit energy in each phase. */
static void design_quadrature_pair(Kernels *kernels, int orientation, FftPlan *fft)
{
    float complex response[DESIGN_AREA];
    compute_impulse_response(response, orientation, fft);
    double complex taps[KERNEL_AREA], mean = 0;
    for (int tap = 0; tap < KERNEL_AREA; tap++) {
        int y = (tap / KERNEL_SIZE - KERNEL_SIZE / 2 + DESIGN_SIZE) % DESIGN_SIZE;
        int x = (tap % KERNEL_SIZE - KERNEL_SIZE / 2 + DESIGN_SIZE) % DESIGN_SIZE;
        taps[tap] = response[y * DESIGN_SIZE + x];
        mean += taps[tap] / KERNEL_AREA;
    }
    double energy = 0, even_l1_norm = 0;
    for (int tap = 0; tap < KERNEL_AREA; tap++) {
        taps[tap] -= mean;
        energy += pow(cabs(taps[tap]), 2);
        even_l1_norm += fabs(creal(taps[tap]));
    }
    int orthogonal = (orientation + ORIENTATIONS / 2) % ORIENTATIONS;
    for (int tap = 0; tap < KERNEL_AREA; tap++) {
        kernels->even[orientation][tap] = (float)(creal(taps[tap]) * sqrt(2 / energy));
        kernels->odd[orientation][tap] = (float)(cimag(taps[tap]) * sqrt(2 / energy));
        kernels->orthogonal_pool[orthogonal][tap] = (float)(fabs(creal(taps[tap])) / even_l1_norm);
    }
}

static float compute_normal_density(double x)
{
    return (float)(exp(-x * x / 2) / sqrt(2 * M_PI));
}

static void design_kernels(Kernels *kernels)
{
    g_autoptr(FftPlan) fft = fft_plan_new(DESIGN_SIZE);
    for (int orientation = 0; orientation < ORIENTATIONS; orientation++) {
        design_quadrature_pair(kernels, orientation, fft);
        /* Neighboring orientations are half an SD apart. */
        for (int other = 0; other < ORIENTATIONS; other++) {
            int distance = MIN(abs(orientation - other), ORIENTATIONS - abs(orientation - other));
            kernels->orientation_pool[orientation][other] = compute_normal_density(distance / 2.0);
        }
    }
    for (int tap = 0; tap < KERNEL_AREA; tap++) {
        int y = tap / KERNEL_SIZE - KERNEL_SIZE / 2;
        int x = tap % KERNEL_SIZE - KERNEL_SIZE / 2;
        kernels->gaussian_pool[tap] = compute_normal_density(y) * compute_normal_density(x);
    }
}

static const Kernels *get_kernels(void)
{
    static Kernels kernels;
    static gsize initialized;
    if (g_once_init_enter(&initialized)) {
        design_kernels(&kernels);
        g_once_init_leave(&initialized, 1);
    }
    return &kernels;
}

static bool has_linear_signal(FilterBankKind kind)
{
    return kind == FILTER_BANK_LINEAR || kind == FILTER_BANK_LINEAR_BY_LINEAR ||
           kind == FILTER_BANK_LINEAR_BY_ENERGY;
}

static bool has_gain_control(FilterBankKind kind)
{
    return kind != FILTER_BANK_LINEAR && kind != FILTER_BANK_ENERGY;
}

PlaneSize filter_bank_get_grid_size(FilterBank bank, int scale)
{
    PlaneSize size = bank.image_size;
    for (int i = 0; i < scale; i++)
        size = plane_size_halve(size);
    /* Pooling would cancel a linear signal, whose sign alternates every two pixels. */
    while (!has_linear_signal(bank.kind) && plane_size_get_area(size) > MODEL_MAX_POOLED_AREA)
        size = plane_size_halve(size);
    return size;
}

int filter_bank_get_feature_offset(FilterBank bank, int scale)
{
    int offset = 0;
    for (int i = 0; i < scale; i++)
        offset += ORIENTATIONS * plane_size_get_area(filter_bank_get_grid_size(bank, i));
    return offset;
}

float filter_bank_get_scale_gain(FilterBank bank, int scale)
{
    return sqrtf((float)plane_size_get_area(filter_bank_get_grid_size(bank, 0)) /
                 (float)plane_size_get_area(filter_bank_get_grid_size(bank, scale)));
}

/* In place. The matrix is symmetric, so this is also its own backward pass. */
ALWAYS_INLINE void pool_orientations(Planes planes, const Kernels *kernels)
{
    for_each_plane_vector (offset, planes) {
        f32x8 sums[ORIENTATIONS] = {};
        UNROLL_LOOP
        for (int i = 0; i < ORIENTATIONS * ORIENTATIONS; i++) {
            int output = i / ORIENTATIONS, input = i % ORIENTATIONS;
            sums[output] +=
                kernels->orientation_pool[output][input] * plane_vector(planes, input, offset);
        }
        UNROLL_LOOP
        for (int orientation = 0; orientation < ORIENTATIONS; orientation++)
            plane_vector(planes, orientation, offset) = sums[orientation];
    }
}

/* Applies the gain control pool or its transpose. Overwrites `input`. */
ALWAYS_INLINE void apply_pool(Planes output, Planes input, FilterBankKind kind, bool transpose)
{
    if (!has_gain_control(kind)) {
        planes_set_zero(output, ORIENTATIONS);
        return;
    }
    const Kernels *kernels = get_kernels();
    if (kind == FILTER_BANK_FEATURE_NORM)
        pool_orientations(input, kernels);
    for (int i = 0; i < ORIENTATIONS; i++) {
        const float *kernel =
            kind == FILTER_BANK_FEATURE_NORM ? kernels->gaussian_pool : kernels->orthogonal_pool[i];
        Planes out = planes_select(output, i), in = planes_select(input, i);
        if (transpose)
            planar_conv_backward_input(out, in, kernel, POOL_SHAPE);
        else
            planar_conv_forward(out, in, kernel, POOL_SHAPE);
    }
}

/* The storage is thread-local, and valid until the next call for that scale. */
static Activations reserve_activations(int scale, PlaneSize size)
{
    static thread_local PlaneBuffer buffers[MODEL_MAX_SCALES];
    Planes planes = planes_reserve(&buffers[scale], size, 5 * ORIENTATIONS + 3);
    return (Activations){
        .even = planes,
        .odd = planes_select(planes, ORIENTATIONS),
        .signal = planes_select(planes, 2 * ORIENTATIONS),
        .pool_input = planes_select(planes, 3 * ORIENTATIONS),
        .pool_output = planes_select(planes, 4 * ORIENTATIONS),
        .image = planes_select(planes, 5 * ORIENTATIONS),
        .image_gradient = planes_select(planes, 5 * ORIENTATIONS + 1),
        .gradient_term = planes_select(planes, 5 * ORIENTATIONS + 2),
    };
}

/* Reserves the planes of each scale, and sets their images. */
static void build_pyramid(Activations *scales, const float *image, FilterBank bank)
{
    scales[0] = reserve_activations(0, bank.image_size);
    planes_load(scales[0].image, 1, image, bank.image_size);
    for (int scale = 1; scale < bank.scale_count; scale++) {
        Planes finer = scales[scale - 1].image;
        scales[scale] = reserve_activations(scale, plane_size_halve(finer.size));
        bilinear_forward(planes_as_matrix(scales[scale].image), planes_as_matrix(finer));
    }
}

SIMD_DISPATCH static void compute_activations(Activations planes, FilterBankKind kind)
{
    planar_conv_forward(planes.even, planes.image, *get_kernels()->even, FILTER_SHAPE);
    if (kind == FILTER_BANK_LINEAR || kind == FILTER_BANK_LINEAR_BY_LINEAR)
        planes_set_zero(planes.odd, ORIENTATIONS);
    else
        planar_conv_forward(planes.odd, planes.image, *get_kernels()->odd, FILTER_SHAPE);
    for (int i = 0; i < ORIENTATIONS; i++)
        for_each_plane_vector (offset, planes.image) {
            f32x8 even = plane_vector(planes.even, i, offset);
            f32x8 odd = plane_vector(planes.odd, i, offset);
            f32x8 energy = even * even + odd * odd;
            plane_vector(planes.signal, i, offset) = has_linear_signal(kind) ? even : energy;
            plane_vector(planes.pool_input, i, offset) =
                kind == FILTER_BANK_LINEAR_BY_LINEAR ? f32x8_abs(even) : energy;
        }
    apply_pool(planes.pool_output, planes.pool_input, kind, false);
}

/* Replaces `signal` by the output. */
SIMD_DISPATCH static void divide_forward(Activations planes, float scale_gain)
{
    for (int i = 0; i < ORIENTATIONS; i++)
        for_each_plane_vector (offset, planes.image)
            plane_vector(planes.signal, i, offset) =
                scale_gain * plane_vector(planes.signal, i, offset) /
                (1 + plane_vector(planes.pool_output, i, offset));
}

void filter_bank_forward(float *features, const float *image, FilterBank bank)
{
    Activations scales[MODEL_MAX_SCALES];
    build_pyramid(scales, image, bank);
    int padded_count =
        round_up_to_simd_width(filter_bank_get_feature_offset(bank, bank.scale_count));
    f32x8_at(features + padded_count - SIMD_WIDTH) = (f32x8){};
    for (int scale = 0; scale < bank.scale_count; scale++) {
        compute_activations(scales[scale], bank.kind);
        divide_forward(scales[scale], filter_bank_get_scale_gain(bank, scale));
        planes_store(features + filter_bank_get_feature_offset(bank, scale),
                     filter_bank_get_grid_size(bank, scale), scales[scale].signal, ORIENTATIONS);
    }
}

/* Replaces `signal` and `pool_output` by their gradients, from the output's in `pool_input`. */
ALWAYS_INLINE void divide_backward(Activations planes, float scale_gain)
{
    for (int i = 0; i < ORIENTATIONS; i++)
        for_each_plane_vector (offset, planes.image) {
            f32x8 gain = 1 / (1 + plane_vector(planes.pool_output, i, offset));
            f32x8 signal_gradient = scale_gain * plane_vector(planes.pool_input, i, offset) * gain;
            plane_vector(planes.pool_output, i, offset) =
                -signal_gradient * gain * plane_vector(planes.signal, i, offset);
            plane_vector(planes.signal, i, offset) = signal_gradient;
        }
}

/* Replaces `even` and `odd` by their gradients, from those in `signal` and `pool_input`. */
ALWAYS_INLINE void energy_backward(Activations planes, FilterBankKind kind)
{
    for (int i = 0; i < ORIENTATIONS; i++)
        for_each_plane_vector (offset, planes.image) {
            f32x8 even = plane_vector(planes.even, i, offset);
            f32x8 pool_gradient = plane_vector(planes.pool_input, i, offset);
            f32x8 even_gradient = {}, energy_gradient = {};
            if (has_linear_signal(kind))
                even_gradient = plane_vector(planes.signal, i, offset);
            else
                energy_gradient = plane_vector(planes.signal, i, offset);
            if (kind == FILTER_BANK_LINEAR_BY_LINEAR)
                even_gradient += f32x8_select(even < 0, -pool_gradient, pool_gradient);
            else
                energy_gradient += pool_gradient;
            plane_vector(planes.even, i, offset) = even_gradient + 2 * energy_gradient * even;
            plane_vector(planes.odd, i, offset) *= 2 * energy_gradient;
        }
}

SIMD_DISPATCH static void add_gradient_term(Activations planes)
{
    for_each_plane_vector (offset, planes.image)
        plane_vector(planes.image_gradient, 0, offset) +=
            plane_vector(planes.gradient_term, 0, offset);
}

/* Computes `image_gradient` from the output's gradient in `pool_input`. */
SIMD_DISPATCH static void scale_backward(Activations planes, FilterBankKind kind, float scale_gain)
{
    divide_backward(planes, scale_gain);
    apply_pool(planes.pool_input, planes.pool_output, kind, true);
    energy_backward(planes, kind);
    const Kernels *kernels = get_kernels();
    planar_conv_backward_input(planes.image_gradient, planes.even, *kernels->even, FILTER_SHAPE);
    planar_conv_backward_input(planes.gradient_term, planes.odd, *kernels->odd, FILTER_SHAPE);
    add_gradient_term(planes);
}

void filter_bank_backward(float *image_gradient, const float *feature_gradient, const float *image,
                          FilterBank bank)
{
    Activations scales[MODEL_MAX_SCALES];
    build_pyramid(scales, image, bank);
    for (int scale = bank.scale_count - 1; scale >= 0; scale--) {
        Activations planes = scales[scale];
        compute_activations(planes, bank.kind);
        planes_load(planes.pool_input, ORIENTATIONS,
                    feature_gradient + filter_bank_get_feature_offset(bank, scale),
                    filter_bank_get_grid_size(bank, scale));
        scale_backward(planes, bank.kind, filter_bank_get_scale_gain(bank, scale));
        if (scale + 1 < bank.scale_count) {
            bilinear_backward(planes_as_matrix(planes.gradient_term),
                              planes_as_matrix(scales[scale + 1].image_gradient));
            add_gradient_term(planes);
        }
    }
    planes_store(image_gradient, bank.image_size, scales[0].image_gradient, 1);
}
