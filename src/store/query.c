#include "store/query.h"

void query_record_error(Study *study)
{
    int status = sqlite3_errcode(study->database);
    ErrorCode code = ERROR_IO;
    const char *remedy = "";
    if (status == SQLITE_BUSY) {
        code = ERROR_BUSY;
        remedy = "; another program is writing to the study";
    } else if (status == SQLITE_FULL || status == SQLITE_IOERR) {
        remedy = "; check that the disk has free space. What was stored before is intact";
    } else if (status == SQLITE_READONLY || status == SQLITE_CANTOPEN) {
        remedy = "; check that you may write to the study's directory and files";
    } else if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB) {
        code = ERROR_CORRUPT;
    }
    int system_errno = sqlite3_system_errno(study->database);
    bool has_errno = system_errno && (status == SQLITE_IOERR || status == SQLITE_CANTOPEN);
    query_fail(study, code, "%s: %s%s%s%s", study->path, sqlite3_errmsg(study->database),
               has_errno ? ": " : "", has_errno ? g_strerror(system_errno) : "", remedy);
}

static int bind_value(Rows *rows, int index, const Value *value)
{
    switch (value->type) {
    case VALUE_INTEGER:
        return sqlite3_bind_int64(rows, index, value->integer);
    case VALUE_REAL:
        return sqlite3_bind_double(rows, index, value->real);
    case VALUE_TEXT:
        return sqlite3_bind_text(rows, index, value->text, -1, SQLITE_STATIC);
    case VALUE_BLOB:
        return sqlite3_bind_blob64(rows, index, g_bytes_get_data(value->blob, NULL),
                                   g_bytes_get_size(value->blob), SQLITE_STATIC);
    default:
        return sqlite3_bind_null(rows, index);
    }
}

Rows *query(Study *study, const char *sql, const Value *values)
{
    if (study->error)
        return NULL;
    Rows *rows = g_hash_table_lookup(study->statements, sql);
    if (!rows) {
        if (sqlite3_prepare_v2(study->database, sql, -1, &rows, NULL) != SQLITE_OK) {
            query_record_error(study);
            return NULL;
        }
        g_hash_table_insert(study->statements, g_strdup(sql), rows);
    }
    for (int i = 0; values && values[i].type != VALUE_END; i++)
        if (bind_value(rows, i + 1, &values[i]) != SQLITE_OK)
            query_record_error(study);
    return rows;
}

bool query_next(Study *study, Rows *rows)
{
    if (study->error)
        return false;
    int status = sqlite3_step(rows);
    if (status != SQLITE_ROW && status != SQLITE_DONE)
        query_record_error(study);
    return status == SQLITE_ROW;
}

int64_t query_integer(Study *study, const char *sql, const Value *values)
{
    g_autoptr(Rows) rows = query(study, sql, values);
    return query_next(study, rows) ? sqlite3_column_int64(rows, 0) : 0;
}

GArray *query_integers(Study *study, const char *sql, const Value *values)
{
    GArray *integers = g_array_new(false, false, sizeof(int64_t));
    g_autoptr(Rows) rows = query(study, sql, values);
    while (query_next(study, rows)) {
        int64_t integer = sqlite3_column_int64(rows, 0);
        g_array_append_val(integers, integer);
    }
    return integers;
}

GPtrArray *query_texts(Study *study, const char *sql, const Value *values)
{
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(Rows) rows = query(study, sql, values);
    while (query_next(study, rows))
        g_ptr_array_add(texts, query_copy_text(rows, 0));
    return texts;
}

json_t *query_json(Study *study, const char *sql, const Value *values)
{
    g_autoptr(Rows) rows = query(study, sql, values);
    return query_next(study, rows) ? query_parse_json(rows, 0) : NULL;
}

int64_t query_run(Study *study, const char *sql, const Value *values)
{
    query_integer(study, sql, values);
    return sqlite3_last_insert_rowid(study->database);
}

void query_script(Study *study, const char *sql)
{
    if (!study->error && sqlite3_exec(study->database, sql, NULL, NULL, NULL) != SQLITE_OK)
        query_record_error(study);
}

void query_drop_objects(Study *study, const char *schema, const char *condition)
{
    g_autofree char *sql = g_strdup_printf("SELECT json_quote(ifnull(group_concat(printf('DROP %%s "
                                           "%s.\"%%w\"', type, name), ';'), '')) "
                                           "FROM %s.sqlite_master WHERE %s",
                                           schema, schema, condition);
    g_autoptr(json_t) script = query_json(study, sql, NULL);
    query_script(study, json_string_value(script));
}

int64_t query_next_sequence(Study *study, const char *table)
{
    g_autofree char *sql = g_strconcat("SELECT max(sequence) FROM ", table, NULL);
    int64_t latest = query_integer(study, sql, NULL);
    int64_t now_us = g_get_real_time();
    return MAX(latest + 1, now_us);
}
