/* libtiff's RGBA interface would reduce samples to 8 bits, so this reads strips and tiles. */
#include "image/tiff_decoder.h"

#include "image/image.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <tiffio.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TIFF, TIFFClose)

/* Four float samples for each pixel of the largest image. */
static constexpr tmsize_t MAX_BLOCK_SIZE = (tmsize_t)IMAGE_MAX_SIZE * IMAGE_MAX_SIZE * 16;

typedef struct {
    const uint8_t *data;
    uint64_t size, position;
    char message[200]; /* libtiff's latest error */
    bool has_corrupt_data;
} MemoryStream;

typedef struct {
    uint16_t bit_depth, sample_count, sample_format, photometric, planar_configuration;
    const uint16_t *palette[3]; /* red, green and blue; NULL unless PHOTOMETRIC_PALETTE */
    unsigned palette_scale;
    uint32_t block_width, block_height; /* of a strip or a tile */
} Layout;

/* A strip or a tile. */
typedef struct {
    const uint8_t *data;
    size_t row_size;
    uint32_t left, top;
    uint16_t plane;
} Block;

static tmsize_t read_stream(thandle_t handle, void *output, tmsize_t size)
{
    MemoryStream *stream = handle;
    if (stream->position >= stream->size)
        return 0;
    size_t read_size = MIN((size_t)size, stream->size - stream->position);
    memcpy(output, stream->data + stream->position, read_size);
    stream->position += read_size;
    return (tmsize_t)read_size;
}

static toff_t seek_stream(thandle_t handle, toff_t offset, int origin)
{
    MemoryStream *stream = handle;
    if (origin == SEEK_SET)
        stream->position = offset;
    else
        stream->position = offset + (origin == SEEK_END ? stream->size : stream->position);
    return stream->position;
}

static toff_t get_stream_size(thandle_t handle)
{
    return ((const MemoryStream *)handle)->size;
}

static int close_stream([[maybe_unused]] thandle_t handle)
{
    return 0;
}

G_GNUC_PRINTF(4, 0)
static int handle_error([[maybe_unused]] TIFF *tiff, void *context,
                        [[maybe_unused]] const char *module, const char *format, va_list arguments)
{
    MemoryStream *stream = context;
    g_vsnprintf(stream->message, sizeof stream->message, format, arguments);
    return 1;
}

/* The JPEG and fax codecs only warn of corrupt data. Other warnings concern tags. */
G_GNUC_PRINTF(4, 0)
static int handle_warning(TIFF *tiff, void *context, const char *module, const char *format,
                          va_list arguments)
{
    if (!module || (strcmp(module, "JPEGLib") != 0 && !g_str_has_prefix(module, "Fax")))
        return 1;
    ((MemoryStream *)context)->has_corrupt_data = true;
    return handle_error(tiff, context, module, format, arguments);
}

static TIFF *open_stream(MemoryStream *stream)
{
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    TIFFOpenOptionsSetErrorHandlerExtR(options, handle_error, stream);
    TIFFOpenOptionsSetWarningHandlerExtR(options, handle_warning, stream);
    TIFFOpenOptionsSetMaxSingleMemAlloc(options, MAX_BLOCK_SIZE);
    /* libtiff requires a write function, and never calls it in mode "r". */
    TIFF *tiff = TIFFClientOpenExt("file", "rm", stream, read_stream, read_stream, seek_stream,
                                   close_stream, get_stream_size, NULL, NULL, options);
    TIFFOpenOptionsFree(options);
    return tiff;
}

static bool report_corruption(TIFF *tiff, GError **error)
{
    const MemoryStream *stream = TIFFClientdata(tiff);
    return fail(error, "corrupt TIFF file: %s",
                *stream->message ? stream->message : "the layout is invalid");
}

static bool is_thumbnail(TIFF *tiff)
{
    uint32_t subfile_type = 0;
    TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &subfile_type);
    return subfile_type & FILETYPE_REDUCEDIMAGE;
}

static bool check_single_page(TIFF *tiff, GError **error)
{
    if (is_thumbnail(tiff))
        return fail(error, "the file starts with a thumbnail, as raw camera files do; export the "
                           "image as PNG or plain TIFF");
    if (TIFFLastDirectory(tiff))
        return true;
    while (TIFFReadDirectory(tiff))
        if (!is_thumbnail(tiff))
            return fail(error, "the TIFF file has several pages; save each as a file of its own");
    return TIFFSetDirectory(tiff, 0) || report_corruption(tiff, error);
}

/* Returns the number of channels that the palette gives. */
static int read_palette(TIFF *tiff, Layout *layout)
{
    const uint16_t **palette = layout->palette;
    if (!TIFFGetField(tiff, TIFFTAG_COLORMAP, &palette[0], &palette[1], &palette[2]))
        return 0;
    bool is_gray = true;
    unsigned all_bits = 0;
    for (int i = 0; i < 1 << layout->bit_depth; i++) {
        is_gray &= palette[0][i] == palette[1][i] && palette[0][i] == palette[2][i];
        all_bits |= palette[0][i] | palette[1][i] | palette[2][i];
    }
    /* Many programs write 8-bit colors in the low or the high byte, where 257 times is correct. */
    if (all_bits <= 0xFF)
        layout->palette_scale = 257 * 256;
    else
        layout->palette_scale = all_bits & 0xFF ? 256 : 257;
    return is_gray ? 1 : 3;
}

