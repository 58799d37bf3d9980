#include "image/linearize.h"

#include "image/icc_transform.h"

#include <math.h>

typedef enum { TRANSFER_LINEAR, TRANSFER_SRGB, TRANSFER_PROFILE, TRANSFER_COUNT } Transfer;

/* Rounding in a profile of sRGB itself stays within this fraction of the range. */
static constexpr float CLIPPING_TOLERANCE = 0.002F;

static size_t count_pixels(const Raster *raster)
{
    return (size_t)raster->width * (size_t)raster->height;
}

/* IEC 61966-2-1, for every 16-bit value. */
static const float *get_srgb_table(void)
{
    static float table[IMAGE_WHITE + 1];
    static gsize is_initialized;
    if (g_once_init_enter(&is_initialized)) {
        for (int i = 0; i <= IMAGE_WHITE; i++) {
            double encoded = (double)i / IMAGE_WHITE;
            double linear =
                encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4);
            table[i] = (float)(linear * IMAGE_WHITE);
        }
        g_once_init_leave(&is_initialized, 1);
    }
    return table;
}

static unsigned get_alpha(const Raster *raster, size_t pixel)
{
    size_t channel_count = (size_t)raster->channel_count;
    if (channel_count == raster_count_colors(raster))
        return IMAGE_WHITE;
    return raster_get_sample(raster, (pixel + 1) * channel_count - 1);
}

static bool is_opaque(const Raster *raster)
{
    for (size_t i = 0; i < count_pixels(raster); i++)
        if (get_alpha(raster, i) != IMAGE_WHITE)
            return false;
    return true;
}

static bool is_achromatic(const Raster *raster)
{
    if (raster_count_colors(raster) == 1)
        return true;
    for (size_t i = 0; i < count_pixels(raster); i++) {
        size_t first = i * (size_t)raster->channel_count;
        unsigned red = raster_get_sample(raster, first);
        if (raster_get_sample(raster, first + 1) != red ||
            raster_get_sample(raster, first + 2) != red)
            return false;
    }
    return true;
}

/* Why the values cannot be assumed to be linear, or NULL if they can. */
static const char *explain_unknown_encoding(const Raster *raster)
{
    if (raster->tag == RASTER_LINEAR)
        return NULL;
    if (raster->tag == RASTER_GAMMA)
        return "is tagged with a gamma";
    if (raster->tag == RASTER_JPEG)
        return "is JPEG data, which is usually sRGB";
    return raster_count_colors(raster) == 3 ? "is a colour file without a profile" : NULL;
}

/* A stated encoding overrides the profile of an image that becomes gray, so that gray stimuli have
 * the same hashes in every release. */
static bool choose_transfer(const Raster *raster, ImageEncoding encoding, bool becomes_gray,
                            Transfer *transfer, GError **error)
{
    const char *reason = explain_unknown_encoding(raster);
    bool is_stated = encoding == ENCODING_LINEAR || encoding == ENCODING_SRGB;
    bool is_tagged = raster->profile || raster->tag == RASTER_SRGB;
    if (encoding == ENCODING_UNSPECIFIED && reason && !is_tagged)
        return fail(error,
                    "%s, so --encoding is required: srgb for ordinary photographs and drawings, or "
                    "linear if the values are proportional to luminance",
                    reason);
    if (encoding == ENCODING_LINEAR || (!is_stated && !is_tagged && !reason))
        *transfer = TRANSFER_LINEAR;
    else if (raster->profile && !(is_stated && becomes_gray))
        *transfer = TRANSFER_PROFILE;
    else
        *transfer = TRANSFER_SRGB;
    return true;
}

/* Writes [width][3] encoded values. */
static void read_row(const Raster *raster, int y, uint16_t *row)
{
    size_t color_stride = raster_count_colors(raster) == 3 ? 1 : 0;
    for (size_t x = 0; x < (size_t)raster->width; x++) {
        size_t pixel = (size_t)y * (size_t)raster->width + x;
        unsigned alpha = raster->is_premultiplied ? get_alpha(raster, pixel) : 0;
        for (size_t c = 0; c < 3; c++) {
            unsigned value =
                raster_get_sample(raster, pixel * (size_t)raster->channel_count + c * color_stride);
            *row++ = (uint16_t)(alpha ? MIN(value * IMAGE_WHITE / alpha, IMAGE_WHITE) : value);
        }
    }
}

