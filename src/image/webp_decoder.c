#include "image/webp_decoder.h"

#include <webp/decode.h>
#include <webp/demux.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(WebPDemuxer, WebPDemuxDelete)

static void read_metadata(const WebPData *data, Raster *raster)
{
    g_autoptr(WebPDemuxer) demuxer = WebPDemux(data);
    WebPChunkIterator chunks;
    if (demuxer && WebPDemuxGetChunk(demuxer, "EXIF", 1, &chunks)) {
        raster_read_exif(raster, chunks.chunk.bytes, chunks.chunk.size);
        WebPDemuxReleaseChunkIterator(&chunks);
    }
    if (demuxer && WebPDemuxGetChunk(demuxer, "ICCP", 1, &chunks)) {
        raster->profile = g_bytes_new(chunks.chunk.bytes, chunks.chunk.size);
        WebPDemuxReleaseChunkIterator(&chunks);
    }
}

bool raster_decode_webp(GBytes *file, Raster *raster, GError **error)
{
    WebPData data = {};
    data.bytes = g_bytes_get_data(file, &data.size);
    WebPBitstreamFeatures features;
    if (WebPGetFeatures(data.bytes, data.size, &features) != VP8_STATUS_OK)
        return fail(error, "corrupt WebP file: the header is invalid");
    if (features.has_animation)
        return fail(error, "the WebP file is animated; save each frame as a file of its own");
    raster->channel_count = 4;
    raster->sample_size = 1;
    if (!raster_set_size(raster, features.width, features.height, error) ||
        !raster_allocate(raster, error))
        return false;
    size_t row_size = raster_get_row_size(raster);
    if (!WebPDecodeRGBAInto(data.bytes, data.size, raster->samples,
                            row_size * (size_t)raster->height, (int)row_size))
        return fail(error, "corrupt WebP file: the pixel data are invalid or truncated");
    read_metadata(&data, raster);
    return true;
}
