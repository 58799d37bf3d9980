#include "analysis/trial_table.h"

#include "formats/cell.h"
#include "formats/records.h"

#include <string.h>

typedef enum { FIELD_TEXT, FIELD_INTEGER, FIELD_NUMBER, FIELD_BOOLEAN } FieldType;

/* The columns that TrialRow has. */
static const struct {
    const char *column;
    FieldType type;
    size_t offset;
} FIELDS[] = {
    {"observer", FIELD_TEXT, offsetof(TrialRow, observer)},
    {"protocol", FIELD_TEXT, offsetof(TrialRow, protocol)},
    {"session_name", FIELD_TEXT, offsetof(TrialRow, session_name)},
    {"protocol_version", FIELD_INTEGER, offsetof(TrialRow, protocol_version)},
    {"session", FIELD_INTEGER, offsetof(TrialRow, session)},
    {"trial", FIELD_INTEGER, offsetof(TrialRow, trial)},
    {"stimulus", FIELD_TEXT, offsetof(TrialRow, stimulus)},
    {"target", FIELD_TEXT, offsetof(TrialRow, target)},
    {"response", FIELD_TEXT, offsetof(TrialRow, response)},
    {"level_track", FIELD_TEXT, offsetof(TrialRow, track)},
    {"void_reason", FIELD_TEXT, offsetof(TrialRow, void_reason)},
    {"level", FIELD_NUMBER, offsetof(TrialRow, level)},
    {"rt_ms", FIELD_NUMBER, offsetof(TrialRow, rt_ms)},
    {"stimulus_ms", FIELD_NUMBER, offsetof(TrialRow, stimulus_ms)},
    {"valid", FIELD_BOOLEAN, offsetof(TrialRow, valid)},
    {"correct", FIELD_BOOLEAN, offsetof(TrialRow, correct)},
    {"timed_out", FIELD_BOOLEAN, offsetof(TrialRow, timed_out)},
    {"practice", FIELD_BOOLEAN, offsetof(TrialRow, practice)},
    {"simulated", FIELD_BOOLEAN, offsetof(TrialRow, simulated)},
    {"demo", FIELD_BOOLEAN, offsetof(TrialRow, demo)},
    {"excluded", FIELD_BOOLEAN, offsetof(TrialRow, excluded)},
};
enum { FIELD_COUNT = G_N_ELEMENTS(FIELDS) };

struct TrialTable {
    char **columns; /* NULL until the header is set */
    int column_count;
    GHashTable *column_numbers;     /* each column's index plus 1 */
    int field_columns[FIELD_COUNT]; /* indices, or -1 */
    GPtrArray *cells;               /* [row][column] */
    GArray *rows;                   /* TrialRow */
    GStringChunk *strings;
    SessionDesigns *designs;
    GPtrArray *fields; /* NULL-terminated; borrowed from `columns` */
};

static TrialTable *create_table(void)
{
    TrialTable *table = g_new(TrialTable, 1);
    *table = (TrialTable){
        .column_numbers = g_hash_table_new(g_str_hash, g_str_equal),
        .cells = g_ptr_array_new(),
        .fields = g_ptr_array_new(),
        .rows = g_array_new(false, false, sizeof(TrialRow)),
        .strings = g_string_chunk_new(1 << 16),
    };
    return table;
}

static int find_column(const TrialTable *table, const char *name)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(table->column_numbers, name)) - 1;
}

static void set_header(TrialTable *table, const char *const *names, int count)
{
    table->columns = g_new0(char *, count + 1);
    table->column_count = count;
    for (int i = 0; i < count; i++) {
        table->columns[i] = g_strdup(names[i]);
        g_hash_table_insert(table->column_numbers, table->columns[i], GINT_TO_POINTER(i + 1));
    }
    for (int field = 0; field < FIELD_COUNT; field++)
        table->field_columns[field] = find_column(table, FIELDS[field].column);
}

static const char *get_cell(const TrialTable *table, int row, int column)
{
    return column < 0 ? NULL : table->cells->pdata[(ptrdiff_t)row * table->column_count + column];
}

static double parse_number(const char *text)
{
    double value = NAN;
    return text && cell_parse_number(text, DECIMAL_MARK_UNKNOWN, &value, NULL) ? value : NAN;
}

