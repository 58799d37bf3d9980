#include "export/npz.h"

#include "export/image_stacks.h"
#include "export/plain_names.h"
#include "formats/npy.h"

#include <zip.h>

enum { CHUNK_SIZE = 1 << 16, DEFLATE_LEVEL = 1 };

/* Generates one .npy file as libzip reads it. NumPy's texts have four bytes for each character of
 * the longest, so a whole column can be far larger than the table. */
typedef struct {
    GString *chunk; /* at first the header */
    size_t chunk_offset;
    size_t file_size;
    size_t row_size;
    int remaining_rows;
    LogColumnType type;
    const char *cursor;    /* in a column's texts */
    const char *raw_bytes; /* or in rows that need no conversion */
} NpySource;

static void append_texts(NpySource *source, int row_count)
{
    g_string_set_size(source->chunk, source->row_size * (size_t)row_count);
    memset(source->chunk->str, 0, source->chunk->len);
    for (int row = 0; row < row_count; row++) {
        gunichar *output = (gunichar *)(source->chunk->str + (size_t)row * source->row_size);
        for (const char *text = column_next_text(&source->cursor); *text;
             text = g_utf8_next_char(text))
            *output++ = g_utf8_get_char(text);
    }
}

static void generate_chunk(NpySource *source)
{
    int row_count = MIN(source->remaining_rows, (int)(CHUNK_SIZE / source->row_size) + 1);
    source->remaining_rows -= row_count;
    source->chunk_offset = 0;
    g_string_truncate(source->chunk, 0);
    if (source->raw_bytes) {
        g_string_append_len(source->chunk, source->raw_bytes, (gssize)source->row_size * row_count);
        source->raw_bytes += source->chunk->len;
    } else if (source->type == LOG_COLUMN_TEXT) {
        append_texts(source, row_count);
    } else {
        column_append_numbers(source->chunk, source->type, &source->cursor, row_count);
    }
}

static zip_int64_t read_source(NpySource *source, void *buffer, size_t buffer_size)
{
    if (source->chunk_offset == source->chunk->len)
        generate_chunk(source);
    size_t size = MIN(buffer_size, source->chunk->len - source->chunk_offset);
    memcpy(buffer, source->chunk->str + source->chunk_offset, size);
    source->chunk_offset += size;
    return (zip_int64_t)size;
}

static zip_int64_t handle_source_command(void *context, void *data, zip_uint64_t size,
                                         zip_source_cmd_t command)
{
    NpySource *source = context;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_READABLE;
    case ZIP_SOURCE_STAT:
        ((zip_stat_t *)data)->size = source->file_size;
        ((zip_stat_t *)data)->valid |= ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
    case ZIP_SOURCE_READ:
        return read_source(source, data, size);
    case ZIP_SOURCE_FREE:
        g_string_free(source->chunk, true);
        g_free(source);
        return 0;
    default:
        return 0;
    }
}

/* Takes ownership of generator.chunk. */
static bool add_array(zip_t *zip, const char *name, NpySource generator)
{
    generator.file_size =
        generator.chunk->len + generator.row_size * (size_t)generator.remaining_rows;
    zip_source_t *source =
        zip_source_function(zip, handle_source_command, g_memdup2(&generator, sizeof generator));
    g_autofree char *file_name = g_strconcat(name, ".npy", NULL);
    zip_int64_t index = zip_file_add(zip, file_name, source, 0);
    if (index < 0) {
        zip_source_free(source);
        return false;
    }
    return zip_set_file_compression(zip, (zip_uint64_t)index, ZIP_CM_DEFLATE, DEFLATE_LEVEL) == 0;
}

static long measure_longest_text(const char *cursor, int row_count)
{
    long max_length = 1;
    for (int row = 0; row < row_count; row++) {
        const char *text = column_next_text(&cursor);
        if (cursor - text > max_length + 1)
            max_length = MAX(max_length, g_utf8_strlen(text, -1));
    }
    return max_length;
}

static bool add_column(zip_t *zip, const char *name, const ColumnValues *values, int row_count)
{
    NpySource source = {.row_size = 8,
                        .remaining_rows = row_count,
                        .type = values->type,
                        .cursor = values->texts->str};
    char dtype[32] = "<f8";
    if (values->type == LOG_COLUMN_TEXT) {
        long length = measure_longest_text(values->texts->str, row_count);
        source.row_size = (size_t)length * sizeof(gunichar);
        g_snprintf(dtype, sizeof dtype, "<U%ld", length);
    } else if (values->type == LOG_COLUMN_FLAG) {
        source.row_size = 1;
        g_strlcpy(dtype, "|b1", sizeof dtype);
    } else if (values->type == LOG_COLUMN_INTEGER) {
        g_strlcpy(dtype, "<i8", sizeof dtype);
    }
    source.chunk = npy_format_header(dtype, &(int64_t){row_count}, 1);
    return add_array(zip, name, source);
}

static bool add_stack(zip_t *zip, const ImageStack *stack, int row_count)
{
    int64_t shape[] = {row_count, stack->height, stack->width, stack->channel_count};
    return add_array(
        zip, stack->name,
        (NpySource){.chunk = npy_format_header("<f4", shape, stack->channel_count > 1 ? 4 : 3),
                    .row_size = (size_t)(shape[1] * shape[2] * shape[3]) * sizeof(float),
                    .remaining_rows = row_count,
                    .raw_bytes = (const char *)stack->values});
}

static bool add_arrays(zip_t *zip, const ColumnTable *table, const GArray *stacks)
{
    g_autoptr(PlainNames) names = plain_names_new(PLAIN_NAME_COLUMN, "column");
    for (unsigned i = 0; i < stacks->len; i++)
        plain_names_add(names, g_array_index(stacks, ImageStack, i).name);
    g_autoptr(GPtrArray) column_names = plain_names_add_columns(names, table->columns);
    for (unsigned i = 0; i < column_names->len; i++)
        if (!add_column(zip, column_names->pdata[i], &table->values[i], table->row_count))
            return false;
    for (unsigned i = 0; i < stacks->len; i++)
        if (!add_stack(zip, &g_array_index(stacks, ImageStack, i), table->row_count))
            return false;
    return true;
}

bool export_npz(ExportJob *job, GError **error)
{
    g_autoptr(ColumnTable) table = column_table_load(job->study, &job->options->filter, error);
    g_autoptr(GArray) stacks = table ? image_stacks_load(job, table, error) : NULL;
    if (!stacks)
        return false;
    job->row_count = table->row_count;
    zip_t *zip = zip_open(job->path, ZIP_CREATE | ZIP_TRUNCATE, NULL);
    if (!zip)
        return fail_with_code(error, ERROR_IO, "%s: cannot be created", job->options->path);
    if (add_arrays(zip, table, stacks) && zip_close(zip) == 0)
        return true;
    fail_with_code(error, ERROR_IO, "%s: %s", job->options->path, zip_strerror(zip));
    zip_discard(zip);
    return false;
}
