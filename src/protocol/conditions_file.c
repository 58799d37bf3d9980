/* An embedded copy says by which rules it is read. One with HEADER_V1 is read as Tachisto 0.1 read
 * it, so stored sessions keep their conditions. A new copy gets that header too whenever both
 * readings agree: the protocol's text, and so its version, changes only if its conditions do. */
#include "protocol/conditions_file.h"

#include "base/file.h"
#include "base/text.h"
#include "formats/xlsx.h"
#include "protocol/conditions_v1.h"

#include <string.h>

#define HEADER_V1 "\n#> conditions: "
#define HEADER_V2 "\n#> conditions (table format 2): "
#define LINE_PREFIX "\n#| "

static constexpr size_t MAX_FILE_SIZE = 16 * MEBIBYTE;

/* NULL if there is no copy under that header. */
static char *extract_copy(const char *protocol_text, const char *header, const char *name)
{
    g_autofree char *header_line = g_strconcat(header, name, "\n", NULL);
    const char *cursor = strstr(protocol_text, header_line);
    if (!cursor)
        return NULL;
    cursor += strlen(header_line) - 1;
    GString *text = g_string_new(NULL);
    /* g_str_has_prefix would measure the whole text for each line. */
    while (strncmp(cursor, LINE_PREFIX, strlen(LINE_PREFIX)) == 0) {
        cursor += strlen(LINE_PREFIX);
        size_t length = strcspn(cursor, "\n");
        g_string_append_len(text, cursor, (gssize)length);
        g_string_append_c(text, '\n');
        cursor += length;
    }
    return g_string_free(text, false);
}

static void append_copy(GString *protocol_text, const char *header, const char *name,
                        const char *text)
{
    g_string_append_printf(protocol_text, "%s%s" LINE_PREFIX, header, name);
    for (; *text; text++) {
        if (*text == '\n')
            g_string_append(protocol_text, LINE_PREFIX);
        else
            g_string_append_c(protocol_text, *text);
    }
    g_string_append_c(protocol_text, '\n');
}

/* YAML takes these for line ends, or refuses them, even in a comment. */
static bool check_characters(const char *name, const char *text, GError **error)
{
    int line = 1;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        line += character == '\n';
        bool is_control = g_unichar_iscntrl(character) && character != '\t' && character != '\n';
        if (is_control || character == 0x2028 || character == 0x2029 || character == 0xFFFE ||
            character == 0xFFFF)
            return fail(error, "%s:%d: contains the control character U+%04X; delete it", name,
                        line, character);
    }
    return true;
}

static bool is_target(const char *text, const void *key_map)
{
    g_autofree char *target = target_normalize(*(const KeyMap *)key_map, text, false);
    return target_is_known(*(const KeyMap *)key_map, target);
}

static bool is_workbook(const ConditionsFile *file)
{
    g_autofree char *folded_name = text_fold(file->name);
    return g_str_has_suffix(folded_name, ".xlsx");
}

/* Where targets are optional, nothing else gives a spreadsheet's total away. */
static bool check_last_row(const Records *records, GError **error)
{
    int row = records->row_count - 1;
    if (row < 1)
        return true;
    g_autofree char *label = text_fold(records_get_text(records, row, 0));
    bool has_empty_cell = false;
    for (int column = 0; column < records->column_count; column++)
        has_empty_cell |= !*records_get_text(records, row, column);
    bool is_summary =
        has_empty_cell &&
        g_strv_contains((const char *[]){"total", "sum", "mean", "average", NULL}, label);
    return !is_summary ||
           records_reject(records, row, error,
                          "the last row looks like a summary. " RECORDS_COMMENT_ADVICE);
}

static Records *parse_current_format(const ConditionsFile *file, const char *text, GError **error)
{
    RecordsOptions options = {
        .key_names =
            (const char *const[]){file->target_column ? file->target_column : "target", NULL},
        .is_key = file->key_map.count ? is_target : NULL,
        .context = &file->key_map,
        .is_key_optional = !file->target_column,
        .skips_unnamed_cells = is_workbook(file),
    };
    g_autoptr(Records) records = records_parse(file->name, text, &options, error);
    if (!records || !records_normalize_numbers(records, error))
        return NULL;
    return g_steal_pointer(&records);
}

static bool are_records_equal(const Records *first, const Records *second)
{
    if (first->row_count != second->row_count ||
        !g_strv_equal((const char *const *)first->columns, (const char *const *)second->columns))
        return false;
    for (int row = 0; row < first->row_count; row++)
        for (int column = 0; column < first->column_count; column++)
            if (strcmp(records_get_text(first, row, column),
                       records_get_text(second, row, column)) != 0)
                return false;
    return true;
}

static Records *read_and_embed(GString *protocol_text, const ConditionsFile *file, GError **error)
{
    const char *name = file->name;
    g_autofree char *relative_path = g_strdelimit(g_strdup(name), "\\", '/');
    g_autofree char *path = g_canonicalize_filename(relative_path, file->directory);
    g_autofree char *text = is_workbook(file) ? xlsx_read_as_csv(path, name, MAX_FILE_SIZE, error)
                                              : file_read_text(path, MAX_FILE_SIZE, error);
    if (!text || !check_characters(name, text, error))
        return NULL;
    g_strchomp(text);
    g_autoptr(Records) records = parse_current_format(file, text, error);
    if (!records || !check_last_row(records, error))
        return NULL;
    g_autoptr(Records) v1_records = conditions_v1_parse(name, text, NULL);
    bool readings_agree = v1_records && are_records_equal(records, v1_records);
    append_copy(protocol_text, readings_agree ? HEADER_V1 : HEADER_V2, name, text);
    return g_steal_pointer(&records);
}

Records *conditions_file_read(GString *protocol_text, const ConditionsFile *file, GError **error)
{
    g_autofree char *v1_copy = extract_copy(protocol_text->str, HEADER_V1, file->name);
    if (v1_copy)
        return conditions_v1_parse(file->name, v1_copy, error);
    g_autofree char *v2_copy = extract_copy(protocol_text->str, HEADER_V2, file->name);
    if (v2_copy)
        return parse_current_format(file, v2_copy, error);
    return read_and_embed(protocol_text, file, error);
}