/* Scales `count` fractions to the image's range. Returns whether any was clipped. */
static bool scale_and_clip(float *values, size_t count)
{
    bool is_clipped = false;
    for (size_t i = 0; i < count; i++) {
        is_clipped |= values[i] < -CLIPPING_TOLERANCE || values[i] > 1 + CLIPPING_TOLERANCE;
        values[i] = fminf(fmaxf(values[i], 0), 1) * IMAGE_WHITE;
    }
    return is_clipped;
}

static void write_row(const Raster *raster, int y, const float *linear, Image *image)
{
    size_t first_pixel = (size_t)y * (size_t)image->width;
    uint16_t *output = image->pixels + first_pixel * (size_t)image->channel_count;
    bool has_colors = raster_count_colors(raster) == 3;
    for (size_t x = 0; x < (size_t)image->width; x++, linear += 3) {
        if (image->channel_count == 1) {
            double gray = 0;
            for (int c = 0; c < 3; c++)
                gray += linear[c] * IMAGE_LUMINANCE_WEIGHTS[c];
            *output++ = (uint16_t)lrint(has_colors ? gray : linear[1]);
            continue;
        }
        for (int c = 0; c < 3; c++)
            *output++ = (uint16_t)lrintf(linear[c]);
        if (image->channel_count == 4)
            *output++ = (uint16_t)get_alpha(raster, first_pixel + x);
    }
}

/* `profile` is for TRANSFER_PROFILE. Returns whether a color was outside the gamut of sRGB. */
static bool convert_rows(const Raster *raster, Transfer transfer, const IccTransform *profile,
                         Image *image)
{
    size_t sample_count = 3 * (size_t)raster->width;
    g_autofree uint16_t *encoded = g_new0(uint16_t, sample_count);
    g_autofree float *linear = g_new0(float, sample_count);
    const float *srgb_table = transfer == TRANSFER_SRGB ? get_srgb_table() : NULL;
    bool is_clipped = false;
    for (int y = 0; y < raster->height; y++) {
        read_row(raster, y, encoded);
        if (profile) {
            icc_transform_apply(profile, encoded, linear, raster->width);
            is_clipped |= scale_and_clip(linear, sample_count);
        } else {
            for (size_t i = 0; i < sample_count; i++)
                linear[i] = srgb_table ? srgb_table[encoded[i]] : (float)encoded[i];
        }
        write_row(raster, y, linear, image);
    }
    return is_clipped;
}

/* These texts are stored in studies. */
static const char *describe_conversion(const Raster *raster, Transfer transfer, const Image *image)
{
    static const struct {
        const char *gray, *color_to_gray, *color;
    } conversions[TRANSFER_COUNT] = {
        [TRANSFER_LINEAR] = {"linear grey", "linear colour to grey", "linear colour"},
        [TRANSFER_SRGB] = {"sRGB grey", "sRGB colour to grey", "sRGB colour"},
        [TRANSFER_PROFILE] = {"ICC grey", "ICC colour to grey", "ICC colour"},
    };
    if (image->channel_count > 1)
        return conversions[transfer].color;
    return raster_count_colors(raster) == 3 ? conversions[transfer].color_to_gray
                                            : conversions[transfer].gray;
}

Image *raster_linearize(const Raster *raster, ImageEncoding encoding, bool as_gray,
                        const char **conversion, GError **error)
{
    bool has_alpha = !is_opaque(raster);
    if (has_alpha && as_gray) {
        fail(error, "has transparent pixels, which a gray image cannot keep; flatten it onto the "
                    "intended background");
        return NULL;
    }
    bool has_color = !is_achromatic(raster);
    bool becomes_gray = as_gray || (!has_alpha && !has_color);
    Transfer transfer = TRANSFER_LINEAR;
    if (!choose_transfer(raster, encoding, becomes_gray, &transfer, error))
        return NULL;
    g_autoptr(IccTransform) profile = NULL;
    if (transfer == TRANSFER_PROFILE &&
        !(profile = icc_transform_new(raster->profile, has_color, error)))
        return NULL;
    int color_channel_count = has_alpha ? 4 : 3;
    Image *image = image_new_with_channels(raster->width, raster->height,
                                           becomes_gray ? 1 : color_channel_count);
    bool is_clipped = convert_rows(raster, transfer, profile, image);
    *conversion = is_clipped && !becomes_gray ? IMAGE_CONVERSION_CLIPPED
                                              : describe_conversion(raster, transfer, image);
    return image;
}
