#include "calibration/numeric_table.h"

#include "base/log.h"
#include "calibration/quantity.h"
#include "calibration/table_layout.h"

#include <math.h>
#include <string.h>

enum { MAX_CELL_COUNT = 20000000, MAX_WARNING_COUNT = 5 };

typedef struct {
    const char *name; /* of the file */
    const TableLayout *layout;
    NumericTable *numbers;
    const DecimalMark *marks; /* by cell index */
    const char **units;       /* [column_count]: that of the column's cells, or NULL */
} RowParser;

/* Empties the ignored lines, so that the others keep their numbers. */
static bool erase_ignored_lines(char **lines, const char *ranges, GError **error)
{
    gint64 line_count = g_strv_length(lines);
    g_auto(GStrv) parts = g_strsplit(ranges ? ranges : "", ",", -1);
    for (char **part = parts; *part; part++) {
        char *end = NULL;
        gint64 first = g_ascii_strtoll(*part, &end, 10);
        gint64 last = *end == '-' ? g_ascii_strtoll(end + 1, &end, 10) : first;
        if (*end || first < 1 || last < first)
            return fail_usage(error,
                              "--ignore-lines has '%s'; expected line numbers and ranges such as "
                              "2-97,130",
                              *part);
        for (gint64 line = first; line <= MIN(last, line_count); line++)
            lines[line - 1][0] = '\0';
    }
    return true;
}

static NumericTable *create_table(const TableLayout *layout, int max_row_count)
{
    NumericTable *numbers = g_new0(NumericTable, 1);
    numbers->lines = g_new(int, max_row_count);
    numbers->texts = g_ptr_array_new_with_free_func(g_free);
    numbers->column_count = (int)layout->columns->len;
    numbers->columns = g_new(NumericColumn, numbers->column_count);
    for (int i = 0; i < numbers->column_count; i++) {
        int index = g_array_index(layout->columns, int, i);
        numbers->columns[i] = (NumericColumn){
            .number = index + 1,
            .name = g_strdup(table_layout_get_name(layout, index)),
            .values = g_new(double, max_row_count),
        };
    }
    return numbers;
}

static bool parse_cell(RowParser *parser, int column_index, const char *cell, GError **error)
{
    NumericColumn *column = &parser->numbers->columns[column_index];
    Quantity quantity = {.value = NAN, .unit = ""};
    if (!cell_is_missing(cell) &&
        !quantity_parse(cell, parser->marks[column->number - 1], &quantity, error))
        return false;
    column->values[parser->numbers->row_count] = quantity.value;
    if (strpbrk(cell, ".,"))
        parser->numbers->may_split_decimals = false;
    if (isnan(quantity.value))
        return true;
    const char **unit = &parser->units[column_index];
    if (*unit && g_ascii_strcasecmp(*unit, quantity.unit) != 0)
        return fail(error, "'%s' differs in its unit from the earlier cells", cell);
    *unit = quantity.unit;
    return true;
}

static char *join_text_cells(const NumericTable *numbers, const TableRow *row)
{
    GString *text = g_string_new(NULL);
    for (int i = 0, next = 0; i < row->cell_count; i++) {
        if (next < numbers->column_count && numbers->columns[next].number == i + 1)
            next++;
        else
            g_string_append_printf(text, "%s\t", row->cells[i]);
    }
    return g_string_free(text, false);
}

static bool parse_row(RowParser *parser, const TableRow *row, GError **error)
{
    NumericTable *numbers = parser->numbers;
    int next_index = numbers->columns[numbers->column_count - 1].number;
    double extra = 0;
    if (cell_parse_number(table_get_cell(row, next_index), DECIMAL_MARK_POINT, &extra, NULL) &&
        *table_layout_get_name(parser->layout, next_index) == '\0')
        return fail(error,
                    "%s:%d: this line has more numbers than the others; one of them may contain "
                    "the separator",
                    parser->name, row->line);
    for (int i = 0; i < numbers->column_count; i++) {
        int number = numbers->columns[i].number;
        g_autoptr(GError) cause = NULL;
        if (!parse_cell(parser, i, table_get_cell(row, number - 1), &cause))
            return fail(error, "%s:%d: column %d: %s. Correct it, or pass --ignore-lines %d",
                        parser->name, row->line, number, cause->message, row->line);
    }
    g_ptr_array_add(numbers->texts, join_text_cells(numbers, row));
    numbers->lines[numbers->row_count++] = row->line;
    return true;
}

static bool repeats_header(const TableLayout *layout, const TableRow *row)
{
    for (int i = 0; i < row->cell_count; i++)
        if (g_ascii_strcasecmp(row->cells[i], table_layout_get_name(layout, i)) != 0)
            return false;
    return true;
}

