#include "export/mat.h"

#include "export/image_stacks.h"
#include "export/plain_names.h"

#include <errno.h>
#include <matio.h>

/* A variable's size is a 32-bit field, which MATLAB reads as signed. */
static constexpr size_t MAX_VARIABLE_BYTES = G_MAXINT32;
enum { CELL_OVERHEAD_BYTES = 64 };

typedef struct {
    mat_t *file;
    const char *name; /* for messages */
} MatWriter;

/* Takes ownership of `variable`. */
static bool write_variable(const MatWriter *writer, matvar_t *variable,
                           enum matio_compression compression, GError **error)
{
    /* matio ignores the results of its writes, so only errno shows that one has failed. */
    errno = 0;
    int status = Mat_VarWrite(writer->file, variable, compression);
    int write_errno = errno;
    Mat_VarFree(variable);
    errno = write_errno;
    if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EIO)
        return fail_errno(error, "%s", writer->name);
    if (status != 0)
        return fail_with_code(error, ERROR_IO, "%s: matio failed with error %d", writer->name,
                              status);
    return true;
}

static matvar_t *create_text(const char *text)
{
    long length = 0;
    g_autofree gunichar2 *utf16 = g_utf8_to_utf16(text, -1, NULL, &length, NULL);
    size_t shape[] = {length > 0, (size_t)length};
    return Mat_VarCreate(NULL, MAT_C_CHAR, MAT_T_UTF16, 2, shape, utf16, 0);
}

/* As a cell array. Rows with the same text share a matvar_t. */
static bool write_texts(const MatWriter *writer, const char *name, const GString *texts,
                        int row_count, GError **error)
{
    if (2 * texts->len + (size_t)row_count * CELL_OVERHEAD_BYTES > MAX_VARIABLE_BYTES)
        return fail_with_code(error, ERROR_LIMIT,
                              "the column '%s' exceeds the 2 GiB of a MAT-file's variable; export "
                              "fewer trials",
                              name);
    g_autoptr(GHashTable) distinct =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)Mat_VarFree);
    g_autofree matvar_t **cells = g_new(matvar_t *, (size_t)row_count);
    const char *cursor = texts->str;
    for (int row = 0; row < row_count; row++) {
        const char *text = column_next_text(&cursor);
        cells[row] = g_hash_table_lookup(distinct, text);
        if (!cells[row]) {
            cells[row] = create_text(text);
            g_hash_table_insert(distinct, (char *)text, cells[row]);
        }
    }
    size_t shape[] = {(size_t)row_count, 1};
    matvar_t *variable =
        Mat_VarCreate(name, MAT_C_CELL, MAT_T_CELL, 2, shape, cells, MAT_F_DONT_COPY_DATA);
    /* Uncompressed, matio seeks twice for each cell. */
    return write_variable(writer, variable, MAT_COMPRESSION_ZLIB, error);
}

static bool write_numbers(const MatWriter *writer, const char *name, LogColumnType type,
                          const char *texts, int row_count, GError **error)
{
    static const struct {
        enum matio_classes array_class;
        enum matio_types data_type;
        int flags;
    } formats[] = {[LOG_COLUMN_INTEGER] = {MAT_C_INT64, MAT_T_INT64},
                   [LOG_COLUMN_REAL] = {MAT_C_DOUBLE, MAT_T_DOUBLE},
                   [LOG_COLUMN_FLAG] = {MAT_C_UINT8, MAT_T_UINT8, MAT_F_LOGICAL}};
    g_autoptr(GString) bytes = g_string_new(NULL);
    column_append_numbers(bytes, type, &texts, row_count);
    size_t shape[] = {(size_t)row_count, 1};
    matvar_t *variable =
        Mat_VarCreate(name, formats[type].array_class, formats[type].data_type, 2, shape,
                      bytes->str, formats[type].flags | MAT_F_DONT_COPY_DATA);
    return write_variable(writer, variable, MAT_COMPRESSION_NONE, error);
}

static bool write_column(const MatWriter *writer, const char *name, const ColumnTable *table,
                         unsigned index, GError **error)
{
    const ColumnValues *values = &table->values[index];
    if (values->type == LOG_COLUMN_TEXT)
        return write_texts(writer, name, values->texts, table->row_count, error);
    /* MATLAB rounds arithmetic on integers, so only times, which a double may not hold, are such.
     */
    bool is_time = g_strcmp0(g_array_index(table->columns, LogColumn, index).unit, "ns") == 0;
    LogColumnType type =
        values->type == LOG_COLUMN_INTEGER && !is_time ? LOG_COLUMN_REAL : values->type;
    return write_numbers(writer, name, type, values->texts->str, table->row_count, error);
}

/* As images(trial, row, column); MATLAB's first index runs fastest. */
static bool write_stack(const MatWriter *writer, const ImageStack *stack, int trial_count,
                        GError **error)
{
    size_t shape[] = {(size_t)trial_count, (size_t)stack->height, (size_t)stack->width,
                      (size_t)stack->channel_count};
    size_t pixel_count = shape[1] * shape[2];
    g_autofree float *transposed = g_new(float, shape[0] * pixel_count * shape[3]);
    float *output = transposed;
    for (size_t channel = 0; channel < shape[3]; channel++)
        for (size_t x = 0; x < shape[2]; x++)
            for (size_t y = 0; y < shape[1]; y++)
                for (size_t trial = 0; trial < shape[0]; trial++)
                    *output++ =
                        stack
                            ->values[(trial * pixel_count + y * shape[2] + x) * shape[3] + channel];
    matvar_t *variable =
        Mat_VarCreate(stack->name, MAT_C_SINGLE, MAT_T_SINGLE, shape[3] > 1 ? 4 : 3, shape,
                      transposed, MAT_F_DONT_COPY_DATA);
    return write_variable(writer, variable, MAT_COMPRESSION_NONE, error);
}

static bool write_variables(const MatWriter *writer, const ColumnTable *table, const GArray *stacks,
                            GError **error)
{
    g_autoptr(PlainNames) names = plain_names_new(PLAIN_NAME_IDENTIFIER, "column");
    for (unsigned i = 0; i < stacks->len; i++)
        plain_names_add(names, g_array_index(stacks, ImageStack, i).name);
    g_autoptr(GPtrArray) column_names = plain_names_add_columns(names, table->columns);
    for (unsigned i = 0; i < column_names->len; i++)
        if (!write_column(writer, column_names->pdata[i], table, i, error))
            return false;
    for (unsigned i = 0; i < stacks->len; i++)
        if (!write_stack(writer, &g_array_index(stacks, ImageStack, i), table->row_count, error))
            return false;
    return true;
}

bool export_mat(ExportJob *job, GError **error)
{
    g_autoptr(ColumnTable) table = column_table_load(job->study, &job->options->filter, error);
    g_autoptr(GArray) stacks = table ? image_stacks_load(job, table, error) : NULL;
    if (!stacks)
        return false;
    job->row_count = table->row_count;
    MatWriter writer = {
        .file = Mat_CreateVer(job->path, "MATLAB 5.0 MAT-file, written by Tachisto", MAT_FT_MAT5),
        .name = job->options->path};
    if (!writer.file)
        return fail_errno(error, "%s", writer.name);
    bool written = write_variables(&writer, table, stacks, error);
    if (Mat_Close(writer.file) != 0 && written)
        return fail_errno(error, "%s", writer.name);
    return written;
}
