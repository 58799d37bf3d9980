#include "formats/npy.h"

#include "base/file.h"

#include <inttypes.h>
#include <stdckdint.h>
#include <string.h>

#define MAGIC "\x93NUMPY"

/* The magic string and two version bytes precede the header's length, which has 2 bytes in version
 * 1 and 4 in later versions. */
enum { VERSION_OFFSET = 6, LENGTH_OFFSET = 8, V1_HEADER_OFFSET = 10, V2_HEADER_OFFSET = 12 };

typedef struct {
    size_t element_size;
    bool is_big_endian, is_fortran_order;
} ElementLayout;

/* The pattern's first group in the header, or NULL. */
static char *match_group(const char *header, const char *pattern)
{
    g_auto(GStrv) parts = g_regex_split_simple(pattern, header, G_REGEX_RAW, 0);
    return parts[0] ? g_strdup(parts[1]) : NULL;
}

/* `text` is the content of a Python tuple, which may end with a comma. */
static bool parse_shape(NpyArray *array, const char *text, size_t max_count)
{
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    array->count = 1;
    for (char **item = items; *item; item++) {
        g_strstrip(*item);
        if (**item == '\0' && !item[1])
            break;
        guint64 size = 0;
        if (array->rank == NPY_MAX_RANK ||
            !g_ascii_string_to_unsigned(*item, 10, 0, max_count, &size, NULL))
            return false;
        if (ckd_mul(&array->count, array->count, size) || array->count > max_count)
            return false;
        array->shape[array->rank++] = (int64_t)size;
    }
    return array->count <= max_count;
}

static size_t convert_to_fortran_index(const NpyArray *array, size_t c_index)
{
    size_t fortran_index = 0;
    for (int axis = array->rank - 1; axis >= 0; axis--) {
        size_t size = (size_t)array->shape[axis];
        fortran_index = fortran_index * size + c_index % size;
        c_index /= size;
    }
    return fortran_index;
}

static float read_element(const char *bytes, ElementLayout layout)
{
    if (layout.element_size == sizeof(double)) {
        uint64_t bits = 0;
        memcpy(&bits, bytes, sizeof bits);
        bits = layout.is_big_endian ? GUINT64_FROM_BE(bits) : GUINT64_FROM_LE(bits);
        double value = 0;
        memcpy(&value, &bits, sizeof value);
        return (float)value;
    }
    uint32_t bits = 0;
    memcpy(&bits, bytes, sizeof bits);
    bits = layout.is_big_endian ? GUINT32_FROM_BE(bits) : GUINT32_FROM_LE(bits);
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static void convert_elements(NpyArray *array, const char *data, ElementLayout layout)
{
    array->values = g_new(float, array->count);
    for (size_t i = 0; i < array->count; i++) {
        size_t index = layout.is_fortran_order ? convert_to_fortran_index(array, i) : i;
        array->values[i] = read_element(data + layout.element_size * index, layout);
    }
}

bool npy_read(NpyArray *array, const char *path, GError **error)
{
    *array = (NpyArray){};
    g_autoptr(GBytes) file = file_read(path, 4096 * MEBIBYTE, error);
    if (!file)
        return false;
    size_t size = 0;
    const char *bytes = g_bytes_get_data(file, &size);
    if (size < V2_HEADER_OFFSET || memcmp(bytes, MAGIC, strlen(MAGIC)) != 0)
        return fail(error, "%s: is not a .npy file; write one with numpy.save", path);
    size_t header_offset = bytes[VERSION_OFFSET] == 1 ? V1_HEADER_OFFSET : V2_HEADER_OFFSET;
    uint32_t header_size = 0;
    memcpy(&header_size, bytes + LENGTH_OFFSET, header_offset - LENGTH_OFFSET);
    if (header_size > size - header_offset)
        return fail(error, "%s: the header is truncated", path);

    g_autofree char *header = g_strndup(bytes + header_offset, MIN(header_size, G_MAXUINT16));
    g_autofree char *dtype = match_group(header, "'descr': *'([<>]f[48])'");
    g_autofree char *order = match_group(header, "'fortran_order': *(True|False)");
    g_autofree char *shape = match_group(header, "'shape': *\\(([^)]*)\\)");
    if (!order || !shape)
        return fail(error, "%s: the header is corrupt", path);
    if (!dtype)
        return fail_with_code(
            error, ERROR_UNSUPPORTED,
            "%s: the dtype is neither float32 nor float64; convert it with astype", path);
    ElementLayout layout = {
        .element_size = (size_t)(dtype[2] - '0'),
        .is_big_endian = dtype[0] == '>',
        .is_fortran_order = strcmp(order, "True") == 0,
    };
    size_t data_offset = header_offset + header_size;
    if (!parse_shape(array, shape, (size - data_offset) / layout.element_size))
        return fail(error, "%s: the data are truncated, or the shape is corrupt", path);
    convert_elements(array, bytes + data_offset, layout);
    return true;
}

GString *npy_format_header(const char *dtype, const int64_t *shape, int rank)
{
    GString *header = g_string_new_len(MAGIC "\x01\0\0\0", V1_HEADER_OFFSET);
    g_string_append_printf(header, "{'descr': '%s', 'fortran_order': False, 'shape': (", dtype);
    for (int axis = 0; axis < rank; axis++)
        g_string_append_printf(header, "%" PRId64 ", ", shape[axis]);
    g_string_append(header, ")}");
    /* The data start at a multiple of 64 bytes. */
    while (header->len % 64 != 63)
        g_string_append_c(header, ' ');
    g_string_append_c(header, '\n');
    uint16_t header_size = (uint16_t)(header->len - V1_HEADER_OFFSET);
    memcpy(header->str + LENGTH_OFFSET, &header_size, sizeof header_size);
    return header;
}

bool npy_write(const NpyArray *array, const char *path, GError **error)
{
    g_autoptr(GString) file = npy_format_header("<f4", array->shape, array->rank);
    g_string_append_len(file, (const char *)array->values, (gssize)(array->count * sizeof(float)));
    return file_write_durably(path, file->str, file->len, error);
}
