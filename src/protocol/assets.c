#include "protocol/assets.h"

#include "base/file.h"

#include <string.h>

#define HEADER "\n#> file: "
#define LINE_PREFIX "\n#| "

enum {
    LINE_LENGTH = 76,
    DRAW_COUNT = 4000, /* of the variables, over all conditions of a session */
};

typedef struct {
    ConfigNode node;
    TextSetting setting;
    AssetFilter filter;
} Reference;

struct AssetStore {
    GArray *references;
    GHashTable *files; /* GBytes, by name */
    GString *protocol_text;
    int64_t total_bytes;
};

AssetStore *asset_store_new(void)
{
    AssetStore *store = g_new(AssetStore, 1);
    *store = (AssetStore){
        .references = g_array_new(false, false, sizeof(Reference)),
        .files =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref),
        .protocol_text = g_string_new(NULL),
    };
    return store;
}

void asset_store_free(AssetStore *store)
{
    g_array_unref(store->references);
    g_hash_table_unref(store->files);
    g_string_free(store->protocol_text, true);
    g_free(store);
}

void assets_register(Protocol *protocol, ConfigNode node, const TextSetting *setting,
                     AssetFilter filter)
{
    Reference reference = {.node = node, .setting = *setting, .filter = filter};
    if (node.node)
        g_array_append_val(protocol->assets->references, reference);
}

/* NULL if the text has no copy. */
static GBytes *extract_copy(const char *protocol_text, const char *name)
{
    g_autofree char *header_line = g_strconcat(HEADER, name, "\n", NULL);
    const char *start = strstr(protocol_text, header_line);
    if (!start)
        return NULL;
    start += strlen(header_line) - 1;
    const char *end = start;
    while (strncmp(end, LINE_PREFIX, strlen(LINE_PREFIX)) == 0)
        end += 1 + strcspn(end + 1, "\n");
    /* The decoder skips the characters of LINE_PREFIX. */
    g_autofree char *encoded = g_strndup(start, (size_t)(end - start));
    size_t size = 0;
    guchar *data = g_base64_decode(encoded, &size);
    return g_bytes_new_take(data, size);
}

static void append_copy(GString *protocol_text, const char *name, GBytes *bytes)
{
    g_autofree char *encoded =
        g_base64_encode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    g_string_append_printf(protocol_text, HEADER "%s", name);
    size_t length = strlen(encoded);
    for (size_t start = 0; start < length; start += LINE_LENGTH) {
        g_string_append(protocol_text, LINE_PREFIX);
        g_string_append_len(protocol_text, encoded + start,
                            (gssize)MIN(length - start, LINE_LENGTH));
    }
    g_string_append_c(protocol_text, '\n');
}

static GBytes *read_and_embed(AssetStore *store, const char *directory, const char *name,
                              GError **error)
{
    /* It would end the comment that holds the name. */
    if (g_regex_match_simple("[\\p{Cc}\\p{Zl}\\p{Zp}]", name, 0, 0)) {
        fail(error, "a file's name cannot contain a line break or a control character");
        return NULL;
    }
    g_autofree char *relative_path = g_strdelimit(g_strdup(name), "\\", '/');
    g_autofree char *path = g_canonicalize_filename(relative_path, directory);
    g_autoptr(GBytes) bytes = file_read(path, ASSET_MAX_MEBIBYTES * MEBIBYTE, error);
    if (!bytes)
        return NULL;
    store->total_bytes += (int64_t)g_bytes_get_size(bytes);
    if (store->total_bytes > ASSETS_MAX_TOTAL_MEBIBYTES * MEBIBYTE) {
        fail_with_code(error, ERROR_LIMIT,
                       "with '%s', the protocol's files exceed the total limit of %d MiB", name,
                       ASSETS_MAX_TOTAL_MEBIBYTES);
        return NULL;
    }
    append_copy(store->protocol_text, name, bytes);
    return g_steal_pointer(&bytes);
}

static void load_file(const Protocol *protocol, const Reference *reference, const char *name,
                      const char *directory)
{
    AssetStore *store = protocol->assets;
    if (!*name || g_hash_table_contains(store->files, name) ||
        (reference->filter && !reference->filter(name)) || config_has_error(protocol->document))
        return;
    g_autoptr(GError) error = NULL;
    GBytes *bytes = extract_copy(protocol->text, name);
    if (!bytes)
        bytes = read_and_embed(store, directory, name, &error);
    if (bytes)
        g_hash_table_insert(store->files, g_strdup(name), bytes);
    else
        config_reject(reference->node, "%s", error->message);
}

/* Without conditions, all fields become undefined. */
static void bind_row(const Protocol *protocol, const Conditions *conditions, int row)
{
    const FieldTable *table = protocol->compiler.fields;
    for (int i = 0; i < field_table_count(table); i++) {
        Field *field = field_table_get(table, i);
        field_set_text(field,
                       conditions ? conditions_get_value(conditions, row, field->name) : NULL);
    }
}

/* False if the setting needs a field that is undefined. */
static bool load_current_file(const Protocol *protocol, const Reference *reference,
                              const char *directory)
{
    g_autoptr(GString) buffer = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    load_file(protocol, reference, text_setting_evaluate(&reference->setting, true, buffer, &error),
              directory);
    return !error;
}

static void load_session_files(const Protocol *protocol, const Reference *reference,
                               const Conditions *conditions, const char *directory)
{
    int row_count = conditions ? conditions_get_row_count(conditions) : 1;
    int draw_count = protocol->variables.count ? 1 + DRAW_COUNT / row_count : 0;
    for (int row = 0; row < row_count; row++) {
        bind_row(protocol, conditions, row);
        if (load_current_file(protocol, reference, directory))
            continue;
        for (int i = 0; i < draw_count; i++) {
            uint64_t seed = (uint64_t)row * DRAW_COUNT + (uint64_t)i;
            VariableDraw draw = {.seed = seed, .slot_index = i};
            if (variables_draw(&protocol->variables, draw, NULL))
                load_current_file(protocol, reference, directory);
        }
    }
    bind_row(protocol, NULL, 0);
}

static void load_reference(const Protocol *protocol, const Reference *reference,
                           const char *directory)
{
    if (!reference->setting.source.template) {
        load_current_file(protocol, reference, directory);
        return;
    }
    const SessionSpec *sessions = protocol->sessions;
    for (int i = 0; i < protocol->session_count; i++)
        if (i == 0 || sessions[i].conditions != sessions[i - 1].conditions)
            load_session_files(protocol, reference, sessions[i].conditions, directory);
}

void assets_load(Protocol *protocol, ConfigNode files, const char *directory)
{
    AssetStore *store = protocol->assets;
    g_string_assign(store->protocol_text, protocol->text);
    for (int i = 0; i < config_count_items(files); i++) {
        Reference reference = {.node = config_get_item(files, i)};
        load_file(protocol, &reference, config_get_text(reference.node, ""), directory);
    }
    for (unsigned i = 0; i < store->references->len && !config_has_error(protocol->document); i++)
        load_reference(protocol, &g_array_index(store->references, Reference, i), directory);
    protocol->text = store->protocol_text->str;
}

GBytes *assets_get(const Protocol *protocol, const char *name, GError **error)
{
    GBytes *bytes = g_hash_table_lookup(protocol->assets->files, name);
    if (!bytes)
        fail(error,
             "the file '%s' is not stored with the protocol, because no condition or variable "
             "names it. List it under 'files'",
             name);
    return bytes;
}
