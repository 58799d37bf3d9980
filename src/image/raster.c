#include "image/raster.h"

#include "image/image.h"

#include <inttypes.h>
#include <libexif/exif-data.h>
#include <string.h>

void raster_clear(Raster *raster)
{
    g_clear_pointer(&raster->samples, g_free);
    g_clear_pointer(&raster->profile, g_bytes_unref);
}

bool raster_set_size(Raster *raster, int64_t width, int64_t height, GError **error)
{
    if (width < 1 || height < 1)
        return fail(error, "the image has no pixels");
    if (width > IMAGE_MAX_SIZE || height > IMAGE_MAX_SIZE)
        return fail(error, "%" PRId64 " x %" PRId64 " pixels is over the limit of %d x %d", width,
                    height, IMAGE_MAX_SIZE, IMAGE_MAX_SIZE);
    raster->width = (int)width;
    raster->height = (int)height;
    return true;
}

bool raster_allocate(Raster *raster, GError **error)
{
    raster->samples = g_try_malloc0_n((size_t)raster->height, raster_get_row_size(raster));
    if (!raster->samples)
        return fail(error, "not enough memory for %d x %d pixels", raster->width, raster->height);
    return true;
}

void raster_read_exif(Raster *raster, const void *exif, size_t size)
{
    static const uint8_t prefix[] = {'E', 'x', 'i', 'f', 0, 0};
    g_autoptr(GByteArray) block = g_byte_array_new();
    if (size < sizeof prefix || memcmp(exif, prefix, sizeof prefix) != 0)
        g_byte_array_append(block, prefix, sizeof prefix);
    g_byte_array_append(block, exif, (unsigned)size);

    ExifData *data = exif_data_new_from_data(block->data, block->len);
    if (!data)
        return;
    const ExifEntry *entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    ExifByteOrder byte_order = exif_data_get_byte_order(data);
    if (entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= sizeof(ExifShort))
        raster->orientation = exif_get_short(entry->data, byte_order);
    else if (entry && entry->format == EXIF_FORMAT_LONG && entry->size >= sizeof(ExifLong))
        raster->orientation = (int)exif_get_long(entry->data, byte_order);
    exif_data_unref(data);
}

bool raster_apply_orientation(Raster *raster, GError **error)
{
    /* From a stored pixel to its upright position: mirror the stored axes, then swap them. */
    static const struct {
        bool mirrors_x, mirrors_y, transposes;
    } transforms[] = {
        [2] = {.mirrors_x = true},
        [3] = {.mirrors_x = true, .mirrors_y = true},
        [4] = {.mirrors_y = true},
        [5] = {.transposes = true},
        [6] = {.mirrors_y = true, .transposes = true},
        [7] = {.mirrors_x = true, .mirrors_y = true, .transposes = true},
        [8] = {.mirrors_x = true, .transposes = true},
    };
    if (raster->orientation < 2 || raster->orientation > 8)
        return true;
    auto transform = transforms[raster->orientation];
    g_auto(Raster) stored = *raster;
    stored.profile = NULL;
    raster->orientation = 1;
    if (transform.transposes) {
        raster->width = stored.height;
        raster->height = stored.width;
    }
    if (!raster_allocate(raster, error))
        return false;

    size_t pixel_size = (size_t)raster->channel_count * (size_t)raster->sample_size;
    const uint8_t *input = stored.samples;
    for (int y = 0; y < stored.height; y++) {
        int mirrored_y = transform.mirrors_y ? stored.height - 1 - y : y;
        for (int x = 0; x < stored.width; x++, input += pixel_size) {
            int mirrored_x = transform.mirrors_x ? stored.width - 1 - x : x;
            int index = transform.transposes ? mirrored_x * raster->width + mirrored_y
                                             : mirrored_y * raster->width + mirrored_x;
            memcpy((uint8_t *)raster->samples + (size_t)index * pixel_size, input, pixel_size);
        }
    }
    return true;
}
