/* Reads PNG, JPEG, TIFF, BMP and WebP files. The format is recognized by the content, and the EXIF
 * orientation is applied. Thread-safe. Messages start with the path. */
#pragma once

#include "image/encoding.h"
#include "image/image.h"
#include "image/plane.h"

#define IMAGE_FORMAT_NAMES "PNG, JPEG, TIFF, BMP or WebP"

/* Decodes to linear values with the primaries of sRGB. The result is RGBA if a pixel is
 * transparent, RGB if one has color, and otherwise gray. Sets *conversion to static text that says
 * what was done. */
Image *image_read_color(const char *path, ImageEncoding encoding, const char **conversion,
                        GError **error);

/* The same for a file's contents. `name` is for messages. */
Image *image_decode_color(GBytes *file, const char *name, ImageEncoding encoding, GError **error);

/* As image_read_color, and then converts color to its luminance. Transparent pixels are an error.
 */
Image *image_read(const char *path, ImageEncoding encoding, const char **conversion,
                  GError **error);

/* Reads a photograph's encoded values, from 0 to 1, ignoring tags and transparency. With a
 * `plane_count` of 3 the new planes are red, green and blue; with 1, their mean. */
bool image_read_planes(const char *path, Plane **planes, int plane_count, GError **error);

/* Whether the file is an image, by its extension or else by its first bytes. It is true for formats
 * that cannot be decoded too (GIF, HEIC, PGM, raw camera files), so that reading such a file
 * refuses it by name. */
bool image_is_image_file(const char *path);

/* The same by the name alone, for text that may not name an existing file. */
bool image_has_image_extension(const char *name);