/* Returns the raster's channel count, or 0 if the samples are not of a supported kind. */
static int count_channels(TIFF *tiff, Layout *layout)
{
    int sample_count = layout->sample_count;
    switch (layout->photometric) {
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_MINISBLACK:
        return sample_count <= 2 ? sample_count : 0;
    case PHOTOMETRIC_RGB:
        return sample_count == 3 || sample_count == 4 ? sample_count : 0;
    case PHOTOMETRIC_PALETTE:
        return sample_count == 1 && layout->bit_depth <= 16 ? read_palette(tiff, layout) : 0;
    default:
        return 0;
    }
}

static bool read_layout(TIFF *tiff, Layout *layout, Raster *raster, GError **error)
{
    uint16_t compression = COMPRESSION_NONE;
    TIFFGetFieldDefaulted(tiff, TIFFTAG_COMPRESSION, &compression);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &layout->bit_depth);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &layout->sample_count);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &layout->sample_format);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &layout->planar_configuration);
    layout->photometric = PHOTOMETRIC_MINISBLACK;
    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &layout->photometric);
    if (!TIFFIsCODECConfigured(compression))
        return fail(error, "TIFF compression %u is not supported; save the image as PNG",
                    compression);
    if (compression == COMPRESSION_JPEG) {
        raster->tag = RASTER_JPEG;
        if (layout->photometric == PHOTOMETRIC_YCBCR &&
            layout->planar_configuration == PLANARCONFIG_CONTIG) {
            TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
            layout->photometric = PHOTOMETRIC_RGB;
        }
    }
    bool is_integer = layout->sample_format == SAMPLEFORMAT_UINT && layout->bit_depth >= 1 &&
                      layout->bit_depth <= 16;
    bool is_float = layout->sample_format == SAMPLEFORMAT_IEEEFP && layout->bit_depth == 32;
    if (!is_integer && !is_float)
        return fail(error,
                    "TIFF samples of %u bits in sample format %u are not supported; save the image "
                    "with unsigned integers of 8 or 16 bits",
                    layout->bit_depth, layout->sample_format);
    raster->sample_size = 2;
    raster->channel_count = count_channels(tiff, layout);
    if (raster->channel_count == 0)
        return fail(error,
                    "the TIFF file is %s (photometric interpretation %u, samples per pixel %u); "
                    "save it as RGB or grayscale",
                    layout->photometric == PHOTOMETRIC_SEPARATED ? "CMYK" : "neither RGB nor gray",
                    layout->photometric, layout->sample_count);
    return true;
}

static bool read_geometry(TIFF *tiff, Layout *layout, Raster *raster, GError **error)
{
    uint32_t width = 0;
    uint32_t height = 0;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height);
    if (TIFFIsTiled(tiff)) {
        TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &layout->block_width);
        TIFFGetField(tiff, TIFFTAG_TILELENGTH, &layout->block_height);
    } else {
        layout->block_width = width;
        TIFFGetFieldDefaulted(tiff, TIFFTAG_ROWSPERSTRIP, &layout->block_height);
        layout->block_height = MIN(layout->block_height, height);
    }
    uint16_t orientation = ORIENTATION_TOPLEFT;
    TIFFGetField(tiff, TIFFTAG_ORIENTATION, &orientation);
    raster->orientation = orientation;
    if (!raster_set_size(raster, width, height, error))
        return false;
    if (MIN(layout->block_width, layout->block_height) < 1 ||
        MAX(layout->block_width, layout->block_height) > IMAGE_MAX_SIZE)
        return report_corruption(tiff, error);
    return true;
}

static void read_color_tags(TIFF *tiff, Raster *raster)
{
    uint32_t profile_size = 0;
    const void *profile = NULL;
    if (TIFFGetField(tiff, TIFFTAG_ICCPROFILE, &profile_size, &profile))
        raster->profile = g_bytes_new(profile, profile_size);
    const uint16_t *curves[3] = {};
    if (TIFFGetField(tiff, TIFFTAG_TRANSFERFUNCTION, &curves[0], &curves[1], &curves[2]))
        raster->tag = RASTER_GAMMA;
    uint16_t extra_count = 0;
    const uint16_t *extra_kinds = NULL;
    if (TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &extra_count, &extra_kinds) && extra_count > 0)
        raster->is_premultiplied = extra_kinds[0] == EXTRASAMPLE_ASSOCALPHA;
}

/* libtiff has put 16-bit samples in the host's byte order. Other depths are packed, high bit first.
 */
static unsigned unpack_integer(const uint8_t *row, size_t index, unsigned bit_depth)
{
    if (bit_depth == 8)
        return row[index];
    if (bit_depth == 16)
        return ((const uint16_t *)row)[index];
    unsigned value = 0;
    for (size_t bit = index * bit_depth; bit < (index + 1) * bit_depth; bit++)
        value = value << 1 | (row[bit / 8] >> (7 - bit % 8) & 1);
    return value;
}

