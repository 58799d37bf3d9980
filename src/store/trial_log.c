/* Selecting from the view trial_log evaluates every join for every row. This scan evaluates each
 * sitting and each stimulus once. A test checks that the two give the same rows. */
#include "store/trial_log.h"

#include "store/names.h"
#include "store/query.h"
#include "store/sessions.h"
#include "store/stimuli.h"

#include <string.h>

#define FILTERED_SITTINGS_SQL                                                                      \
    " FROM " TRIAL_COLUMNS_SITTING_TABLES "WHERE (?1 IS NULL OR is_same_name(o.code, ?1)) "        \
    "AND (?2 IS NULL OR is_same_name(s.protocol, ?2)) AND (?3 IS NULL OR s.number = ?3 "           \
    "OR fold(s.name) = fold(?3) OR fold(rtrim(s.name, '0123456789')) = fold(?3) || '-') "

#define FILTER_VALUES(study, filter)                                                               \
    TEXT(names_resolve(study, NAME_OF_OBSERVER, (filter)->observer)),                              \
        TEXT(names_resolve(study, NAME_OF_PROTOCOL, (filter)->protocol)), TEXT((filter)->session)

enum { STIMULUS_CACHE_SIZE = 1 << 18 };

/* The first result columns of each query. Those of its scope follow. */
enum { SITTING_RUN_ID, SITTING_SESSION_ID, SITTING_HAS_EXCLUSIONS, SITTING_FIRST_CELL };
enum {
    TRIAL_STIMULUS_ID,
    TRIAL_LEVEL,
    TRIAL_VARIABLES,
    TRIAL_TARGET,
    TRIAL_IS_CORRECT,
    TRIAL_RESPONSE_CELLS,
    TRIAL_FIRST_CELL
};
enum { STIMULUS_FIELDS, STIMULUS_FIRST_CELL };

typedef struct {
    char digits[32];
} NumberBuffer;

/* `texts` has those of the stimulus's columns and then of every field, each with its NUL. An empty
 * one stands for NULL. */
typedef struct {
    int64_t id;
    char texts[];
} CachedStimulus;

/* A query, and the cell of each result column from its first cell on. */
typedef struct {
    char *sql;
    GArray *cell_indices; /* int */
} ScopeQuery;

typedef struct {
    GArray *columns;              /* LogColumn */
    GPtrArray *field_keys;        /* as manifests and variables spell them */
    GArray *field_indices;        /* int: the cell of each */
    GHashTable *cell_of_field;    /* by key: the index of its cell, plus 1 */
    GHashTable *cell_of_response; /* likewise, by the stored name of a response's column */
} ColumnLayout;

/* Holds the texts of one JSON object of a trial. */
typedef struct {
    GString *text;  /* split into strings */
    json_t *parsed; /* if it has escapes */
} ObjectBuffer;

typedef struct {
    Study *study;
    ColumnLayout layout;
    ScopeQuery sittings, stimulus, trials, trials_without_exclusions;
    struct {
        int target, response, correct, void_reason, level, excluded, exclusion_reason;
    } index;
    const char **cells;
    NumberBuffer *numbers;  /* one for each cell */
    CachedStimulus **cache; /* direct-mapped by id */
    ObjectBuffer variables, responses;
} Scan;

/* Prepends `prefix` until the name is not in `used_names`, to which it is then added. */
static const char *claim_name(Study *study, GHashTable *used_names, const char *name,
                              const char *prefix)
{
    g_autoptr(GString) unique = g_string_new(name);
    while (g_hash_table_contains(used_names, unique->str))
        g_string_prepend(unique, prefix);
    char *stored = g_string_chunk_insert_const(study->names, unique->str);
    g_hash_table_add(used_names, stored);
    return stored;
}

static void add_field(Study *study, ColumnLayout *layout, const char *key, int cell_index)
{
    char *stored = g_string_chunk_insert_const(study->names, key);
    g_ptr_array_add(layout->field_keys, stored);
    g_array_append_val(layout->field_indices, cell_index);
    g_hash_table_insert(layout->cell_of_field, stored, GINT_TO_POINTER(cell_index + 1));
}

static const char *describe_manifest_column([[maybe_unused]] const char *name)
{
    return "From the stimulus's manifest, or the trial's condition";
}

