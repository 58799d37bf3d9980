#include "protocol/conditions.h"

#include "base/file.h"
#include "base/text.h"
#include "protocol/conditions_file.h"

#include <string.h>

#define TARGET "target"

typedef struct {
    const char *location;
    const char *target;        /* normalized, or NULL */
    const char *const *names;  /* ends with NULL; shared by the rows of one source */
    const char *const *values; /* by name; NULL for a file's empty cell */
} Row;

/* Doubles, because a product of list lengths may exceed any integer. */
typedef struct {
    double row_count, value_count, byte_count;
} Size;

struct Conditions {
    GArray *rows;
    GPtrArray *columns;       /* ends with NULL */
    GHashTable *column_names; /* the same, as a set */
    GPtrArray *blocks;        /* the names and values that the rows point to */
    GStringChunk *strings;
    const char *target_column; /* or NULL */
    char *set_name;
    Size size;
};

struct ConditionsReader {
    GString *protocol_text;
    char *directory;
    KeyMap key_map;
    GHashTable *cache; /* Conditions, by identify_sources */
    Size total;
};

static Conditions *conditions_new(const char *target_column)
{
    Conditions *conditions = g_new(Conditions, 1);
    *conditions = (Conditions){
        .target_column = target_column,
        .rows = g_array_new(false, false, sizeof(Row)),
        .columns = g_ptr_array_new(),
        .column_names = g_hash_table_new(g_str_hash, g_str_equal),
        .blocks = g_ptr_array_new_with_free_func(g_free),
        .strings = g_string_chunk_new(1024),
    };
    return conditions;
}

static void conditions_free(Conditions *conditions)
{
    g_array_unref(conditions->rows);
    g_ptr_array_unref(conditions->columns);
    g_hash_table_unref(conditions->column_names);
    g_ptr_array_unref(conditions->blocks);
    g_string_chunk_free(conditions->strings);
    g_free(conditions->set_name);
    g_free(conditions);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Conditions, conditions_free)

ConditionsReader *conditions_reader_new(const char *protocol_text, const char *directory,
                                        KeyMap key_map)
{
    ConditionsReader *reader = g_new(ConditionsReader, 1);
    *reader = (ConditionsReader){
        .protocol_text = g_string_new(protocol_text),
        .directory = g_strdup(directory),
        .key_map = key_map,
        .cache =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)conditions_free),
    };
    return reader;
}

void conditions_reader_free(ConditionsReader *reader)
{
    if (!reader)
        return;
    g_string_free(reader->protocol_text, true);
    g_free(reader->directory);
    g_hash_table_unref(reader->cache);
    g_free(reader);
}

const char *conditions_reader_get_protocol_text(const ConditionsReader *reader)
{
    return reader->protocol_text->str;
}

static void add_size(Size *sum, Size size)
{
    sum->row_count += size.row_count;
    sum->value_count += size.value_count;
    sum->byte_count += size.byte_count;
}

static bool add_to_total(ConditionsReader *reader, Size size, GError **error)
{
    add_size(&reader->total, size);
    if (reader->total.row_count <= CONDITIONS_MAX_TOTAL_ROWS &&
        reader->total.value_count <= CONDITIONS_MAX_TOTAL_VALUES &&
        reader->total.byte_count <= (double)(CONDITIONS_MAX_TOTAL_MEBIBYTES * MEBIBYTE))
        return true;
    return fail(error,
                "the sessions' conditions exceed the total limit of %d rows, %d values or %d MiB "
                "of text. To repeat a session, give it a 'count', which is counted once",
                CONDITIONS_MAX_TOTAL_ROWS, CONDITIONS_MAX_TOTAL_VALUES,
                CONDITIONS_MAX_TOTAL_MEBIBYTES);
}

/* Called before the rows are built. */
static bool reserve_rows(ConditionsReader *reader, Conditions *conditions, Size size,
                         GError **error)
{
    add_size(&conditions->size, size);
    if (conditions->size.row_count > CONDITIONS_MAX_ROWS)
        return fail(error, "the session has %.10g conditions; the limit is %d",
                    conditions->size.row_count, CONDITIONS_MAX_ROWS);
    return add_to_total(reader, size, error);
}

