/* The one definition of the trial log's columns. The view trial_log, the scan of trial_log.h and
 * the export's dictionary are all generated from it. */
#pragma once

#include <stddef.h>

typedef enum {
    LOG_COLUMN_TEXT,
    LOG_COLUMN_INTEGER,
    LOG_COLUMN_REAL,
    LOG_COLUMN_FLAG,     /* 1 or 0 */
    LOG_COLUMN_AS_GIVEN, /* the user's texts, which may be numbers */
} LogColumnType;

/* The stored word, and its inverse. */
const char *log_column_type_get_name(LogColumnType type);
LogColumnType log_column_type_parse(const char *name);

/* The tables that a column's SQL may name. The scan evaluates it once for each row of those. */
typedef enum {
    LOG_SCOPE_SITTING,  /* those of TRIAL_COLUMNS_SITTING_TABLES */
    LOG_SCOPE_STIMULUS, /* stimuli AS m, and those of TRIAL_COLUMNS_STIMULUS_JOINS */
    LOG_SCOPE_TRIAL,    /* trials AS t, sessions AS s */
    LOG_SCOPE_DERIVED,  /* any; the scan computes the value in C */
    LOG_SCOPE_FIELD,    /* no SQL: a column of a manifest or of conditions, or a variable */
    LOG_SCOPE_RESPONSE, /* no SQL: a column of a phase's response */
} LogColumnScope;

typedef struct {
    const char *name;
    const char *unit; /* or NULL */
    const char *meaning;
    const char *sql;
    const char *view_sql; /* or NULL. With the trial's own value, which the scan applies in C */
    LogColumnType type;
    LogColumnScope scope;
    /* Added after studies could have a field of this name, which therefore keeps the name. */
    bool yields_name;
} LogColumn;

extern const LogColumn TRIAL_COLUMNS[];
extern const size_t TRIAL_COLUMN_COUNT;

/* The index of a column that exists. */
int trial_columns_find(const char *name);

/* The meaning of one of a trial's variables, which include Tachisto's own, such as `block`. */
const char *trial_columns_describe_variable(const char *name);

/* Over trials AS t and stimuli AS m. */
#define TRIAL_CORRECT_SQL "iif(t.trial_target IS NULL, t.response = m.target, t.is_correct)"

#define TRIAL_COLUMNS_SITTING_TABLES                                                               \
    "observers AS o CROSS JOIN sessions AS s ON s.observer_id = o.id "                             \
    "CROSS JOIN runs AS r ON r.session_id = s.id JOIN part_versions AS v "                         \
    "ON (v.protocol, v.protocol_text, v.kind) = (s.protocol, s.protocol_text, o.kind) "

#define TRIAL_COLUMNS_STIMULUS_JOINS                                                               \
    "JOIN stimulus_sets AS g ON g.id = m.set_id LEFT JOIN images AS i ON i.id = m.image_id "

/* The statement that creates the view trial_log. The caller frees it. */
char *trial_columns_build_view_sql(void);
