#include "image/png_decoder.h"

#include <math.h>
#include <png.h>
#include <string.h>

typedef struct {
    const uint8_t *data;
    size_t remaining_size;
} MemoryStream;

static void handle_error(png_structp png, const char *message)
{
    fail((GError **)png_get_error_ptr(png), "corrupt PNG file: %s", message);
    png_longjmp(png, 1);
}

static void ignore_warning([[maybe_unused]] png_structp png, [[maybe_unused]] const char *message)
{
}

static void read_bytes(png_structp png, png_bytep output, size_t size)
{
    MemoryStream *stream = png_get_io_ptr(png);
    if (size > stream->remaining_size)
        png_error(png, "the file is truncated");
    memcpy(output, stream->data, size);
    stream->data += size;
    stream->remaining_size -= size;
}

/* libpng reads only the first frame of an APNG, whose acTL chunk starts with the frame count. */
static bool is_animated(png_structp png, png_infop info)
{
    png_unknown_chunkp chunks = NULL;
    int chunk_count = png_get_unknown_chunks(png, info, &chunks);
    return chunk_count > 0 && chunks[0].size >= 4 && png_get_uint_32(chunks[0].data) > 1;
}

static void read_color_tags(png_structp png, png_infop info, Raster *raster)
{
    double gamma = 1;
    if (png_get_gAMA(png, info, &gamma))
        raster->tag = fabs(gamma - 1) > 0.01 ? RASTER_GAMMA : RASTER_LINEAR;
    if (png_get_valid(png, info, PNG_INFO_sRGB))
        raster->tag = RASTER_SRGB;
    png_charp name = NULL;
    int compression = 0;
    png_bytep profile = NULL;
    png_uint_32 size = 0;
    if (png_get_iCCP(png, info, &name, &compression, &profile, &size))
        raster->profile = g_bytes_new(profile, size);
}

static bool read_raster(png_structp png, png_infop info, Raster *raster, GError **error)
{
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_ALWAYS, (png_const_bytep) "acTL", 1);
    png_read_info(png, info);
    if (is_animated(png, info))
        return fail(error, "the PNG file is animated; save each frame as a file of its own");
    read_color_tags(png, info, raster);
    png_set_expand(png);
    if (G_BYTE_ORDER == G_LITTLE_ENDIAN)
        png_set_swap(png);
    int pass_count = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    raster->channel_count = png_get_channels(png, info);
    raster->sample_size = png_get_bit_depth(png, info) / 8;
    if (!raster_set_size(raster, png_get_image_width(png, info), png_get_image_height(png, info),
                         error) ||
        !raster_allocate(raster, error))
        return false;
    size_t row_size = raster_get_row_size(raster);
    for (int pass = 0; pass < pass_count; pass++)
        for (size_t y = 0; y < (size_t)raster->height; y++)
            png_read_row(png, (png_bytep)raster->samples + y * row_size, NULL);

    /* The eXIf chunk may follow the pixels. */
    png_read_end(png, info);
    png_uint_32 exif_size = 0;
    png_bytep exif = NULL;
    if (png_get_eXIf_1(png, info, &exif_size, &exif))
        raster_read_exif(raster, exif, exif_size);
    return true;
}

bool raster_decode_png(GBytes *file, Raster *raster, GError **error)
{
    MemoryStream stream = {};
    stream.data = g_bytes_get_data(file, &stream.remaining_size);
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, error, handle_error, ignore_warning);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &stream, read_bytes);
    volatile bool ok = false;
    if (!setjmp(png_jmpbuf(png)))
        ok = read_raster(png, info, raster, error);
    png_destroy_read_struct(&png, &info, NULL);
    return ok;
}
