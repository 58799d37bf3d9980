#include "formats/record_layout.h"

#include "base/log.h"
#include "base/plural.h"
#include "base/text.h"
#include "formats/csv_writer.h"

#include <string.h>

#define DIGITS "0123456789"

typedef struct {
    const char *name;
    const RecordsOptions *options;
    const Table *table;
    int header_index;
    int key_index;     /* of the key's cell in a data row */
    int width;         /* of a data row */
    int name_offset;   /* 1 if the header has no cell above the row numbers, else 0 */
    char **cell_names; /* [width], folded; "" where the header has none */

    /* The first cells of the rows that do not start with '#'. */
    bool has_plain_first_cell, has_numeric_first_cell;
} LayoutParser;

typedef enum { ROW_DATA, ROW_COMMENT, ROW_AMBIGUOUS } RowKind;

static bool starts_with_hash(const TableRow *row)
{
    return row->cells[0][0] == '#' && !row->is_first_cell_quoted;
}

/* numpy.savetxt writes its header as a comment. A column may also be called "#". */
static const char *get_header_cell(const TableRow *row, int index)
{
    const char *cell = table_get_cell(row, index);
    if (index > 0 || !starts_with_hash(row))
        return csv_strip_guard(cell);
    const char *name = cell + strspn(cell, "# ");
    return *name ? name : cell;
}

static int find_key_cell(const TableRow *row, const RecordsOptions *options)
{
    for (const char *const *name = options->key_names; *name; name++)
        for (int i = 0; i < row->cell_count; i++)
            if (g_ascii_strcasecmp(get_header_cell(row, i), *name) == 0)
                return i;
    return -1;
}

static bool is_key(const RecordsOptions *options, const char *text)
{
    return *text && (!options->is_key || options->is_key(csv_strip_guard(text), options->context));
}

/* The header is the last row with the key's name before the first data row, since a title or a
 * comment may have that name too. Returns -1 if there is none. */
static int find_header(const Table *table, const RecordsOptions *options)
{
    int header_index = -1;
    int key_index = -1;
    for (int i = 0; i < table->row_count; i++) {
        const TableRow *row = &table->rows[i];
        bool has_header = header_index >= 0;
        bool has_firm_header = has_header && !starts_with_hash(&table->rows[header_index]);
        int index = find_key_cell(row, options);
        bool may_be_data = has_header && (index < 0 || has_firm_header) && !row->is_comment;
        if (may_be_data && is_key(options, table_get_cell(row, key_index)))
            break;
        if (index >= 0 && !(has_firm_header && starts_with_hash(row))) {
            header_index = i;
            key_index = index;
        }
    }
    return header_index;
}

/* A title is one cell above wider rows. A spreadsheet pads it to their width. */
static bool is_title(const Table *table, const TableRow *row)
{
    ptrdiff_t following_count = table->rows + table->row_count - row - 1;
    if (row->cell_count > 1 || following_count < 2 || row[1].cell_count == 1)
        return false;
    return row->written_count > 1 ||
           (table->separator != ' ' && row[2].written_count == row[1].written_count);
}

static const TableRow *find_keyless_header(const Table *table)
{
    for (const TableRow *row = table->rows; row < table->rows + table->row_count; row++)
        if (!row->is_comment && !is_title(table, row))
            return row;
    return NULL;
}

/* Below any score of a table that has the key. */
static int score_keyless_separator(const Table *sample)
{
    const TableRow *header = find_keyless_header(sample);
    if (!header)
        return G_MININT / 2;
    int cell_count = MIN(header->cell_count, RECORDS_MAX_COLUMNS);
    int score = 2 * cell_count;
    if (sample->separator == ' ')
        score =
            cell_count > 1 && sample->rows[sample->row_count - 1].cell_count == cell_count ? 3 : 1;
    return score - 4 * RECORDS_MAX_COLUMNS;
}

static int score_separator(const Table *sample, const void *options)
{
    int header_index = find_header(sample, options);
    if (header_index < 0)
        return ((const RecordsOptions *)options)->is_key_optional ? score_keyless_separator(sample)
                                                                  : 0;
    const TableRow *header = &sample->rows[header_index];
    if (sample->separator != ' ')
        return 2 * header->cell_count;
    /* Blanks also occur within names and titles. They beat only a table of one column. */
    const TableRow *last = &sample->rows[sample->row_count - 1];
    return header->cell_count > 1 && last->cell_count == header->cell_count &&
                   is_key(options, table_get_cell(last, find_key_cell(header, options)))
               ? 3
               : 1;
}

