#include "image/image.h"

#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NETPBM_HEADER_SIZE = 96 };

Image *image_new_with_channels(int width, int height, int channel_count)
{
    Image header = {.width = width, .height = height, .channel_count = channel_count};
    Image *image = g_malloc0(sizeof header + image_count_samples(&header) * sizeof(uint16_t));
    *image = header;
    return image;
}

Image *image_new(int width, int height)
{
    return image_new_with_channels(width, height, 1);
}

Image *image_copy(const Image *image)
{
    return g_memdup2(image, sizeof *image + image_count_samples(image) * sizeof(uint16_t));
}

bool image_require_gray(const Image *image, const char *name, GError **error)
{
    return image->channel_count == 1 ||
           fail_with_code(error, ERROR_UNSUPPORTED,
                          "the image %s has colour or transparency, but this command needs grey "
                          "images; import its set with 'tachisto stimuli import --gray'",
                          name);
}

bool image_has_color(const Image *image)
{
    const uint16_t *end = image->pixels + image_count_samples(image);
    for (const uint16_t *pixel = image->pixels; pixel < end && image->channel_count > 1;
         pixel += image->channel_count)
        if (pixel[0] != pixel[1] || pixel[0] != pixel[2])
            return true;
    return false;
}

int image_get_bit_depth(const Image *image)
{
    for (size_t i = 0; i < image_count_samples(image); i++)
        if (image->pixels[i] >> 8 != (image->pixels[i] & 0xFF))
            return 16;
    return 8;
}

static size_t format_netpbm_header(char *header, const Image *image, int max_value)
{
    if (image->channel_count == 4)
        return (size_t)g_snprintf(
            header, MAX_NETPBM_HEADER_SIZE,
            "P7\nWIDTH %d\nHEIGHT %d\nDEPTH 4\nMAXVAL %d\nTUPLTYPE RGB_ALPHA\nENDHDR\n",
            image->width, image->height, max_value);
    return (size_t)g_snprintf(header, MAX_NETPBM_HEADER_SIZE, "P%d\n%d %d\n%d\n",
                              image->channel_count == 3 ? 6 : 5, image->width, image->height,
                              max_value);
}

GBytes *image_to_netpbm(const Image *image)
{
    bool is_16_bit = image_get_bit_depth(image) == 16;
    size_t sample_count = image_count_samples(image);
    char *file = g_malloc(MAX_NETPBM_HEADER_SIZE + sample_count * (is_16_bit ? 2 : 1));
    uint8_t *output =
        (uint8_t *)file + format_netpbm_header(file, image, is_16_bit ? IMAGE_WHITE : 255);
    for (size_t i = 0; i < sample_count; i++) {
        if (is_16_bit)
            *output++ = (uint8_t)(image->pixels[i] >> 8);
        *output++ = (uint8_t)image->pixels[i];
    }
    return g_bytes_new_take(file, (size_t)(output - (uint8_t *)file));
}

/* Reads the next number of a header, or returns 0. Advances *cursor past it. */
static int read_header_number(char **cursor)
{
    long number = strtol(*cursor + strcspn(*cursor, "0123456789"), cursor, 10);
    return number <= IMAGE_WHITE ? (int)number : 0;
}

static void widen_levels(uint16_t *samples, const uint8_t *levels, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        samples[i] = (uint16_t)(257 * levels[i]);
}

static void read_big_endian(uint16_t *samples, const uint8_t *bytes, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        samples[i] = (uint16_t)(bytes[2 * i] << 8 | bytes[2 * i + 1]);
}

Image *image_from_netpbm(const void *bytes, size_t size)
{
    char header[MAX_NETPBM_HEADER_SIZE] = "";
    if (size < 3)
        return NULL;
    memcpy(header, bytes, MIN(size, sizeof header - 1));
    char *cursor = header + 2;
    Image shape = {.channel_count = header[1] == '6' ? 3 : 1};
    shape.width = read_header_number(&cursor);
    shape.height = read_header_number(&cursor);
    if (header[1] == '7' && read_header_number(&cursor) == 4)
        shape.channel_count = 4;
    bool is_16_bit = read_header_number(&cursor) == IMAGE_WHITE;
    size_t header_size = format_netpbm_header(header, &shape, is_16_bit ? IMAGE_WHITE : 255);
    size_t sample_count = image_count_samples(&shape);
    if (sample_count == 0 || MAX(shape.width, shape.height) > IMAGE_MAX_SIZE ||
        size != header_size + sample_count * (is_16_bit ? 2 : 1))
        return NULL;

    const uint8_t *samples = (const uint8_t *)bytes + header_size;
    Image *image = image_new_with_channels(shape.width, shape.height, shape.channel_count);
    if (is_16_bit)
        read_big_endian(image->pixels, samples, sample_count);
    else
        widen_levels(image->pixels, samples, sample_count);
    return image;
}

void image_hash_netpbm(const void *bytes, size_t size, char hash[IMAGE_HASH_SIZE])
{
    /* Nettle uses the processor's SHA instructions, which a movie needs to load between trials. */
    struct sha256_ctx context;
    uint8_t digest[SHA256_DIGEST_SIZE];
    sha256_init(&context);
    sha256_update(&context, size, bytes);
    sha256_digest(&context, sizeof digest, digest);
    base16_encode_update(hash, sizeof digest, digest);
    hash[IMAGE_HASH_SIZE - 1] = 0;
}

Image *image_from_levels(const uint8_t *levels, int width, int height)
{
    Image *image = image_new(width, height);
    widen_levels(image->pixels, levels, image_count_pixels(image));
    return image;
}

void levels_from_contrasts(uint8_t *levels, const float *contrasts, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        float level = 127.5F * contrasts[i] + 128;
        level = level > 0 ? level : 0;
        levels[i] = (uint8_t)(level < 255 ? level : 255);
    }
}

void levels_to_contrasts(float *contrasts, const uint8_t *levels, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        contrasts[i] = (float)levels[i] / 127.5F - 1;
}

void image_to_contrasts(float *contrasts, const Image *image)
{
#pragma omp simd
    for (size_t i = 0; i < image_count_pixels(image); i++)
        contrasts[i] = (float)image->pixels[i] / (IMAGE_WHITE / 2.0F) - 1;
}

void image_compute_hash(const Image *image, char hash[IMAGE_HASH_SIZE])
{
    g_autoptr(GBytes) netpbm = image_to_netpbm(image);
    image_hash_netpbm(g_bytes_get_data(netpbm, NULL), g_bytes_get_size(netpbm), hash);
}