/* `text` is as a study has it. */
static void set_field(TrialRow *row, int field, const char *text)
{
    void *member = (char *)row + FIELDS[field].offset;
    switch (FIELDS[field].type) {
    case FIELD_TEXT:
        *(const char **)member = text;
        break;
    case FIELD_INTEGER:
        *(int *)member = text ? (int)g_ascii_strtoll(text, NULL, 10) : 0;
        break;
    case FIELD_NUMBER:
        *(double *)member = parse_number(text);
        break;
    case FIELD_BOOLEAN:
        *(bool *)member = text && *text == '1';
        break;
    }
}

static TrialRow *append_row(TrialTable *table, const char *const *cells)
{
    for (int i = 0; i < table->column_count; i++) {
        bool is_empty = !cells[i] || !*cells[i];
        g_ptr_array_add(table->cells,
                        is_empty ? NULL : g_string_chunk_insert_const(table->strings, cells[i]));
    }
    TrialRow row = {.table = table, .index = (int)table->rows->len};
    for (int field = 0; field < FIELD_COUNT; field++)
        set_field(&row, field, get_cell(table, row.index, table->field_columns[field]));
    row.is_scored = trial_row_get_text(&row, "correct") != NULL;
    g_array_append_val(table->rows, row);
    return &g_array_index(table->rows, TrialRow, row.index);
}

static bool add_scanned_row(void *context, const char *const *cells, int count)
{
    TrialTable *table = context;
    if (table->columns)
        append_row(table, cells);
    else
        set_header(table, cells, count);
    return true;
}

static void assign_designs(TrialTable *table)
{
    const TrialRow *previous = NULL;
    for (unsigned i = 0; i < table->rows->len; i++) {
        TrialRow *row = &g_array_index(table->rows, TrialRow, i);
        if (previous && previous->observer == row->observer &&
            previous->protocol == row->protocol && previous->session == row->session)
            row->design = previous->design;
        else
            row->design = session_designs_find(table->designs, row->observer, row->protocol,
                                               row->session, row->session_name);
        const ResponseOutline *response = protocol_outline_get_main_response(row->design->outline);
        row->has_numeric_response = response && response->kind == GIVES_NUMBER;
        previous = row;
    }
}

void trial_rows_score_omissions(TrialRow *trials, int count)
{
    const char *withheld = NULL;
    for (const TrialRow *trial = trials; trial < trials + count; trial++) {
        if (g_strcmp0(trial->response, WITHHELD_RESPONSE) == 0 && !trial_row_is_withheld(trial))
            return;
        if (g_strcmp0(trial->target, WITHHELD_RESPONSE) == 0)
            withheld = trial->target;
    }
    for (TrialRow *trial = trials; withheld && trial < trials + count; trial++)
        if (trial->valid && trial->target && trial->target != withheld && !trial->response) {
            trial->response = withheld;
            trial->is_scored = true;
        }
}

/* For each run of trials of one entry of `sessions`. */
static void score_omissions(TrialTable *table)
{
    TrialRow *rows = (TrialRow *)table->rows->data;
    for (int start = 0, end = 0; start < (int)table->rows->len; start = end) {
        while (end < (int)table->rows->len && rows[end].design == rows[start].design)
            end++;
        trial_rows_score_omissions(rows + start, end - start);
    }
}

static void list_fields(TrialTable *table, Study *study, const TrialFilter *filter)
{
    g_autoptr(GArray) columns = trial_log_list_columns(study, filter);
    for (unsigned i = 0; i < columns->len; i++) {
        const LogColumn *column = &g_array_index(columns, LogColumn, i);
        int index = find_column(table, column->name);
        if (column->scope == LOG_SCOPE_FIELD && index >= 0)
            g_ptr_array_add(table->fields, table->columns[index]);
    }
    g_ptr_array_add(table->fields, NULL);
}

TrialTable *trial_table_load_study(Study *study, const TrialFilter *filter, GError **error)
{
    g_autoptr(TrialTable) table = create_table();
    trial_log_scan(study, filter, add_scanned_row, table);
    list_fields(table, study, filter);
    table->designs = session_designs_load(study, filter->observer);
    if (!study_check_error(study, error))
        return NULL;
    assign_designs(table);
    score_omissions(table);
    return g_steal_pointer(&table);
}

typedef char NumberText[G_ASCII_DTOSTR_BUF_SIZE];

static bool normalize_number(const Records *records, int row, int column, FieldType type,
                             NumberText text, GError **error)
{
    double value = NAN;
    if (!records_get_number(records, row, column, &value, error))
        return false;
    if (isnan(value))
        return true;
    if (type == FIELD_INTEGER && (value != floor(value) || fabs(value) > G_MAXINT))
        return records_reject(records, row, error, "column '%s': '%s' is not an integer",
                              records->columns[column], records_get_text(records, row, column));
    g_ascii_formatd(text, sizeof(NumberText), "%.15g", value);
    return true;
}

