#include "image/codec.h"

#include "base/file.h"
#include "image/bmp_decoder.h"
#include "image/jpeg_decoder.h"
#include "image/linearize.h"
#include "image/png_decoder.h"
#include "image/tiff_decoder.h"
#include "image/webp_decoder.h"

#include <stdio.h>
#include <string.h>

enum { MAX_SIGNATURE_SIZE = 18 };

typedef struct {
    const char *signature; /* '?' matches any byte */
    size_t signature_size;
    bool (*decode)(GBytes *file, Raster *raster, GError **error); /* NULL if not supported */
} Format;

#define SIGNATURE(bytes) .signature = (bytes), .signature_size = sizeof(bytes) - 1

static const Format FORMATS[] = {
    {SIGNATURE("\x89PNG"), .decode = raster_decode_png},
    {SIGNATURE("\xFF\xD8"), .decode = raster_decode_jpeg},
    {SIGNATURE("II*\0"), .decode = raster_decode_tiff},
    {SIGNATURE("MM\0*"), .decode = raster_decode_tiff},
    {SIGNATURE("II+\0"), .decode = raster_decode_tiff},
    {SIGNATURE("MM\0+"), .decode = raster_decode_tiff},
    /* The zeros are the high bytes of the header's size. */
    {SIGNATURE("BM?????????????\0\0\0"), .decode = raster_decode_bmp},
    {SIGNATURE("RIFF????WEBP"), .decode = raster_decode_webp},
    {SIGNATURE("GIF8?a")},
    {SIGNATURE("????ftyphei")},
    {SIGNATURE("????ftypavif")},
};

static const Format *detect_format(const char *bytes, size_t size)
{
    for (const Format *format = FORMATS; format < FORMATS + G_N_ELEMENTS(FORMATS); format++) {
        size_t i = 0;
        while (i < MIN(size, format->signature_size) &&
               (format->signature[i] == '?' || format->signature[i] == bytes[i]))
            i++;
        if (i == format->signature_size)
            return format;
    }
    return NULL;
}

bool image_has_image_extension(const char *name)
{
    static const char *const extensions[] = {
        "png", "jpg",  "jpeg", "jpe",  "jfif", "tif",  "tiff", "bmp", "dib", "webp", "apng", "mpo",
        "gif", "heic", "heif", "avif", "jxl",  "jp2",  "j2k",  "pbm", "pgm", "ppm",  "pnm",  "pam",
        "pfm", "exr",  "hdr",  "tga",  "pcx",  "pict", "pct",  "psd", "xcf", "svg",  "eps",  "dng",
        "cr2", "cr3",  "nef",  "arw",  "orf",  "raf",  "rw2",  "imc", "iml",
    };
    const char *dot = strrchr(name, '.');
    for (size_t i = 0; dot && i < G_N_ELEMENTS(extensions); i++)
        if (g_ascii_strcasecmp(dot + 1, extensions[i]) == 0)
            return true;
    return false;
}

bool image_is_image_file(const char *path)
{
    if (image_has_image_extension(path))
        return true;
    /* Opening a named pipe would block. */
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    char bytes[MAX_SIGNATURE_SIZE];
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    return detect_format(bytes, size) != NULL;
}

static bool decode_raster(GBytes *file, const char *name, Raster *raster, GError **error)
{
    const Format *format = detect_format(g_bytes_get_data(file, NULL), g_bytes_get_size(file));
    if (g_bytes_get_size(file) == 0)
        return fail(error, "%s: the file is empty", name);
    if (!format || !format->decode)
        return fail(error, "%s: is not a " IMAGE_FORMAT_NAMES " image; convert it, or remove it",
                    name);
    if (format->decode(file, raster, error) && raster_apply_orientation(raster, error))
        return true;
    g_prefix_error(error, "%s: ", name);
    return false;
}

static bool read_raster(const char *path, Raster *raster, GError **error)
{
    g_autoptr(GBytes) file = file_read(path, 512 * MEBIBYTE, error);
    return file && decode_raster(file, path, raster, error);
}

static Image *linearize(const Raster *raster, const char *name, ImageEncoding encoding,
                        bool as_gray, const char **conversion, GError **error)
{
    Image *image = raster_linearize(raster, encoding, as_gray, conversion, error);
    if (!image)
        g_prefix_error(error, "%s: ", name);
    return image;
}

Image *image_read_color(const char *path, ImageEncoding encoding, const char **conversion,
                        GError **error)
{
    g_auto(Raster) raster = {};
    if (!read_raster(path, &raster, error))
        return NULL;
    return linearize(&raster, path, encoding, false, conversion, error);
}

Image *image_decode_color(GBytes *file, const char *name, ImageEncoding encoding, GError **error)
{
    g_auto(Raster) raster = {};
    if (!decode_raster(file, name, &raster, error))
        return NULL;
    const char *conversion = NULL;
    return linearize(&raster, name, encoding, false, &conversion, error);
}

Image *image_read(const char *path, ImageEncoding encoding, const char **conversion, GError **error)
{
    g_auto(Raster) raster = {};
    if (!read_raster(path, &raster, error))
        return NULL;
    return linearize(&raster, path, encoding, true, conversion, error);
}

static Plane *average_channels(const Raster *raster, size_t first_channel, size_t count)
{
    Plane *plane = plane_new(raster->width, raster->height);
    size_t pixel_count = (size_t)raster->width * (size_t)raster->height;
    if (raster->channel_count == 1 && raster->sample_size == 1) {
        const uint8_t *levels = raster->samples;
#pragma omp simd
        for (size_t i = 0; i < pixel_count; i++)
            plane->values[i] = (float)levels[i] / 255;
        return plane;
    }
    for (size_t i = 0; i < pixel_count; i++) {
        unsigned sum = 0;
        for (size_t c = first_channel; c < first_channel + count; c++)
            sum += raster_get_sample(raster, i * (size_t)raster->channel_count + c);
        plane->values[i] = (float)sum / (float)(count * IMAGE_WHITE);
    }
    return plane;
}

bool image_read_planes(const char *path, Plane **planes, int plane_count, GError **error)
{
    g_auto(Raster) raster = {};
    if (!read_raster(path, &raster, error))
        return false;
    size_t color_count = raster_count_colors(&raster);
    if (plane_count == 1) {
        planes[0] = average_channels(&raster, 0, color_count);
        return true;
    }
    for (size_t i = 0; i < (size_t)plane_count; i++)
        planes[i] = average_channels(&raster, MIN(i, color_count - 1), 1);
    return true;
}
