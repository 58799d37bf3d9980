/* Cached SQL statements with typed parameters. Private to this directory.
 *
 * ccache misses changes to the .sql files that sources #embed, unless a header names __TIME__. */
#pragma once

#include "base/error.h"
#include "base/json.h"
#include "store/study_handle.h"

#include <math.h>
#include <sqlite3.h>

struct Study {
    char *directory;
    char *path;
    StudyAccess access;
    bool is_on_network;
    sqlite3 *database;
    GHashTable *statements; /* by their SQL */
    GStringChunk *names;    /* strings that live as long as the study is open */
    GError *error;          /* the first since study_check_error */
    int lock_fd;
};

typedef struct {
    enum { VALUE_END, VALUE_NULL, VALUE_INTEGER, VALUE_REAL, VALUE_TEXT, VALUE_BLOB } type;
    int64_t integer;
    double real;      /* NAN binds NULL */
    const char *text; /* NULL binds NULL */
    GBytes *blob;
} Value;

#define INTEGER(value) ((Value){VALUE_INTEGER, .integer = (int64_t)(value)})
#define INTEGER_IF(known, value)                                                                   \
    ((Value){(known) ? VALUE_INTEGER : VALUE_NULL, .integer = (int64_t)(value)})
#define REAL(value) ((Value){VALUE_REAL, .real = (value)})
#define TEXT(value) ((Value){VALUE_TEXT, .text = (value)})
#define BLOB(value) ((Value){VALUE_BLOB, .blob = (value)})

/* A statement's parameters. They are not copied, so they must outlive its rows. */
#define WITH(...) ((const Value[]){__VA_ARGS__, {VALUE_END}})

/* Resetting ends the read transaction; the statement itself stays in the cache. */
typedef sqlite3_stmt Rows;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rows, sqlite3_reset)

/* `values` may be NULL. After an error the result is NULL, which has no rows. */
Rows *query(Study *study, const char *sql, const Value *values);
bool query_next(Study *study, Rows *rows);

/* The first column of the first row; 0 if there is none. */
int64_t query_integer(Study *study, const char *sql, const Value *values);

/* The first column of every row: a new array of int64_t. */
GArray *query_integers(Study *study, const char *sql, const Value *values);

/* The same for texts: a new array that owns them. */
GPtrArray *query_texts(Study *study, const char *sql, const Value *values);

/* The first column of the first row, parsed as JSON: a new reference; NULL if there is none. */
json_t *query_json(Study *study, const char *sql, const Value *values);

/* Runs a statement that has no rows. After an INSERT, returns the new row's id. */
int64_t query_run(Study *study, const char *sql, const Value *values);

/* Runs several statements, without parameters. */
void query_script(Study *study, const char *sql);

/* Drops the tables and views of `schema` whose row of sqlite_master satisfies `condition`. */
void query_drop_objects(Study *study, const char *schema, const char *condition);

/* The `sequence` for a new row of `table`: a hybrid logical clock, in microseconds. It exceeds that
 * of every row that the study has, merged ones too, whatever the calendar says. Between rows of
 * studies that did not know each other's, it follows their dates. */
int64_t query_next_sequence(Study *study, const char *table);

/* Records the connection's latest error, unless one is recorded already. */
void query_record_error(Study *study);

/* Likewise for an error of the caller's. */
#define query_fail(study, code, ...)                                                               \
    ((void)fail_with_code((study)->error ? NULL : &(study)->error, code, __VA_ARGS__))

/* NULL for SQL's NULL. Valid until the next row. */
static inline const char *query_text(Rows *rows, int column)
{
    return (const char *)sqlite3_column_text(rows, column);
}

/* NAN for SQL's NULL. */
static inline double query_real(Rows *rows, int column)
{
    return sqlite3_column_type(rows, column) == SQLITE_NULL ? NAN
                                                            : sqlite3_column_double(rows, column);
}

static inline char *query_copy_text(Rows *rows, int column)
{
    return g_strdup(query_text(rows, column));
}

/* A new reference; NULL for SQL's NULL. */
static inline json_t *query_parse_json(Rows *rows, int column)
{
    return json_loads(query_text(rows, column), JSON_DECODE_ANY, NULL);
}