/* Rewrites a typed cell of a log as a study has it. `buffer` starts empty. */
static bool normalize_cell(const Records *records, int row, int column, int field,
                           const char **cell, NumberText buffer, GError **error)
{
    const char *name = FIELDS[field].column;
    bool value = false;
    switch (FIELDS[field].type) {
    case FIELD_TEXT:
        /* R and pandas write their own marks for empty cells. "NA" may be someone's initials. */
        if (cell_is_missing(*cell) && strcmp(name, "observer") != 0)
            *cell = NULL;
        return true;
    case FIELD_BOOLEAN:
        if (!records_get_boolean(records, row, column, false, &value, error))
            return false;
        if (!cell_is_missing(*cell))
            g_strlcpy(buffer, value ? "1" : "0", sizeof(NumberText));
        *cell = buffer;
        return true;
    default:
        /* A manifest's levels may be words. */
        if (strcmp(name, "level") == 0)
            return true;
        *cell = buffer;
        return normalize_number(records, row, column, FIELDS[field].type, buffer, error);
    }
}

static bool append_log_row(TrialTable *table, const Records *records, int row, GError **error)
{
    g_autofree const char **cells = g_new0(const char *, table->column_count);
    int filled_count = 0;
    for (int column = 0; column < table->column_count; column++) {
        cells[column] = records_get_text(records, row, column);
        filled_count += *cells[column] != '\0';
    }
    if (filled_count < 2)
        return records_reject(records, row, error,
                              "the row has only one value, so it is not a trial; remove it");
    NumberText buffers[FIELD_COUNT] = {};
    for (int field = 0; field < FIELD_COUNT; field++) {
        int column = table->field_columns[field];
        if (column >= 0 &&
            !normalize_cell(records, row, column, field, &cells[column], buffers[field], error))
            return false;
    }
    TrialRow *trial = append_row(table, cells);
    trial->line = records_get_line(records, row);
    if (!trial_row_get_text(trial, "valid"))
        trial->valid = !trial->void_reason;
    return true;
}

TrialTable *trial_table_read_file(const char *path, const char *const *required, GError **error)
{
    static const char *const key_names[] = {"stimulus", NULL};
    g_autoptr(Records) records =
        records_read(path, &(RecordsOptions){.key_names = key_names}, error);
    if (!records)
        return NULL;
    /* Spreadsheets' users write "void reason" for void_reason. */
    for (int column = 0; column < records->column_count; column++)
        g_strdelimit(records->columns[column], " -", '_');
    for (; *required; required++)
        if (records_find_column(records, *required) < 0) {
            fail(error, "%s: the header has no column '%s'", path, *required);
            return NULL;
        }
    g_autoptr(TrialTable) table = create_table();
    set_header(table, (const char *const *)records->columns, records->column_count);
    for (int row = 0; row < records->row_count; row++)
        if (!append_log_row(table, records, row, error))
            return NULL;
    return g_steal_pointer(&table);
}

void trial_table_free(TrialTable *table)
{
    if (!table)
        return;
    g_hash_table_unref(table->column_numbers);
    g_strfreev(table->columns);
    g_ptr_array_unref(table->cells);
    g_ptr_array_unref(table->fields);
    g_array_unref(table->rows);
    g_string_chunk_free(table->strings);
    session_designs_free(table->designs);
    g_free(table);
}

int trial_table_get_row_count(const TrialTable *table)
{
    return (int)table->rows->len;
}

const TrialRow *trial_table_get_row(const TrialTable *table, int row)
{
    return &g_array_index(table->rows, TrialRow, row);
}

const char *const *trial_table_get_columns(const TrialTable *table)
{
    return (const char *const *)table->columns;
}

const char *const *trial_table_get_fields(const TrialTable *table)
{
    return (const char *const *)table->fields->pdata;
}

const char *trial_table_get_text(const TrialTable *table, int row, const char *column)
{
    return get_cell(table, row, find_column(table, column));
}

const char *trial_row_get_text(const TrialRow *trial, const char *column)
{
    return trial_table_get_text(trial->table, trial->index, column);
}

double trial_table_get_number(const TrialTable *table, int row, const char *column)
{
    return parse_number(trial_table_get_text(table, row, column));
}

bool trial_table_get_flag(const TrialTable *table, int row, const char *column)
{
    return trial_table_get_number(table, row, column) == 1;
}
