/* A decoded file, before its values are interpreted. Private to this directory. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* What the file says of its transfer function, apart from an ICC profile. */
typedef enum {
    RASTER_UNTAGGED,
    RASTER_LINEAR, /* a gamma of 1 */
    RASTER_SRGB,
    RASTER_GAMMA, /* any other curve */
    RASTER_JPEG,  /* sRGB by convention */
} RasterTag;

typedef struct {
    int width, height;
    int channel_count; /* gray; gray and alpha; RGB; RGBA */
    int sample_size;   /* 1 for uint8_t samples, 2 for uint16_t */
    int orientation;   /* EXIF's values 2 to 8; any other means upright */
    RasterTag tag;
    GBytes *profile;       /* ICC, or NULL */
    bool is_premultiplied; /* by alpha */
    void *samples;         /* [height][width][channel_count], top row first */
} Raster;

/* Frees the samples and the profile. Needed after a decoder has failed, too. */
void raster_clear(Raster *raster);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Raster, raster_clear)

/* Fails for a size outside 1 to IMAGE_MAX_SIZE. */
bool raster_set_size(Raster *raster, int64_t width, int64_t height, GError **error);

/* Allocates zeroed samples for the size, the channel count and the sample size. */
bool raster_allocate(Raster *raster, GError **error);

static inline size_t raster_get_row_size(const Raster *raster)
{
    return (size_t)raster->width * (size_t)raster->channel_count * (size_t)raster->sample_size;
}

static inline size_t raster_count_colors(const Raster *raster)
{
    return raster->channel_count >= 3 ? 3 : 1;
}

/* From 0 to 65535, whatever the sample size. */
static inline unsigned raster_get_sample(const Raster *raster, size_t index)
{
    if (raster->sample_size == 2)
        return ((const uint16_t *)raster->samples)[index];
    return ((const uint8_t *)raster->samples)[index] * 257U;
}

/* Sets the orientation from an EXIF block, with or without its "Exif\0\0" prefix. */
void raster_read_exif(Raster *raster, const void *exif, size_t size);

/* Rotates and mirrors the samples so that they are upright. */
bool raster_apply_orientation(Raster *raster, GError **error);