static bool is_integer(const char *text)
{
    return *text && text[strspn(text, DIGITS)] == '\0';
}

/* R's write.table puts quoted row numbers before each row, and no cell above them. */
static bool has_unlabeled_row_numbers(const LayoutParser *parser)
{
    const Table *table = parser->table;
    const TableRow *header = &table->rows[parser->header_index];
    for (const TableRow *row = header + 1; row < table->rows + table->row_count; row++)
        if (!row->is_first_cell_quoted || !is_integer(row->cells[0]) ||
            row->written_count != header->written_count + 1)
            return false;
    return true;
}

static bool read_header(LayoutParser *parser, GError **error)
{
    const TableRow *header = &parser->table->rows[parser->header_index];
    if (header->cell_count > RECORDS_MAX_COLUMNS)
        return fail_with_code(error, ERROR_LIMIT,
                              "%s:%d: the header has %d columns; the limit is %d", parser->name,
                              header->line, header->cell_count, RECORDS_MAX_COLUMNS);
    if (parser->table->separator == ' ' && header->is_comment)
        parser->name_offset = -1;
    else if (has_unlabeled_row_numbers(parser))
        parser->name_offset = 1;
    parser->width = header->cell_count + parser->name_offset;
    parser->key_index = find_key_cell(header, parser->options) + parser->name_offset;
    parser->cell_names = g_new0(char *, parser->width + 1);
    for (int i = 0; i < parser->width; i++) {
        char *name = text_fold(get_header_cell(header, i - parser->name_offset));
        bool is_duplicate = g_strv_contains((const char *const *)parser->cell_names, name);
        parser->cell_names[i] = name;
        if (*name && is_duplicate)
            return fail(error, "%s:%d: two columns are named '%s'; rename or delete one",
                        parser->name, header->line, name);
    }
    return true;
}

static bool check_title_lines(const LayoutParser *parser, GError **error)
{
    const TableRow *header = &parser->table->rows[parser->header_index];
    for (const TableRow *row = parser->table->rows; row < header; row++) {
        bool has_row_shape = parser->options->is_key || row->cell_count == parser->width;
        if (!starts_with_hash(row) && has_row_shape && row->cell_count <= parser->width &&
            is_key(parser->options, table_get_cell(row, parser->key_index)))
            return fail(error,
                        "%s:%d: a data row is above the header (line %d). Move the header to the "
                        "top or, if this line is a title, start it with '# '",
                        parser->name, row->line, header->line);
    }
    return true;
}

/* #ff0000, #ffffff or #f00, but not a word such as #decade or #bad. */
static bool is_hex_color(const char *text)
{
    const char *digits = text + 1;
    size_t length = strspn(digits, DIGITS "abcdefABCDEF");
    if (digits[length] != '\0' || (length != 3 && length != 6 && length != 8))
        return false;
    return strpbrk(digits, DIGITS) ||
           (digits[0] == digits[1] && digits[length - 2] == digits[length - 1]);
}

static RowKind classify_row(const LayoutParser *parser, const TableRow *row)
{
    const char *first = row->cells[0];
    if (row->is_comment)
        return ROW_COMMENT;
    if (first[0] != '#')
        return ROW_DATA;

    /* Among numbers, "#100" may be a row that has been commented out. */
    bool may_be_number = is_integer(first + 1) && parser->has_numeric_first_cell;
    if (is_hex_color(first) && !may_be_number)
        return ROW_DATA;
    if (parser->key_index == 0)
        return parser->options->is_key && is_key(parser->options, first) ? ROW_DATA : ROW_COMMENT;
    /* Even if quoted: a spreadsheet quotes a comment that contains the separator. */
    if (row->cell_count == 1)
        return ROW_COMMENT;
    if (row->is_first_cell_quoted || cell_is_missing(first))
        return ROW_DATA;
    const char *key = table_get_cell(row, parser->key_index);
    if (g_ascii_isdigit(first[1]))
        return parser->has_numeric_first_cell ? ROW_AMBIGUOUS : ROW_DATA;
    if (*key == '\0')
        return ROW_COMMENT;
    if (row->cell_count > parser->width)
        return ROW_AMBIGUOUS;
    /* A mask. A shorter one may be the comment mark of a row whose first cell is empty. */
    if (first[strspn(first, "# ")] == '\0')
        return strlen(first) > 2 ? ROW_DATA : ROW_AMBIGUOUS;
    bool is_like_all_rows = !parser->has_plain_first_cell && first[1] != '#';
    return is_like_all_rows ? ROW_DATA : ROW_AMBIGUOUS;
}