static const char **allocate_strings(Conditions *conditions, size_t count)
{
    const char **strings = g_new0(const char *, count + 1);
    g_ptr_array_add(conditions->blocks, (void *)strings);
    return strings;
}

/* Returns the folded name. */
static const char *add_column(Conditions *conditions, const char *typed_name)
{
    g_autofree char *folded = text_fold(typed_name);
    char *name = g_string_chunk_insert_const(conditions->strings, folded);
    if (strcmp(name, TARGET) != 0 && g_hash_table_add(conditions->column_names, name))
        g_ptr_array_add(conditions->columns, name);
    return name;
}

static const char *find_value(const Row *row, const char *column)
{
    for (int i = 0; row->names[i]; i++)
        if (strcmp(row->names[i], column) == 0)
            return row->values[i];
    return NULL;
}

static bool has_name(const Row *row, const char *column)
{
    return g_strv_contains(row->names, column);
}

static bool reject_target(const ConditionsReader *reader, const char *typed_target, GError **error)
{
    g_autoptr(GString) responses = g_string_new(NULL);
    for (int i = 0; i < reader->key_map.count; i++)
        g_string_append_printf(responses, "%s, ", reader->key_map.names[i]);
    return fail(error,
                "the target is '%s', which is not a response under 'keys' (%sor none). If another "
                "column has the correct responses, name it as 'target_column'",
                typed_target, responses->str);
}

static bool add_row(const ConditionsReader *reader, Conditions *conditions, Row row, GError **error)
{
    const char *column = conditions->target_column ? conditions->target_column : TARGET;
    const char *typed_target = find_value(&row, column);
    if (conditions->target_column && !has_name(&row, column))
        return fail(error, "'target_column' names '%s', but there is no such column", column);
    if (conditions->target_column && !typed_target)
        typed_target = "";
    if (!conditions->target_column && has_name(&row, column) && (!typed_target || !*typed_target))
        return fail(error, "the target is missing; write 'none' if no key press is "
                           "correct. " RECORDS_COMMENT_ADVICE);
    if (typed_target) {
        g_autofree char *target =
            target_normalize(reader->key_map, typed_target, conditions->target_column != NULL);
        if (!target_is_known(reader->key_map, target))
            return reject_target(reader, typed_target, error);
        row.target = g_string_chunk_insert_const(conditions->strings, target);
    }
    g_array_append_val(conditions->rows, row);
    return true;
}

static Size measure_records(const Records *records)
{
    Size size = {
        .row_count = records->row_count,
        .value_count = (double)records->row_count * records->column_count,
    };
    if (size.value_count > CONDITIONS_MAX_TOTAL_VALUES)
        return size;
    for (int column = 0; column < records->column_count; column++) {
        size.byte_count += (double)strlen(records->columns[column]) * records->row_count;
        for (int row = 0; row < records->row_count; row++)
            size.byte_count += (double)strlen(records_get_text(records, row, column));
    }
    return size;
}

/* The set's hash has a file's target after its other columns. */
static int get_file_column(const Records *records, int target_index, int position)
{
    if (target_index < 0 || position < target_index)
        return position;
    return position == records->column_count - 1 ? target_index : position + 1;
}

static bool add_file_rows(ConditionsReader *reader, Conditions *conditions, const char *name,
                          GError **error)
{
    g_autoptr(Records) records =
        conditions_file_read(reader->protocol_text,
                             &(ConditionsFile){.directory = reader->directory,
                                               .name = name,
                                               .key_map = reader->key_map,
                                               .target_column = conditions->target_column},
                             error);
    if (!records || !reserve_rows(reader, conditions, measure_records(records), error))
        return false;
    size_t column_count = (size_t)records->column_count;
    int target_index = records_find_column(records, TARGET);
    const char **names = allocate_strings(conditions, column_count);
    for (int i = 0; i < records->column_count; i++)
        names[i] =
            add_column(conditions, records->columns[get_file_column(records, target_index, i)]);

    const char **values = allocate_strings(conditions, (size_t)records->row_count * column_count);
    for (int r = 0; r < records->row_count; r++, values += column_count) {
        for (int i = 0; i < records->column_count; i++) {
            const char *text =
                records_get_text(records, r, get_file_column(records, target_index, i));
            values[i] = *text ? g_string_chunk_insert(conditions->strings, text) : NULL;
        }
        g_autofree char *location = g_strdup_printf("%s:%d", name, records_get_line(records, r));
        Row row = {
            .location = g_string_chunk_insert(conditions->strings, location),
            .names = names,
            .values = values,
        };
        if (!add_row(reader, conditions, row, error)) {
            g_prefix_error(error, "%s: ", location);
            return false;
        }
    }
    return true;
}

