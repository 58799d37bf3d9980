/* Finds a table's header and its data rows, by the rules of docs/tables.md. Use records.h. */
#pragma once

#include "formats/table.h"

enum { RECORDS_MAX_COLUMNS = 1000 };

/* Whether `text` is a valid value for the key column. */
typedef bool (*RecordKeyFunc)(const char *text, const void *context);

typedef struct {
    /* The header is the row that has one of these lower-case names, which marks the key column.
     * Ends with NULL. */
    const char *const *key_names;
    /* Optional. Tells data rows from title lines and comments; it rejects no record. */
    RecordKeyFunc is_key;
    const void *context;
    /* If no row has such a name, the header is the first that is no comment or title, and its first
     * named column is the key. */
    bool is_key_optional;
    /* Cells without a name above them are notes, and cannot come from a stray separator. */
    bool skips_unnamed_cells;
} RecordsOptions;

typedef struct {
    Table *table;
    bool *is_data;     /* [table->row_count] */
    char **cell_names; /* each cell's folded column name, or "" to omit the cell; ends with NULL */
    int key_index;     /* of the key's cell */
} RecordLayout;

/* Logs rows that are short or commented out. Clear `layout` after a failure too. */
bool record_layout_parse(RecordLayout *layout, const char *name, const char *text,
                         const RecordsOptions *options, GError **error);

void record_layout_clear(RecordLayout *layout);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RecordLayout, record_layout_clear)