static void add_field_columns(Study *study, ColumnLayout *layout, GHashTable *used_names,
                              const json_t *keys, const char *prefix,
                              const char *(*describe)(const char *name))
{
    for (size_t i = 0; i < json_array_size(keys); i++) {
        const char *key = json_string_value(json_array_get(keys, i));
        if (!key || g_hash_table_contains(layout->cell_of_field, key))
            continue;
        add_field(study, layout, key, (int)layout->columns->len);
        LogColumn column = {.name = claim_name(study, used_names, key, prefix),
                            .type = LOG_COLUMN_AS_GIVEN,
                            .meaning = describe(key),
                            .scope = LOG_SCOPE_FIELD};
        g_array_append_val(layout->columns, column);
    }
}

static const char *intern_column(Study *study, Rows *rows, int column)
{
    const char *text = query_text(rows, column);
    return text ? g_string_chunk_insert_const(study->names, text) : NULL;
}

static void add_response_columns(Study *study, ColumnLayout *layout, GHashTable *used_names,
                                 const char *protocol)
{
    /* Protocols may give one name to columns of different types. */
    g_autoptr(Rows) rows =
        query(study,
              "SELECT c.name, iif(count(DISTINCT type) > 1, 'text', type), unit, meaning "
              "FROM sessions AS s CROSS JOIN response_columns AS c ON c.session_id = s.id "
              "WHERE ?1 IS NULL OR is_same_name(protocol, ?1) "
              "GROUP BY c.name ORDER BY min(printf('%s %05d', protocol, position)), c.name",
              WITH(TEXT(protocol)));
    while (query_next(study, rows)) {
        const char *key = intern_column(study, rows, 0);
        LogColumn column = {.name = claim_name(study, used_names, key, "response_"),
                            .type = log_column_type_parse(query_text(rows, 1)),
                            .unit = intern_column(study, rows, 2),
                            .meaning = intern_column(study, rows, 3),
                            .scope = LOG_SCOPE_RESPONSE};
        g_array_append_val(layout->columns, column);
        g_hash_table_insert(layout->cell_of_response, (char *)key,
                            GUINT_TO_POINTER(layout->columns->len));
    }
}

static void check_filter(Study *study, const TrialFilter *filter)
{
    if (filter->observer && !observers_find(study, filter->observer, NULL, NULL))
        query_fail(study, ERROR_NOT_FOUND, "the study has no observer '%s'", filter->observer);
    if (!filter->protocol && !filter->session)
        return;
    if (!query_integer(study, "SELECT 1" FILTERED_SITTINGS_SQL, WITH(FILTER_VALUES(study, filter))))
        query_fail(study, ERROR_NOT_FOUND,
                   "no session matches --protocol and --session; 'tachisto status' lists them");
}

static ColumnLayout build_layout(Study *study, const TrialFilter *filter)
{
    check_filter(study, filter);
    ColumnLayout layout = {.columns = g_array_new(false, false, sizeof(LogColumn)),
                           .field_keys = g_ptr_array_new(),
                           .field_indices = g_array_new(false, false, sizeof(int)),
                           .cell_of_field = g_hash_table_new(g_str_hash, g_str_equal),
                           .cell_of_response = g_hash_table_new(g_str_hash, g_str_equal)};
    g_array_append_vals(layout.columns, TRIAL_COLUMNS, (unsigned)TRIAL_COLUMN_COUNT);
    g_autoptr(GHashTable) used_names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < TRIAL_COLUMN_COUNT; i++)
        if (!TRIAL_COLUMNS[i].yields_name)
            g_hash_table_add(used_names, (char *)TRIAL_COLUMNS[i].name);
    add_field(study, &layout, "level", trial_columns_find("level"));

    const char *protocol = names_resolve(study, NAME_OF_PROTOCOL, filter->protocol);
    add_response_columns(study, &layout, used_names, protocol);
    g_autoptr(json_t) fields =
        protocol ? stimuli_list_protocol_columns(study, protocol) : stimuli_list_columns(study, 0);
    add_field_columns(study, &layout, used_names, fields, "manifest_", describe_manifest_column);
    g_autoptr(json_t) variables =
        query_json(study,
                   "SELECT json_group_array(name) FROM (SELECT DISTINCT v.name FROM sessions AS s "
                   "CROSS JOIN variable_names AS v ON v.session_id = s.id "
                   "WHERE ?1 IS NULL OR is_same_name(protocol, ?1) ORDER BY v.name)",
                   WITH(TEXT(protocol)));
    add_field_columns(study, &layout, used_names, variables, "variable_",
                      trial_columns_describe_variable);

    for (size_t i = 0; i < TRIAL_COLUMN_COUNT; i++) {
        LogColumn *column = &g_array_index(layout.columns, LogColumn, i);
        if (column->yields_name)
            column->name = claim_name(study, used_names, column->name, "log_");
    }
    return layout;
}

