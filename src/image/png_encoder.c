#include "image/png_encoder.h"

#include <png.h>

static void handle_error(png_structp png, const char *message)
{
    fail((GError **)png_get_error_ptr(png), "cannot encode a PNG file: %s", message);
    png_longjmp(png, 1);
}

static void append_bytes(png_structp png, png_bytep bytes, size_t size)
{
    g_byte_array_append(png_get_io_ptr(png), bytes, (unsigned)size);
}

static void write_rows(png_structp png, png_infop info, const Image *image, GBytes *netpbm,
                       bool is_tagged)
{
    static const int color_types[] = {
        [1] = PNG_COLOR_TYPE_GRAY, [3] = PNG_COLOR_TYPE_RGB, [4] = PNG_COLOR_TYPE_RGB_ALPHA};
    int bit_depth = image_get_bit_depth(image);
    png_set_IHDR(png, info, (png_uint_32)image->width, (png_uint_32)image->height, bit_depth,
                 color_types[image->channel_count], PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (is_tagged)
        png_set_gAMA(png, info, 1);
    png_write_info(png, info);

    /* A Netpbm file ends with its samples in PNG's own layout. */
    size_t row_size = (size_t)image->width * (size_t)(image->channel_count * bit_depth / 8);
    size_t netpbm_size = 0;
    const uint8_t *netpbm_bytes = g_bytes_get_data(netpbm, &netpbm_size);
    const uint8_t *samples = netpbm_bytes + netpbm_size - (size_t)image->height * row_size;
    for (size_t y = 0; y < (size_t)image->height; y++)
        png_write_row(png, samples + y * row_size);
    png_write_end(png, NULL);
}

static GBytes *encode_image(const Image *image, bool is_tagged, GError **error)
{
    g_autoptr(GBytes) netpbm = image_to_netpbm(image);
    g_autoptr(GByteArray) file = g_byte_array_new();
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, error, handle_error, NULL);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, file, append_bytes, NULL);
    /* On a dithered frame, the default search takes many times as long and gains little. */
    png_set_compression_level(png, 1);
    png_set_filter(png, 0, PNG_FILTER_SUB);
    volatile bool ok = false;
    if (!setjmp(png_jmpbuf(png))) {
        write_rows(png, info, image, netpbm, is_tagged);
        ok = true;
    }
    png_destroy_write_struct(&png, &info);
    return ok ? g_byte_array_free_to_bytes(g_steal_pointer(&file)) : NULL;
}

static bool write_file(const Image *image, const char *path, bool is_tagged, GError **error)
{
    g_autoptr(GBytes) file = encode_image(image, is_tagged, error);
    return file && g_file_set_contents_full(path, g_bytes_get_data(file, NULL),
                                            (gssize)g_bytes_get_size(file),
                                            G_FILE_SET_CONTENTS_NONE, 0666, error);
}

GBytes *png_encode_xrgb(const uint32_t *pixels, int width, int height, GError **error)
{
    size_t pixel_count = (size_t)width * (size_t)height;
    bool has_color = false;
    for (size_t i = 0; i < pixel_count; i++)
        has_color |= ((pixels[i] ^ pixels[i] >> 8) & 0xFFFF) != 0;
    g_autoptr(Image) image = image_new_with_channels(width, height, has_color ? 3 : 1);
    uint16_t *sample = image->pixels;
    for (size_t i = 0; i < pixel_count; i++)
        for (int channel = 0; channel < image->channel_count; channel++)
            *sample++ = (uint16_t)(257 * (pixels[i] >> (16 - 8 * channel) & 0xFF));
    return encode_image(image, false, error);
}

bool image_write_png(const Image *image, const char *path, GError **error)
{
    return write_file(image, path, false, error);
}

bool image_write_linear_png(const Image *image, const char *path, GError **error)
{
    return write_file(image, path, image->channel_count > 1, error);
}
