/* Writes PNG files with libpng. */
#pragma once

#include "image/image.h"

/* Writes an untagged file, gray or in color, with image_get_bit_depth() bits. It does not sync the
 * file. */
bool image_write_png(const Image *image, const char *path, GError **error);

/* The same, but a file in color is tagged with a gamma of 1, so that it reads back as linear. */
bool image_write_linear_png(const Image *image, const char *path, GError **error);

/* An untagged 8-bit file, gray if every pixel is, from [height][width] words 0xXXRRGGBB. */
GBytes *png_encode_xrgb(const uint32_t *pixels, int width, int height, GError **error);