static void clear_layout(ColumnLayout *layout)
{
    g_array_unref(layout->columns);
    g_ptr_array_unref(layout->field_keys);
    g_array_unref(layout->field_indices);
    g_hash_table_unref(layout->cell_of_field);
    g_hash_table_unref(layout->cell_of_response);
}

GArray *trial_log_list_columns(Study *study, const TrialFilter *filter)
{
    ColumnLayout layout = build_layout(study, filter);
    GArray *columns = g_array_ref(layout.columns);
    clear_layout(&layout);
    return columns;
}

/* Selects `leading_sql`, then the columns of `scope`. That at `null_index` is replaced by NULL. */
static ScopeQuery build_query(LogColumnScope scope, const char *leading_sql, const char *from_sql,
                              int null_index)
{
    GString *sql = g_string_new(leading_sql);
    GArray *cell_indices = g_array_new(false, false, sizeof(int));
    for (int i = 0; i < (int)TRIAL_COLUMN_COUNT; i++) {
        if (TRIAL_COLUMNS[i].scope != scope)
            continue;
        g_string_append_printf(sql, ", %s", i == null_index ? "NULL" : TRIAL_COLUMNS[i].sql);
        g_array_append_val(cell_indices, i);
    }
    g_string_append(sql, from_sql);
    return (ScopeQuery){.sql = g_string_free(sql, false), .cell_indices = cell_indices};
}

static ScopeQuery build_trials_query(int null_index)
{
    return build_query(LOG_SCOPE_TRIAL,
                       "SELECT t.stimulus_id, t.level, t.variables, t.trial_target, t.is_correct, "
                       "t.response_cells",
                       " FROM sessions AS s CROSS JOIN trials AS t ON t.session_id = s.id "
                       "WHERE s.id = ? AND t.run_id = ? AND t.trial >= ? ORDER BY t.trial",
                       null_index);
}

static Scan start_scan(Study *study, const TrialFilter *filter)
{
    Scan scan = {
        .study = study,
        .layout = build_layout(study, filter),
        .index = {.target = trial_columns_find("target"),
                  .response = trial_columns_find("response"),
                  .correct = trial_columns_find("correct"),
                  .void_reason = trial_columns_find("void_reason"),
                  .level = trial_columns_find("level"),
                  .excluded = trial_columns_find("excluded"),
                  .exclusion_reason = trial_columns_find("exclusion_reason")},
        .cache = g_new0(CachedStimulus *, STIMULUS_CACHE_SIZE),
        .variables = {.text = g_string_new(NULL)},
        .responses = {.text = g_string_new(NULL)},
    };
    scan.sittings = build_query(
        LOG_SCOPE_SITTING,
        "SELECT r.id, s.id, EXISTS (SELECT 1 FROM notes WHERE observer_id = o.id AND kind = "
        "'exclude')",
        FILTERED_SITTINGS_SQL "AND (?4 OR NOT s.practice AND (?1 IS NOT NULL OR o.kind = 'real')) "
                              "ORDER BY o.code, s.protocol, s.number, r.id",
        -1);
    scan.stimulus =
        build_query(LOG_SCOPE_STIMULUS, "SELECT m.fields",
                    " FROM stimuli AS m " TRIAL_COLUMNS_STIMULUS_JOINS "WHERE m.id = ?", -1);
    scan.trials = build_trials_query(-1);
    scan.trials_without_exclusions = build_trials_query(scan.index.exclusion_reason);
    scan.cells = g_new0(const char *, scan.layout.columns->len);
    scan.numbers = g_new(NumberBuffer, scan.layout.columns->len);
    return scan;
}

static void clear_object_buffer(ObjectBuffer *buffer)
{
    g_string_free(buffer->text, true);
    json_decref(buffer->parsed);
}

static void clear_scan(Scan *scan)
{
    ScopeQuery *queries[] = {&scan->sittings, &scan->stimulus, &scan->trials,
                             &scan->trials_without_exclusions};
    for (size_t i = 0; i < G_N_ELEMENTS(queries); i++) {
        g_free(queries[i]->sql);
        g_array_unref(queries[i]->cell_indices);
    }
    for (int i = 0; i < STIMULUS_CACHE_SIZE; i++)
        g_free(scan->cache[i]);
    g_free(scan->cache);
    g_free(scan->cells);
    g_free(scan->numbers);
    clear_object_buffer(&scan->variables);
    clear_object_buffer(&scan->responses);
    clear_layout(&scan->layout);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scan, clear_scan)