/* Whether the row moves a name of the header to another column, or changes a column's unit. */
static bool redefines_columns(const TableLayout *layout, const TableRow *row)
{
    for (int i = 0; i < row->cell_count; i++) {
        const char *name = table_layout_get_name(layout, i);
        if (*row->cells[i] == '\0' || g_ascii_strcasecmp(row->cells[i], name) == 0)
            continue;
        if (quantity_mentions_foot_lamberts(row->cells[i]) != quantity_mentions_foot_lamberts(name))
            return true;
        for (char **other = layout->names; *other; other++)
            if (g_ascii_strcasecmp(row->cells[i], *other) == 0)
                return true;
    }
    return false;
}

/* For a row of text between rows of numbers. */
static bool check_text_row(const RowParser *parser, const TableRow *row, int *warning_count,
                           GError **error)
{
    if (table_layout_is_comment(row) || repeats_header(parser->layout, row))
        return true;
    if (redefines_columns(parser->layout, row))
        return fail(error,
                    "%s:%d: a second header changes the order or the unit of the columns. Give all "
                    "rows one layout, or skip one part with --ignore-lines",
                    parser->name, row->line);
    if (++*warning_count <= MAX_WARNING_COUNT)
        log_warning("%s:%d: skipped '%.40s', a line without numbers", parser->name, row->line,
                    row->cells[0]);
    return true;
}

static bool parse_rows(RowParser *parser, const Table *table, GError **error)
{
    const TableLayout *layout = parser->layout;
    int end = table->row_count;
    while (end > layout->first_row && table_layout_is_text_row(layout, &table->rows[end - 1]))
        end--;
    int warning_count = 0;
    for (const TableRow *row = table->rows + layout->first_row; row < table->rows + end; row++) {
        bool ok = table_layout_is_text_row(layout, row)
                      ? check_text_row(parser, row, &warning_count, error)
                      : parse_row(parser, row, error);
        if (!ok)
            return false;
    }
    for (int i = 0; i < parser->numbers->column_count; i++) {
        NumericColumn *column = &parser->numbers->columns[i];
        g_autofree char *name = column->name;
        column->name = g_strstrip(g_strjoin(" ", name, parser->units[i], NULL));
    }
    return true;
}

static char *collect_free_text(const Table *table, const TableLayout *layout, char *const *lines)
{
    GString *text = g_string_new(NULL);
    for (int r = 0; r < table->row_count; r++) {
        const TableRow *row = &table->rows[r];
        bool is_text = r < layout->first_row || table_layout_is_text_row(layout, row);
        if (is_text && !repeats_header(layout, row))
            g_string_append_printf(text, "%s\n", lines[row->line - 1]);
    }
    return g_string_free(text, false);
}

NumericTable *numeric_table_parse(const char *name, const char *text, const char *ignore_lines,
                                  GError **error)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    if (!erase_ignored_lines(lines, ignore_lines, error))
        return NULL;
    g_autofree char *kept_text = g_strjoinv("\n", lines);
    g_autoptr(Table) table =
        table_parse(name, kept_text, table_layout_score_separator, NULL, error);
    if (!table)
        return NULL;
    g_auto(TableLayout) layout = table_layout_find(table, lines);
    if (layout.first_row == table->row_count || layout.columns->len == 0) {
        fail(error, "%s: has no rows of numbers", name);
        return NULL;
    }
    if ((gint64)layout.columns->len * table->row_count > MAX_CELL_COUNT) {
        fail_with_code(error, ERROR_LIMIT, "%s: has more than %d cells", name, MAX_CELL_COUNT);
        return NULL;
    }
    g_autoptr(NumericTable) numbers = create_table(&layout, table->row_count);
    numbers->free_text = collect_free_text(table, &layout, lines);
    numbers->may_split_decimals = table->separator == ',';
    int cell_count = numbers->columns[numbers->column_count - 1].number;
    g_autofree DecimalMark *marks = table_find_decimal_marks(table, layout.first_row, cell_count);
    g_autofree const char **units = g_new0(const char *, numbers->column_count);
    RowParser parser = {
        .name = name, .layout = &layout, .numbers = numbers, .marks = marks, .units = units};
    return parse_rows(&parser, table, error) ? g_steal_pointer(&numbers) : NULL;
}

void numeric_table_free(NumericTable *table)
{
    if (!table)
        return;
    for (int i = 0; i < table->column_count; i++) {
        g_free(table->columns[i].name);
        g_free(table->columns[i].values);
    }
    g_free(table->columns);
    g_ptr_array_unref(table->texts);
    g_free(table->lines);
    g_free(table->free_text);
    g_free(table);
}

bool numeric_column_matches(const NumericColumn *column, const char *pattern)
{
    return g_regex_match_simple(pattern, column->name, G_REGEX_CASELESS, 0);
}

const NumericColumn *numeric_table_find_column(const NumericTable *table, const char *pattern)
{
    for (int i = 0; i < table->column_count; i++)
        if (numeric_column_matches(&table->columns[i], pattern))
            return &table->columns[i];
    return NULL;
}