/* Converts sample `index` of a row for one channel, or for all channels if there is a palette. */
static bool convert_sample(const Layout *layout, const uint8_t *row, size_t index, uint16_t *pixel,
                           int channel, int channel_count, GError **error)
{
    if (layout->palette[0]) {
        unsigned entry = unpack_integer(row, index, layout->bit_depth);
        for (int c = 0; c < channel_count; c++)
            pixel[c] = (uint16_t)(layout->palette[c][entry] * layout->palette_scale / 256);
        return true;
    }
    unsigned value = 0;
    if (layout->sample_format == SAMPLEFORMAT_IEEEFP) {
        double fraction = ((const float *)row)[index];
        if (!(fraction >= 0 && fraction <= 1))
            return fail(error, "the floating-point sample %g is outside 0 to 1; rescale the image",
                        fraction);
        value = (unsigned)lrint(fraction * IMAGE_WHITE);
    } else {
        unsigned max_value = MAX(1, (1U << layout->bit_depth) - 1);
        value = unpack_integer(row, index, layout->bit_depth);
        value = (value * IMAGE_WHITE + max_value / 2) / max_value;
    }
    bool is_inverted = layout->photometric == PHOTOMETRIC_MINISWHITE && channel == 0;
    pixel[channel] = (uint16_t)(is_inverted ? IMAGE_WHITE - value : value);
    return true;
}

static bool copy_block(const Layout *layout, const Block *block, Raster *raster, GError **error)
{
    bool is_planar = layout->planar_configuration == PLANARCONFIG_SEPARATE;
    int sample_count = is_planar ? 1 : layout->sample_count;
    size_t width = MIN(layout->block_width, (uint32_t)raster->width - block->left);
    size_t height = MIN(layout->block_height, (uint32_t)raster->height - block->top);
    for (size_t y = 0; y < height; y++) {
        const uint8_t *row = block->data + y * block->row_size;
        size_t first_pixel = (block->top + y) * (size_t)raster->width + block->left;
        uint16_t *pixel = (uint16_t *)raster->samples + first_pixel * (size_t)raster->channel_count;
        size_t index = 0;
        for (size_t x = 0; x < width; x++, pixel += raster->channel_count)
            for (int s = 0; s < sample_count; s++)
                if (!convert_sample(layout, row, index++, pixel, block->plane + s,
                                    raster->channel_count, error))
                    return false;
    }
    return true;
}

static bool decode_block(TIFF *tiff, const Block *block, void *buffer, tmsize_t size)
{
    tmsize_t decoded_size = -1;
    if (TIFFIsTiled(tiff)) {
        uint32_t tile = TIFFComputeTile(tiff, block->left, block->top, 0, block->plane);
        decoded_size = TIFFReadEncodedTile(tiff, tile, buffer, size);
    } else {
        uint32_t strip = TIFFComputeStrip(tiff, block->top, block->plane);
        decoded_size = TIFFReadEncodedStrip(tiff, strip, buffer, size);
    }
    return decoded_size > 0 && !((const MemoryStream *)TIFFClientdata(tiff))->has_corrupt_data;
}

static bool read_blocks(TIFF *tiff, const Layout *layout, Raster *raster, GError **error)
{
    tmsize_t row_size = TIFFIsTiled(tiff) ? TIFFTileRowSize(tiff) : TIFFScanlineSize(tiff);
    tmsize_t block_size = row_size * layout->block_height;
    g_autofree uint8_t *buffer = g_try_malloc0((size_t)block_size);
    if (!buffer)
        return report_corruption(tiff, error);
    bool is_planar = layout->planar_configuration == PLANARCONFIG_SEPARATE;
    uint16_t plane_count = is_planar ? layout->sample_count : 1;
    Block block = {.data = buffer, .row_size = (size_t)row_size};
    for (block.plane = 0; block.plane < plane_count; block.plane++) {
        for (block.top = 0; block.top < (uint32_t)raster->height;
             block.top += layout->block_height) {
            for (block.left = 0; block.left < (uint32_t)raster->width;
                 block.left += layout->block_width) {
                if (!decode_block(tiff, &block, buffer, block_size))
                    return report_corruption(tiff, error);
                if (!copy_block(layout, &block, raster, error))
                    return false;
            }
        }
    }
    return true;
}

bool raster_decode_tiff(GBytes *file, Raster *raster, GError **error)
{
    MemoryStream stream = {.data = g_bytes_get_data(file, NULL), .size = g_bytes_get_size(file)};
    g_autoptr(TIFF) tiff = open_stream(&stream);
    if (!tiff)
        return fail(error, "corrupt TIFF file: %s", stream.message);
    Layout layout = {};
    if (!check_single_page(tiff, error) || !read_layout(tiff, &layout, raster, error) ||
        !read_geometry(tiff, &layout, raster, error))
        return false;
    read_color_tags(tiff, raster);
    return raster_allocate(raster, error) && read_blocks(tiff, &layout, raster, error);
}
