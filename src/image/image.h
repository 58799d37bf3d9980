/* Images whose values are linear in light. A function that does not mention color takes and gives
 * gray images. */
#pragma once

#include "base/error.h"

#include <stdint.h>

enum { IMAGE_MAX_SIZE = 8192, IMAGE_WHITE = 65535, IMAGE_HASH_SIZE = 65 };

/* Of red, green and blue, by Rec. 709. */
static constexpr double IMAGE_LUMINANCE_WEIGHTS[] = {0.2126, 0.7152, 0.0722};

typedef struct {
    int width, height;
    int channel_count; /* 1 for gray, 3 for RGB, or 4 for RGBA whose alpha is not premultiplied */

    /* [height][width][channel_count], top row first; an 8-bit value v is held as 257 v. */
    uint16_t pixels[];
} Image;

/* All black; `width` and `height` are 1 to IMAGE_MAX_SIZE. Free any image with g_free. */
Image *image_new(int width, int height);
Image *image_new_with_channels(int width, int height, int channel_count);
Image *image_copy(const Image *image); /* gray or color */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Image, g_free)

/* Contrasts run from -1 (black) to 1 (white), and levels from 0 to 255. */
void levels_from_contrasts(uint8_t *levels, const float *contrasts, size_t count);
void levels_to_contrasts(float *contrasts, const uint8_t *levels, size_t count);
void image_to_contrasts(float *contrasts, const Image *image);

/* A new image from [height][width] 8-bit values. */
Image *image_from_levels(const uint8_t *levels, int width, int height);

static inline size_t image_count_pixels(const Image *image)
{
    return (size_t)image->width * (size_t)image->height;
}

static inline size_t image_count_samples(const Image *image)
{
    return image_count_pixels(image) * (size_t)image->channel_count;
}

/* Fails with the remedy unless the image, called `name`, is gray. */
bool image_require_gray(const Image *image, const char *name, GError **error);

/* Whether any pixel's red, green and blue differ. */
bool image_has_color(const Image *image);

/* The next five take gray or color. */

/* The image as a binary Netpbm file: PGM for gray, PPM for RGB and PAM for RGBA, in 8 bits if that
 * loses nothing and otherwise in 16. This is the form that is stored and hashed. */
GBytes *image_to_netpbm(const Image *image);

/* NULL unless the bytes are what image_to_netpbm writes. */
Image *image_from_netpbm(const void *bytes, size_t size);

/* A stimulus's identity: the SHA-256 of its Netpbm file, in hexadecimal. */
void image_hash_netpbm(const void *bytes, size_t size, char hash[IMAGE_HASH_SIZE]);
void image_compute_hash(const Image *image, char hash[IMAGE_HASH_SIZE]);

/* 8 or 16: the depth that holds the image exactly. */
int image_get_bit_depth(const Image *image);