/* As SQLite would write it, in a fraction of the time. Most reals have three decimals. */
static const char *format_value(sqlite3_value *value, NumberBuffer *buffer)
{
    int type = sqlite3_value_type(value);
    if (type != SQLITE_INTEGER && type != SQLITE_FLOAT)
        return (const char *)sqlite3_value_text(value);
    int decimal_count = type == SQLITE_FLOAT ? 3 : 0;
    int64_t scaled =
        decimal_count ? llround(sqlite3_value_double(value) * 1000) : sqlite3_value_int64(value);
    if (decimal_count && (double)scaled / 1000 != sqlite3_value_double(value))
        return (const char *)sqlite3_value_text(value);
    uint64_t magnitude = scaled < 0 ? -(uint64_t)scaled : (uint64_t)scaled;
    for (; decimal_count > 1 && magnitude % 10 == 0; decimal_count--)
        magnitude /= 10;
    char *text = buffer->digits + sizeof buffer->digits;
    *--text = '\0';
    for (int position = 0; magnitude || position <= decimal_count; position++, magnitude /= 10) {
        if (decimal_count && position == decimal_count)
            *--text = '.';
        *--text = (char)('0' + magnitude % 10);
    }
    if (scaled < 0)
        *--text = '-';
    return text;
}

static void fill_cells(Scan *scan, const ScopeQuery *scope, Rows *rows, int first_column)
{
    for (unsigned i = 0; i < scope->cell_indices->len; i++) {
        int cell = g_array_index(scope->cell_indices, int, i);
        sqlite3_value *value = sqlite3_column_value(rows, first_column + (int)i);
        scan->cells[cell] = format_value(value, &scan->numbers[cell]);
    }
}

static void append_with_nul(GString *texts, const char *text)
{
    g_string_append(texts, text ? text : "");
    g_string_append_c(texts, '\0');
}

static CachedStimulus *load_stimulus(const Scan *scan, int64_t id)
{
    g_autoptr(Rows) rows = query(scan->study, scan->stimulus.sql, WITH(INTEGER(id)));
    bool found = query_next(scan->study, rows);
    g_autoptr(json_t) fields = found ? query_parse_json(rows, STIMULUS_FIELDS) : NULL;
    g_autoptr(GString) bytes = g_string_new_len((const char *)&id, sizeof id);
    for (unsigned i = 0; i < scan->stimulus.cell_indices->len; i++)
        append_with_nul(bytes, found ? query_text(rows, STIMULUS_FIRST_CELL + (int)i) : NULL);
    for (unsigned i = 0; i < scan->layout.field_keys->len; i++)
        append_with_nul(bytes, json_get_string(fields, scan->layout.field_keys->pdata[i]));
    return g_memdup2(bytes->str, bytes->len);
}

/* Returns the text after the last one that it used. */
static const char *unpack_texts(Scan *scan, const GArray *cell_indices, const char *text)
{
    for (unsigned i = 0; i < cell_indices->len; i++) {
        scan->cells[g_array_index(cell_indices, int, i)] = *text ? text : NULL;
        text += strlen(text) + 1;
    }
    return text;
}

static void fill_stimulus_cells(Scan *scan, int64_t id)
{
    CachedStimulus **cached = &scan->cache[(uint64_t)id % STIMULUS_CACHE_SIZE];
    if (!*cached || (*cached)->id != id) {
        g_free(*cached);
        *cached = load_stimulus(scan, id);
    }
    const char *fields = unpack_texts(scan, scan->stimulus.cell_indices, (*cached)->texts);
    unpack_texts(scan, scan->layout.field_indices, fields);
}

static void set_cell(Scan *scan, GHashTable *cell_of_key, const char *key, const char *text)
{
    int cell = GPOINTER_TO_INT(g_hash_table_lookup(cell_of_key, key)) - 1;
    if (cell >= 0)
        scan->cells[cell] = text && *text ? text : NULL;
}

/* The next quoted string, which it terminates in place; NULL if there is none. */
static const char *split_quoted_string(char **cursor)
{
    strsep(cursor, "\"");
    return strsep(cursor, "\"");
}