static const char *get_cell_text(ConfigNode list, int index)
{
    ConfigNode item = config_get_item(list, index);
    return config_is_quoted_empty(item) ? "" : config_get_text(item, "");
}

static Size measure_combinations(ConfigNode fields, int field_count)
{
    double row_count = 1;
    double mean_row_bytes = 0;
    for (int i = 0; i < field_count; i++) {
        ConfigNode values = config_get_value_at(fields, i);
        int value_count = config_count_items(values);
        const char *name = config_get_text(config_get_key_at(fields, i), "");
        if (value_count == 0)
            config_reject(values, "'%s' has no values, so there are no conditions", name);
        row_count *= value_count;
        mean_row_bytes += (double)strlen(name);
        for (int v = 0; v < value_count; v++)
            mean_row_bytes += (double)strlen(get_cell_text(values, v)) / value_count;
    }
    return (Size){
        .row_count = row_count,
        .value_count = row_count * field_count,
        .byte_count = row_count * mean_row_bytes,
    };
}

/* Adds a row for every combination of the fields' values. The first field changes fastest. */
static bool add_combinations(ConditionsReader *reader, Conditions *conditions, ConfigNode fields,
                             GError **error)
{
    int field_count = config_check_mapping(fields);
    Size size = measure_combinations(fields, field_count);
    if (config_has_error(fields.document) || !reserve_rows(reader, conditions, size, error))
        return false;
    const char **names = allocate_strings(conditions, (size_t)field_count);
    for (int i = 0; i < field_count; i++)
        names[i] = add_column(conditions, config_get_text(config_get_key_at(fields, i), ""));

    const char *location = config_get_location(fields);
    const char **values = allocate_strings(conditions, (size_t)size.value_count);
    for (int r = 0; r < (int)size.row_count; r++, values += field_count) {
        int quotient = r;
        for (int i = 0; i < field_count; i++) {
            ConfigNode list = config_get_value_at(fields, i);
            int value_count = config_count_items(list);
            values[i] = get_cell_text(list, quotient % value_count);
            quotient /= value_count;
        }
        Row row = {.location = location, .names = names, .values = values};
        if (!add_row(reader, conditions, row, error))
            return false;
    }
    return true;
}

/* The hash is of the rows as a compact JSON array of objects. Stored studies depend on its form.
 * A right answer that does not follow from the column "target" alone has the key "". */
static char *compute_set_name(const Conditions *conditions)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    for (unsigned r = 0; r < conditions->rows->len; r++) {
        const Row *row = &g_array_index(conditions->rows, Row, r);
        g_autoptr(json_t) object = json_object();
        for (int i = 0; row->names[i]; i++)
            if (row->values[i])
                json_object_set_new(object, row->names[i], json_string(row->values[i]));
        const char *typed_target = find_value(row, TARGET);
        g_autofree char *folded_target = typed_target ? text_fold(typed_target) : NULL;
        if (g_strcmp0(folded_target, row->target) != 0)
            json_object_set_new(object, "", json_string(row->target));
        g_autofree char *text = json_serialize(object);
        g_checksum_update(checksum, (const guchar *)(r == 0 ? "[" : ","), 1);
        g_checksum_update(checksum, (const guchar *)text, -1);
    }
    g_checksum_update(checksum, (const guchar *)"]", 1);
    return g_strdup_printf("conditions-%.12s", g_checksum_get_string(checksum));
}

