#include "protocol/visibility.h"

#include "color/gun.h"
#include "protocol/quantize.h"

#include <complex.h>
#include <math.h>

/* The fraction by which sampling may change a Gabor's contrast energy. */
static constexpr double MAX_ENERGY_ERROR = 0.2;

static double get_code(double luminance, const DisplayModel *display)
{
    return quantity_measure((Quantity){.amount = luminance}, MEASURE_CODES, display);
}

static bool have_same_code(double first, double second, const DisplayModel *display)
{
    return round(get_code(first, display)) == round(get_code(second, display));
}

/* Along one axis of a Gabor with window w and wave number k: the sums of w^2 and w^2 exp(2ikx). */
typedef struct {
    double window;
    double complex carrier;
} AxisEnergy;

static AxisEnergy sum_axis(double start, double size, double wave, double inverse_sigma,
                           int samples_per_pixel)
{
    AxisEnergy sums = {};
    int first = (int)floor(start * samples_per_pixel);
    int end = (int)ceil((start + size) * samples_per_pixel);
    for (int i = first; i < end; i++) {
        double from = fmax((double)i / samples_per_pixel, start);
        double to = fmin((i + 1.0) / samples_per_pixel, start + size);
        double x = (i + 0.5) / samples_per_pixel - start - size / 2;
        double weight = (to - from) * exp(-x * x * inverse_sigma * inverse_sigma);
        sums.window += weight;
        sums.carrier += weight * cexp(2 * I * wave * x);
    }
    return sums;
}

static AxisEnergy sum_energy(const Shape *shape, int samples_per_pixel)
{
    const ShapePattern *pattern = &shape->pattern;
    AxisEnergy x = sum_axis(shape->box.x, shape->box.width, pattern->wave_x,
                            pattern->inverse_sigma_x, samples_per_pixel);
    AxisEnergy y = sum_axis(shape->box.y, shape->box.height, -pattern->wave_y,
                            pattern->inverse_sigma_y, samples_per_pixel);
    return (AxisEnergy){.window = x.window * y.window,
                        .carrier = x.carrier * y.carrier * cexp(2 * I * pattern->phase)};
}

/* The energy is (window + Re carrier) / 2. Near the Nyquist limit, or with a window narrower than a
 * pixel, its sum over pixel centers departs from its integral, by an amount that depends on phase.
 */
static bool check_sampling(const Shape *shape, GError **error)
{
    const ShapePattern *pattern = &shape->pattern;
    double wavelength_px = 2 * M_PI / hypotf(pattern->wave_x, pattern->wave_y);
    double inverse_sigma = fmaxf(pattern->inverse_sigma_x, pattern->inverse_sigma_y);
    if (wavelength_px >= 4 && inverse_sigma <= 0.5)
        return true;
    AxisEnergy sampled = sum_energy(shape, 1);
    AxisEnergy continuous = sum_energy(shape, 8);
    if (!(fabs(sampled.window - continuous.window) < MAX_ENERGY_ERROR * continuous.window))
        return fail(error, "gabor.sigma is %.3g px, too narrow for the pixels to sample",
                    1 / inverse_sigma);
    bool samples_peaks = creal(sampled.carrier) > 0.98 * sampled.window;
    if (samples_peaks ||
        cabs(sampled.carrier - continuous.carrier) < MAX_ENERGY_ERROR * continuous.window)
        return true;
    return fail(error,
                "gabor.wavelength is %.3g px, so near the Nyquist limit of 2 px that sampling "
                "misses its peaks and changes the contrast. Increase the wavelength",
                wavelength_px);
}

/* The peak of a pattern's contrast, with twice the SD of its noise. */
static double get_peak_contrast(const Shape *shape)
{
    return (fabsf(shape->pattern.contrast) + 2 * fabsf(shape->pattern.noise_contrast)) *
           (1 - shape->transparency);
}

static bool check_pattern_range(const Shape *shape, const Scene *scene, GError **error)
{
    Rgb background = scene_get_rounded_background(scene);
    double peak = get_peak_contrast(shape);
    bool is_scaled = shape->blend == BLEND_MULTIPLY; /* by what is beneath, not the background */
    if (!rgb_is_gray(background) || !rgb_is_gray(shape->color) || shape->color.g != 1) {
        if (!color_check_modulation(shape->color, is_scaled ? rgb_from_gray(0.5) : background, peak,
                                    error))
            return false;
    } else if (peak > (is_scaled ? 1 : fmin(1, 1.0 / background.g - 1)) + 2e-4) {
        return fail(error,
                    "it would be clipped: its contrast plus twice its noise's is %g, and a "
                    "background of %g allows %g",
                    peak, scene->background.g, fmin(1, 1.0 / background.g - 1));
    }
    if (peak > 0 && background.r + background.g + background.b == 0)
        return fail(error, "a pattern modulates the background, which is 0");
    /* Edges are averaged over each pixel, and a radial carrier has no single phase to miss. */
    return shape->pattern.contrast == 0 || shape->pattern.carrier != CARRIER_SINE ||
           check_sampling(shape, error);
}

/* What the ink's color becomes on the background, for one gun. */
static double get_shown_ink(const Shape *shape, Rgb color, const Scene *scene, int gun)
{
    double background = rgb_get_gun(scene_get_rounded_background(scene), gun);
    return background + (rgb_get_gun(color, gun) - background) * (1 - shape->attenuation) *
                            (1 - shape->transparency);
}