static void fill_object_cells(Scan *scan, GHashTable *cell_of_key, ObjectBuffer *buffer,
                              const char *json)
{
    if (!json)
        return;
    const char *key = NULL;
    if (strchr(json, '\\')) {
        json_decref(buffer->parsed);
        buffer->parsed = json_loads(json, 0, NULL);
        json_t *value = NULL;
        json_object_foreach (buffer->parsed, key, value)
            set_cell(scan, cell_of_key, key, json_string_value(value));
        return;
    }
    /* Without escapes, an object of texts is its quoted strings. Parsing it would take longer than
     * the rest of the row. */
    char *cursor = g_string_assign(buffer->text, json)->str;
    while ((key = split_quoted_string(&cursor)))
        set_cell(scan, cell_of_key, key, split_quoted_string(&cursor));
}

static void fill_trial_cells(Scan *scan, Rows *trial)
{
    const char **cells = scan->cells;
    fill_stimulus_cells(scan, sqlite3_column_int64(trial, TRIAL_STIMULUS_ID));
    fill_cells(scan, &scan->trials, trial, TRIAL_FIRST_CELL);
    const ColumnLayout *layout = &scan->layout;
    fill_object_cells(scan, layout->cell_of_field, &scan->variables,
                      query_text(trial, TRIAL_VARIABLES));
    memset(cells + TRIAL_COLUMN_COUNT, 0,
           g_hash_table_size(layout->cell_of_response) * sizeof *cells);
    fill_object_cells(scan, layout->cell_of_response, &scan->responses,
                      query_text(trial, TRIAL_RESPONSE_CELLS));
    const char *level = query_text(trial, TRIAL_LEVEL);
    if (level)
        cells[scan->index.level] = level;
    cells[scan->index.excluded] = cells[scan->index.exclusion_reason] ? "1" : "0";
    const char *own_target = query_text(trial, TRIAL_TARGET);
    if (own_target) {
        cells[scan->index.target] = *own_target ? own_target : NULL;
        cells[scan->index.correct] = query_text(trial, TRIAL_IS_CORRECT);
        return;
    }
    const char *response = cells[scan->index.response];
    const char *target = cells[scan->index.target];
    cells[scan->index.correct] = NULL;
    if (response && target)
        cells[scan->index.correct] = g_str_equal(response, target) ? "1" : "0";
}

static bool scan_sitting(Scan *scan, Rows *sitting, const TrialFilter *filter,
                         TrialRowVisitor visit, void *context)
{
    fill_cells(scan, &scan->sittings, sitting, SITTING_FIRST_CELL);
    bool has_exclusions = sqlite3_column_int(sitting, SITTING_HAS_EXCLUSIONS);
    g_autoptr(Rows) trials = query(
        scan->study, has_exclusions ? scan->trials.sql : scan->trials_without_exclusions.sql,
        WITH(INTEGER(sqlite3_column_int64(sitting, SITTING_SESSION_ID)),
             INTEGER(sqlite3_column_int64(sitting, SITTING_RUN_ID)), INTEGER(filter->first_trial)));
    while (query_next(scan->study, trials)) {
        fill_trial_cells(scan, trials);
        bool usable =
            !scan->cells[scan->index.void_reason] && !scan->cells[scan->index.exclusion_reason];
        if ((filter->all || usable) && !visit(context, scan->cells, (int)scan->layout.columns->len))
            return false;
    }
    return true;
}

void trial_log_scan(Study *study, const TrialFilter *filter, TrialRowVisitor visit, void *context)
{
    g_autoptr(StudySnapshot) snapshot = study_snapshot_begin(study);
    g_auto(Scan) scan = start_scan(study, filter);
    g_autoptr(Rows) sittings =
        query(study, scan.sittings.sql, WITH(FILTER_VALUES(study, filter), INTEGER(filter->all)));
    if (!sittings)
        return;
    const GArray *columns = scan.layout.columns;
    for (unsigned i = 0; i < columns->len; i++)
        scan.cells[i] = g_array_index(columns, LogColumn, i).name;
    bool proceed = visit(context, scan.cells, (int)columns->len);
    while (proceed && query_next(study, sittings))
        proceed = scan_sitting(&scan, sittings, filter, visit, context);
}

typedef struct {
    Study *study;
    const char *sql;
    TrialRowVisitor visit;
    void *context;
    struct {
        int observer, protocol, session;
        int number; /* of the trial or the sitting */
    } index;
    char *last_key; /* the cells at those indices */
    int column_count;
    const char **cells; /* NULL until the header has been visited */
    NumberBuffer *numbers;
} EventScan;

