#include "image/jpeg_decoder.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jpeglib.h>

#include <jerror.h>

enum { EXIF_MARKER = JPEG_APP0 + 1, ICC_MARKER = JPEG_APP0 + 2, MAX_MARKER_SIZE = 0xFFFF };

typedef struct {
    struct jpeg_error_mgr manager;
    jmp_buf jump_buffer;
    const uint8_t *file_start;
    GError **error;
} ErrorHandler;

static void handle_error(j_common_ptr jpeg)
{
    ErrorHandler *handler = (ErrorHandler *)jpeg->err;
    char message[JMSG_LENGTH_MAX];
    handler->manager.format_message(jpeg, message);
    fail(handler->error, "corrupt JPEG file: %s", message);
    longjmp(handler->jump_buffer, 1);
}

/* Encoders pad with a repeated byte. Other bytes that are left over after a scan mean that the
 * decoder has lost its position in corrupt data. */
static bool is_padding(j_decompress_ptr jpeg, size_t skipped_size)
{
    if (jpeg->input_scan_number == 0)
        return true;
    /* The source is at the marker that ended the search. */
    const uint8_t *end = jpeg->src->next_input_byte;
    const uint8_t *file_start = ((const ErrorHandler *)jpeg->err)->file_start;
    if (jpeg->src->bytes_in_buffer == 0 || skipped_size > (size_t)(end - file_start))
        return false;
    for (const uint8_t *byte = end - skipped_size; byte < end; byte++)
        if (*byte != end[-1])
            return false;
    return true;
}

/* libjpeg only warns of truncated or corrupt data, and fills the rest of the image with gray. So a
 * warning is an error, unless it is known to leave the pixels intact. */
static void handle_message(j_common_ptr jpeg, int level)
{
    const struct jpeg_error_mgr *manager = jpeg->err;
    if (level >= 0 || manager->msg_code == JWRN_JFIF_MAJOR ||
        manager->msg_code == JWRN_NOT_SEQUENTIAL || manager->msg_code == JWRN_BOGUS_ICC)
        return;
    if (manager->msg_code == JWRN_EXTRANEOUS_DATA &&
        is_padding((j_decompress_ptr)jpeg, (size_t)manager->msg_parm.i[0]))
        return;
    handle_error(jpeg);
}

static bool read_raster(j_decompress_ptr jpeg, Raster *raster, GError **error)
{
    jpeg_save_markers(jpeg, EXIF_MARKER, MAX_MARKER_SIZE);
    jpeg_save_markers(jpeg, ICC_MARKER, MAX_MARKER_SIZE);
    jpeg_read_header(jpeg, true);
    JOCTET *profile = NULL;
    unsigned profile_size = 0;
    if (jpeg_read_icc_profile(jpeg, &profile, &profile_size))
        raster->profile = g_bytes_new_with_free_func(profile, profile_size, free, profile);
    /* XMP has the same marker. */
    for (jpeg_saved_marker_ptr marker = jpeg->marker_list; marker; marker = marker->next)
        if (!raster->orientation && marker->data_length > 4 && memcmp(marker->data, "Exif", 4) == 0)
            raster_read_exif(raster, marker->data, marker->data_length);
    if (jpeg->num_components != 1 && jpeg->num_components != 3)
        return fail(error, "CMYK JPEG files are not supported; save it as RGB or grayscale");
    raster->tag = RASTER_JPEG;
    raster->channel_count = jpeg->num_components;
    raster->sample_size = 1;
    if (!raster_set_size(raster, jpeg->image_width, jpeg->image_height, error) ||
        !raster_allocate(raster, error))
        return false;
    jpeg_start_decompress(jpeg);
    size_t row_size = raster_get_row_size(raster);
    while (jpeg->output_scanline < jpeg->output_height) {
        JSAMPROW row = (JSAMPROW)raster->samples + jpeg->output_scanline * row_size;
        jpeg_read_scanlines(jpeg, &row, 1);
    }
    jpeg_finish_decompress(jpeg);
    return true;
}

bool raster_decode_jpeg(GBytes *file, Raster *raster, GError **error)
{
    ErrorHandler handler = {.file_start = g_bytes_get_data(file, NULL), .error = error};
    struct jpeg_decompress_struct jpeg = {.err = jpeg_std_error(&handler.manager)};
    handler.manager.error_exit = handle_error;
    handler.manager.emit_message = handle_message;
    volatile bool ok = false;
    if (!setjmp(handler.jump_buffer)) {
        jpeg_create_decompress(&jpeg);
        jpeg_mem_src(&jpeg, handler.file_start, g_bytes_get_size(file));
        ok = read_raster(&jpeg, raster, error);
    }
    jpeg_destroy_decompress(&jpeg);
    return ok;
}