static Conditions *build_conditions(ConditionsReader *reader, ConfigNode sources,
                                    const char *target_column)
{
    g_autoptr(Conditions) conditions = conditions_new(target_column);
    if (!sources.node) {
        const char **no_fields = allocate_strings(conditions, 0);
        Row row = {.location = "(no conditions)", .names = no_fields, .values = no_fields};
        g_array_append_val(conditions->rows, row);
    }
    for (int i = 0; i < config_count_items(sources); i++) {
        ConfigNode source = config_get_item(sources, i);
        g_autoptr(GError) error = NULL;
        if (config_is_mapping(source))
            add_combinations(reader, conditions, source, &error);
        else
            add_file_rows(reader, conditions, config_get_text(source, ""), &error);
        if (error)
            config_reject(source, "%s", error->message);
        if (config_has_error(sources.document))
            return NULL;
    }
    if (conditions->rows->len == 0) {
        config_reject(sources, "there are no conditions");
        return NULL;
    }
    g_ptr_array_add(conditions->columns, NULL);
    conditions->set_name = compute_set_name(conditions);
    return g_steal_pointer(&conditions);
}

/* Equal for sessions that name the same files, or alias the same mappings. */
static char *identify_sources(ConfigNode sources, const char *target_column)
{
    GString *key = g_string_new(target_column);
    g_string_append_printf(key, "\n%s\n", sources.node ? "listed" : "absent");
    for (int i = 0; i < config_count_items(sources); i++) {
        ConfigNode source = config_get_item(sources, i);
        if (config_is_mapping(source))
            g_string_append_printf(key, "mapping %p\n", (void *)source.node);
        else
            g_string_append_printf(key, "file %s\n", config_get_text(source, ""));
    }
    return g_string_free(key, false);
}

const Conditions *conditions_reader_parse(ConditionsReader *reader, ConfigNode sources,
                                          const char *target_column)
{
    g_autofree char *key = identify_sources(sources, target_column);
    if (config_has_error(sources.document))
        return NULL;
    Conditions *conditions = g_hash_table_lookup(reader->cache, key);
    if (!conditions) {
        conditions = build_conditions(reader, sources, target_column);
        if (conditions)
            g_hash_table_insert(reader->cache, g_steal_pointer(&key), conditions);
        return conditions;
    }
    g_autoptr(GError) error = NULL;
    if (add_to_total(reader, conditions->size, &error))
        return conditions;
    config_reject(sources, "%s", error->message);
    return NULL;
}

static const Row *get_row(const Conditions *conditions, int row)
{
    return &g_array_index(conditions->rows, Row, row);
}

int conditions_get_row_count(const Conditions *conditions)
{
    return (int)conditions->rows->len;
}

const char *const *conditions_get_columns(const Conditions *conditions)
{
    return (const char *const *)conditions->columns->pdata;
}

const char *conditions_get_set_name(const Conditions *conditions)
{
    return conditions->set_name;
}

const char *conditions_get_location(const Conditions *conditions, int row)
{
    return get_row(conditions, row)->location;
}

const char *conditions_get_target(const Conditions *conditions, int row)
{
    return get_row(conditions, row)->target;
}

const char *conditions_get_value(const Conditions *conditions, int row, const char *column)
{
    const char *value = find_value(get_row(conditions, row), column);
    if (value)
        return value;
    return g_hash_table_contains(conditions->column_names, column) ? "" : NULL;
}

bool conditions_have_targets(const Conditions *conditions)
{
    for (int row = 0; row < conditions_get_row_count(conditions); row++)
        if (conditions_get_target(conditions, row))
            return true;
    return false;
}

json_t *conditions_get_stored_fields(const Conditions *conditions, int row)
{
    const Row *source = get_row(conditions, row);
    json_t *fields = json_object();
    for (int i = 0; source->names[i]; i++)
        if (source->values[i])
            json_object_set_new(fields, source->names[i], json_string(source->values[i]));
    if (source->target && g_strcmp0(json_get_string(fields, TARGET), source->target) == 0)
        json_object_del(fields, TARGET);
    return fields;
}