static bool visit_event_header(EventScan *scan)
{
    g_autoptr(Rows) rows = query(scan->study, scan->sql, NULL);
    if (!rows)
        return false;
    scan->column_count = sqlite3_column_count(rows);
    scan->cells = g_new(const char *, (size_t)scan->column_count);
    scan->numbers = g_new(NumberBuffer, (size_t)scan->column_count);
    for (int i = 0; i < scan->column_count; i++)
        scan->cells[i] = sqlite3_column_name(rows, i);
    return scan->visit(scan->context, scan->cells, scan->column_count);
}

static bool visit_trial_events(void *context, const char *const *trial, [[maybe_unused]] int count)
{
    EventScan *scan = context;
    if (!scan->cells)
        return visit_event_header(scan);
    g_autofree char *previous_key = scan->last_key;
    scan->last_key = g_strjoin("\n", trial[scan->index.observer], trial[scan->index.protocol],
                               trial[scan->index.session], trial[scan->index.number], NULL);
    if (g_strcmp0(previous_key, scan->last_key) == 0)
        return true;
    g_autoptr(Rows) rows =
        query(scan->study, scan->sql,
              WITH(TEXT(trial[scan->index.observer]), TEXT(trial[scan->index.protocol]),
                   TEXT(trial[scan->index.session]), TEXT(trial[scan->index.number])));
    while (query_next(scan->study, rows)) {
        for (int i = 0; i < scan->column_count; i++)
            scan->cells[i] = format_value(sqlite3_column_value(rows, i), &scan->numbers[i]);
        if (!scan->visit(scan->context, scan->cells, scan->column_count))
            return false;
    }
    return true;
}

#define OF_TRIAL_SQL " WHERE observer = ? AND protocol = ? AND session = ? AND trial = ? "
#define OF_SITTING_SQL " WHERE observer = ? AND protocol = ? AND session = ? AND sitting = ? "

void trial_log_scan_events(Study *study, const TrialFilter *filter, TrialEventKind kind,
                           TrialRowVisitor visit, void *context)
{
    static const char *const queries[] = {
        [TRIAL_EVENTS_FLIPS] = "SELECT * FROM flip_log" OF_TRIAL_SQL "ORDER BY flip",
        [TRIAL_EVENTS_KEYS] = "SELECT * FROM key_log" OF_TRIAL_SQL "ORDER BY position",
        [TRIAL_EVENTS_RESPONSES] = "SELECT * FROM response_log" OF_TRIAL_SQL "ORDER BY position",
        [TRIAL_EVENTS_HOLDS] = "SELECT * FROM hold_log" OF_TRIAL_SQL "ORDER BY start_ns, position",
        [TRIAL_EVENTS_FRAMES] = "SELECT * FROM frame_log" OF_TRIAL_SQL "ORDER BY flip",
        [TRIAL_EVENTS_GAZE] = "SELECT * FROM gaze_log" OF_TRIAL_SQL "ORDER BY sample",
        [TRIAL_EVENTS_SOUNDS] = "SELECT * FROM sound_log" OF_TRIAL_SQL "ORDER BY position",
        [TRIAL_EVENTS_MARKERS] = "SELECT * FROM marker_log" OF_TRIAL_SQL "ORDER BY position",
        [TRIAL_EVENTS_SCANNER] = "SELECT * FROM scanner_log" OF_SITTING_SQL "ORDER BY pulse",
    };
    EventScan scan = {
        .study = study,
        .sql = queries[kind],
        .visit = visit,
        .context = context,
        .index = {.observer = trial_columns_find("observer"),
                  .protocol = trial_columns_find("protocol"),
                  .session = trial_columns_find("session"),
                  .number = trial_columns_find(kind == TRIAL_EVENTS_SCANNER ? "sitting" : "trial")},
    };
    trial_log_scan(study, filter, visit_trial_events, &scan);
    g_free(scan.last_key);
    g_free(scan.cells);
    g_free(scan.numbers);
}

int64_t trial_log_count(Study *study, const TrialFilter *filter)
{
    return query_integer(study,
                         "SELECT sum((SELECT max(trial) FROM trials WHERE session_id = selected)) "
                         "FROM (SELECT DISTINCT s.id AS selected" FILTERED_SITTINGS_SQL ")",
                         WITH(FILTER_VALUES(study, filter)));
}