/* Concatenated files repeat the header. Fails if the repetition has other columns. */
static bool detect_repeated_header(const LayoutParser *parser, const TableRow *row, bool *is_header,
                                   GError **error)
{
    *is_header = false;
    if (row->cell_count < 2 || find_key_cell(row, parser->options) < 0)
        return true;
    int name_count = 0;
    bool is_identical = row->cell_count == parser->width;
    for (int i = 0; i < row->cell_count; i++) {
        g_autofree char *name = text_fold(get_header_cell(row, i));
        name_count += *name && g_strv_contains((const char *const *)parser->cell_names, name);
        is_identical = is_identical && strcmp(name, parser->cell_names[i]) == 0;
    }
    *is_header = is_identical;
    /* In a word list, a value or two may well be the names of columns. */
    bool has_valid_key =
        parser->options->is_key && is_key(parser->options, table_get_cell(row, parser->key_index));
    if (is_identical || name_count < (has_valid_key ? MAX(3, row->cell_count) : 2))
        return true;
    return fail(error,
                "%s:%d: this is a second header, with other columns than line %d. Put the rows "
                "below it in the first header's order, and delete it",
                parser->name, row->line, parser->table->rows[parser->header_index].line);
}

static bool check_row_width(const LayoutParser *parser, const TableRow *row, GError **error)
{
    for (int i = 0; i < row->cell_count; i++) {
        if (row->cells[i][0] == '\0' || (i < parser->width && parser->cell_names[i][0]))
            continue;
        /* R and pandas write row numbers in a first column without a name. */
        if (i == 0 && is_integer(row->cells[0]))
            continue;
        return fail(error,
                    "%s:%d: '%s' is in column %d, which has no name in the header. Name the "
                    "column%s",
                    parser->name, row->line, row->cells[i], i + 1,
                    i < parser->width ? ", or delete it"
                                      : " or, if a value contains the separator, enclose that "
                                        "value in quotation marks");
    }
    if (parser->table->separator == ' ' && row->written_count < parser->width)
        return fail(error,
                    "%s:%d: the row has values for %d of %d columns, and blanks do not show which "
                    "are empty. Write \"\" for an empty cell",
                    parser->name, row->line, row->written_count, parser->width);
    return true;
}

static bool has_named_cell(const LayoutParser *parser, const TableRow *row)
{
    for (int i = 0; i < MIN(row->cell_count, parser->width); i++)
        if (row->cells[i][0] && parser->cell_names[i][0])
            return true;
    return false;
}

static void survey_first_cells(LayoutParser *parser)
{
    for (int i = parser->header_index + 1; i < parser->table->row_count; i++) {
        const char *first = parser->table->rows[i].cells[0];
        if (first[0] == '#')
            continue;
        parser->has_plain_first_cell = true;
        parser->has_numeric_first_cell |= g_ascii_isdigit(first[0]);
    }
}

/* Sets is_data[i] for each row of the table that is a record. */
static bool select_data_rows(LayoutParser *parser, bool *is_data, GError **error)
{
    survey_first_cells(parser);
    for (int i = parser->header_index + 1; i < parser->table->row_count; i++) {
        const TableRow *row = &parser->table->rows[i];
        RowKind kind = classify_row(parser, row);
        if (kind == ROW_COMMENT)
            continue;
        bool is_header = false;
        if (!detect_repeated_header(parser, row, &is_header, error))
            return false;
        if (is_header)
            continue;
        if (kind == ROW_AMBIGUOUS)
            return fail(error,
                        "%s:%d: '%s' may start a comment or be a value. For a comment, put a "
                        "space after the '#'; for a value, enclose it in quotation marks or move "
                        "another column before it",
                        parser->name, row->line, row->cells[0]);
        bool skips_notes = parser->options->skips_unnamed_cells;
        if (!skips_notes && !check_row_width(parser, row, error))
            return false;
        is_data[i] = !skips_notes || has_named_cell(parser, row);
    }
    return true;
}