static bool check_ink_range(const Shape *shape, Rgb color, const Scene *scene, GError **error)
{
    for (int gun = 0; gun < GUN_COUNT; gun++) {
        double ink = get_shown_ink(shape, color, scene, gun);
        double mirrored = 2 * rgb_get_gun(scene->background, gun) - ink;
        if (fabs(ink - 0.5) > 0.502)
            return fail(error,
                        "it would be clipped: a contrast of %g takes its color to %.3g, outside "
                        "the range of 0 to 1",
                        1 - shape->attenuation, ink);
        if (shape->dot.is_bipolar && fabs(mirrored - 0.5) > 0.502)
            return fail(error,
                        "it would be clipped: with 'polarity: mixed' half of its dots have a level "
                        "of %.3g, outside the range of 0 to 1",
                        mirrored);
    }
    return true;
}

bool visibility_check_range(const Shape *shape, const Scene *scene, GError **error)
{
    if (shape->kind == SHAPE_PATTERN)
        return check_pattern_range(shape, scene, error);
    if (shape->kind == SHAPE_IMAGE)
        return true;
    return (shape->is_hollow || check_ink_range(shape, shape->color, scene, error)) &&
           (shape->outline_px == 0 || check_ink_range(shape, shape->outline_color, scene, error));
}

bool visibility_is_intended(const Shape *shape, const Scene *scene)
{
    if (shape->kind == SHAPE_PATTERN)
        return get_peak_contrast(shape) > 0;
    Rgb background = scene_get_rounded_background(scene);
    for (int gun = 0; gun < GUN_COUNT; gun++)
        if (fabs(get_shown_ink(shape, shape->color, scene, gun) - rgb_get_gun(background, gun)) >
            1.0 / IMAGE_WHITE)
            return true;
    return false;
}

static bool check_pattern_codes(const Shape *shape, const Scene *scene, const DisplayModel *display,
                                GError **error)
{
    /* Noise dithers the Gabor that is in it. */
    double contrast = fmaxf(fabsf(shape->pattern.contrast), fabsf(shape->pattern.noise_contrast)) *
                      (1 - shape->transparency);
    double codes = 0;
    for (int gun = 0; gun < GUN_COUNT; gun++) {
        double background = rgb_get_gun(scene_get_rounded_background(scene), gun);
        double swing = background * contrast * fabsf(rgb_get_gun(shape->color, gun));
        codes = fmax(
            codes,
            (get_code(background + swing, display) - get_code(background - swing, display)) / 2);
    }
    return codes >= 1 ||
           fail(error,
                "a contrast of %g is %.2g of one code at %d bits, and cannot be shown without "
                "dither. Remove 'dither: false', or raise the contrast",
                contrast, codes, display->bits);
}

static bool check_ink_codes(const Shape *shape, const Scene *scene, const DisplayModel *display,
                            GError **error)
{
    if (shape->outline_px > 0 || shape->blend == BLEND_MULTIPLY)
        return true;
    double coverage = fminf(shape->box.width, 1) * fminf(shape->box.height, 1);
    for (int gun = 0; gun < GUN_COUNT; gun++) {
        double background = rgb_get_gun(scene_get_rounded_background(scene), gun);
        double ink = get_shown_ink(shape, shape->color, scene, gun);
        if (!have_same_code(background + coverage * (ink - background), background, display))
            return true;
    }
    return fail(error,
                "at this size a luminance of %g has the background's code at %d bits, so it would "
                "be invisible. Set 'dither: true'",
                get_shown_ink(shape, shape->color, scene, 1), display->bits);
}

static bool check_image(const Shape *shape, const Image *image, const Scene *scene,
                        const DisplayModel *display, GError **error)
{
    if (shape->transparency >= 1 || shape->attenuation == 1)
        return true;
    uint16_t min = image->pixels[0];
    uint16_t max = min;
    for (size_t i = 1; i < image_count_samples(image); i++) {
        uint16_t pixel = image->pixels[i];
        if (pixel >= min && pixel <= max)
            continue;
        min = MIN(min, pixel);
        max = MAX(max, pixel);
        if (!have_same_code(
                get_shown_ink(shape, rgb_from_gray((double)min / IMAGE_WHITE), scene, 1),
                get_shown_ink(shape, rgb_from_gray((double)max / IMAGE_WHITE), scene, 1), display))
            return true;
    }
    return min == max || fail(error,
                              "all of the image's luminances have one code at %d bits, so it would "
                              "be uniform. Set 'dither: true'",
                              display->bits);
}

bool visibility_check_codes(const Shape *shape, const Texture *texture, const Scene *scene,
                            const DisplayModel *display, GError **error)
{
    if (scene->dither)
        return true;
    if (shape->kind == SHAPE_IMAGE)
        return !texture || check_image(shape, texture->image, scene, display, error);
    if (!visibility_is_intended(shape, scene))
        return true;
    return shape->kind == SHAPE_PATTERN ? check_pattern_codes(shape, scene, display, error)
                                        : check_ink_codes(shape, scene, display, error);
}

bool visibility_check_shape(const Shape *shape, const Texture *texture, const Scene *scene,
                            const DisplayModel *display, GError **error)
{
    return visibility_check_range(shape, scene, error) &&
           visibility_check_codes(shape, texture, scene, display, error);
}