/* A value that starts with "# " cannot be told from a comment, so these rows are not skipped in
 * silence. */
static void log_commented_rows(const LayoutParser *parser, const bool *is_data)
{
    int first_line = 0;
    int count = 0;
    for (int i = parser->table->row_count - 1; i > parser->header_index; i--) {
        const TableRow *row = &parser->table->rows[i];
        if (!is_data[i] && row->is_comment && row->cell_count <= parser->width &&
            is_key(parser->options, table_get_cell(row, parser->key_index)) &&
            parser->key_index > 0) {
            first_line = row->line;
            count++;
        }
    }
    if (count > 0)
        log_info("%s: skipped %d row%s commented out with '#', from line %d.", parser->name, count,
                 plural_suffix(count), first_line);
}

/* A cell that was left out by mistake shifts the rest of its row, and only the author can tell. */
static void warn_of_short_rows(const LayoutParser *parser, const bool *is_data)
{
    const TableRow *first = NULL;
    int count = 0;
    for (int i = parser->table->row_count - 1; i > parser->header_index; i--) {
        if (is_data[i] && parser->table->rows[i].written_count < parser->width) {
            first = &parser->table->rows[i];
            count++;
        }
    }
    if (first)
        log_warning("%s:%d: the row has %d of %d cells, and the last ones are read as empty (short "
                    "rows: %d)",
                    parser->name, first->line, first->written_count, parser->width, count);
}

/* Returns the first name of a header that has no key, in lower case. Sets the header's index. */
static char *choose_key_name(LayoutParser *parser, GError **error)
{
    const TableRow *header = find_keyless_header(parser->table);
    const char *first_name = NULL;
    bool has_word = false;
    for (int i = 0; header && i < header->cell_count; i++) {
        const char *cell = get_header_cell(header, i);
        double number = 0;
        has_word |= *cell && !text_parse_number(cell, &number);
        if (*cell && !first_name)
            first_name = cell;
    }
    if (!has_word) {
        fail(error, "%s:%d: expected a header row with the names of the columns", parser->name,
             header ? header->line : 1);
        return NULL;
    }
    parser->header_index = (int)(header - parser->table->rows);
    return g_ascii_strdown(first_name, -1);
}

bool record_layout_parse(RecordLayout *layout, const char *name, const char *text,
                         const RecordsOptions *options, GError **error)
{
    *layout = (RecordLayout){.table = table_parse(name, text, score_separator, options, error)};
    if (!layout->table)
        return false;
    LayoutParser parser = {
        .name = name,
        .options = options,
        .table = layout->table,
        .header_index = find_header(layout->table, options),
    };
    g_autofree char *first_name = NULL;
    const char *first_names[2] = {};
    RecordsOptions keyless_options = {.key_names = first_names,
                                      .skips_unnamed_cells = options->skips_unnamed_cells};
    if (parser.header_index < 0 && options->is_key_optional) {
        first_names[0] = first_name = choose_key_name(&parser, error);
        parser.options = &keyless_options;
        if (!first_name)
            return false;
    }
    if (parser.header_index < 0)
        return fail(error, "%s:1: no header row has a column named '%s'", name,
                    options->key_names[0]);
    bool has_valid_header = read_header(&parser, error);
    layout->cell_names = parser.cell_names;
    layout->key_index = parser.key_index;
    layout->is_data = g_new0(bool, layout->table->row_count);
    if (!has_valid_header || !check_title_lines(&parser, error) ||
        !select_data_rows(&parser, layout->is_data, error))
        return false;
    log_commented_rows(&parser, layout->is_data);
    warn_of_short_rows(&parser, layout->is_data);
    return true;
}

void record_layout_clear(RecordLayout *layout)
{
    g_clear_pointer(&layout->table, table_free);
    g_clear_pointer(&layout->is_data, g_free);
    g_clear_pointer(&layout->cell_names, g_strfreev);
}
