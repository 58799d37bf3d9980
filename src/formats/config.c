#include "formats/config.h"

#include "base/suggestion.h"
#include "formats/cell.h"
#include "formats/yaml_loader.h"

struct ConfigDocument {
    char *name;
    yaml_document_t yaml;
    GStringChunk *locations;
    GError *error;
};

ConfigDocument *config_parse(const char *name, const char *text, GError **error)
{
    g_autoptr(ConfigDocument) document = g_new0(ConfigDocument, 1);
    document->name = g_strdup(name);
    document->locations = g_string_chunk_new(256);
    return yaml_load_document(name, text, &document->yaml, error) ? g_steal_pointer(&document)
                                                                  : NULL;
}

void config_free(ConfigDocument *document)
{
    if (!document)
        return;
    yaml_document_delete(&document->yaml);
    g_string_chunk_free(document->locations);
    g_clear_error(&document->error);
    g_free(document->name);
    g_free(document);
}

ConfigNode config_get_root(ConfigDocument *document)
{
    return (ConfigNode){.document = document, .node = yaml_document_get_root_node(&document->yaml)};
}

bool config_has_error(const ConfigDocument *document)
{
    return document->error != NULL;
}

bool config_take_error(ConfigDocument *document, GError **error)
{
    return error_propagate(error, g_steal_pointer(&document->error));
}

const char *config_get_location(ConfigNode node)
{
    yaml_mark_t mark = node.node ? node.node->start_mark : (yaml_mark_t){};
    g_autofree char *location =
        g_strdup_printf("%s:%zu:%zu", node.document->name, mark.line + 1, mark.column + 1);
    return g_string_chunk_insert_const(node.document->locations, location);
}

void config_reject(ConfigNode node, const char *format, ...)
{
    if (node.document->error)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fail(&node.document->error, "%s: %s", config_get_location(node), cause);
}

static bool has_type(ConfigNode node, yaml_node_type_t type)
{
    return node.node && node.node->type == type;
}

bool config_is_empty(ConfigNode node)
{
    return has_type(node, YAML_SCALAR_NODE) && !*node.node->data.scalar.value;
}

bool config_is_mapping(ConfigNode node)
{
    return has_type(node, YAML_MAPPING_NODE);
}

bool config_is_list(ConfigNode node)
{
    return has_type(node, YAML_SEQUENCE_NODE);
}

/* An id of 0 gives an absent node. */
static ConfigNode get_node(ConfigDocument *document, int id)
{
    return (ConfigNode){.document = document, .node = yaml_document_get_node(&document->yaml, id)};
}

int config_count_pairs(ConfigNode mapping)
{
    if (!config_is_mapping(mapping))
        return 0;
    return (int)(mapping.node->data.mapping.pairs.top - mapping.node->data.mapping.pairs.start);
}

ConfigNode config_get_key_at(ConfigNode mapping, int index)
{
    return get_node(mapping.document, mapping.node->data.mapping.pairs.start[index].key);
}

ConfigNode config_get_value_at(ConfigNode mapping, int index)
{
    return get_node(mapping.document, mapping.node->data.mapping.pairs.start[index].value);
}

/* The index of the node's text among `words`, or 0 after rejecting it. */
static int find_word(ConfigNode node, const char *const *words, const char *noun)
{
    const char *word = config_get_text(node, "");
    for (int i = 0; words[i]; i++)
        if (g_ascii_strcasecmp(word, words[i]) == 0)
            return i;
    g_autofree char *listed = g_strjoinv(", ", (char **)words);
    config_reject(node, "unknown %s '%s'%s; the choices here are %s", noun, word,
                  suggestion_format(word, words), listed);
    return 0;
}

static bool has_key_at(ConfigNode mapping, int index, const char *key)
{
    return g_ascii_strcasecmp(key, config_get_text(config_get_key_at(mapping, index), "")) == 0;
}

/* `allowed` may be NULL. */
static int check_keys(ConfigNode mapping, const char *const *allowed)
{
    int count = config_count_pairs(mapping);
    if (mapping.node && !config_is_mapping(mapping))
        config_reject(mapping, "expected settings in the form 'name: value'");
    if (count > CONFIG_MAX_KEYS)
        config_reject(mapping, "has more than %d entries", CONFIG_MAX_KEYS);
    for (int i = 0; i < count && !mapping.document->error; i++) {
        ConfigNode key = config_get_key_at(mapping, i);
        const char *name = config_get_text(key, "");
        if (allowed)
            find_word(key, allowed, "setting");
        for (int earlier = 0; earlier < i; earlier++)
            if (has_key_at(mapping, earlier, name))
                config_reject(key, "'%s' is given twice", name);
    }
    return mapping.document->error ? 0 : count;
}

int config_check_mapping(ConfigNode mapping)
{
    return check_keys(mapping, NULL);
}

int config_check_settings(ConfigNode mapping, const ValueSchema *schema, const char *variant)
{
    if (!mapping.node)
        return 0;
    g_autofree const char **keys = schema_list_keys(schema, variant);
    int count = check_keys(mapping, keys);
    for (const SettingSchema *setting = schema->settings; setting && setting->name; setting++)
        if (setting->is_required && (variant || !setting->variants) &&
            setting_is_in_variant(setting, variant))
            config_require_member(mapping, setting->name);
    return mapping.document->error ? 0 : count;
}

ConfigNode config_get_member(ConfigNode mapping, const char *key)
{
    for (int i = 0; i < config_count_pairs(mapping); i++)
        if (has_key_at(mapping, i, key))
            return config_get_value_at(mapping, i);
    return get_node(mapping.document, 0);
}

ConfigNode config_require_member(ConfigNode mapping, const char *key)
{
    ConfigNode value = config_get_member(mapping, key);
    if (!value.node)
        config_reject(mapping, "'%s' is missing", key);
    return value;
}

int config_count_items(ConfigNode list)
{
    if (!has_type(list, YAML_SEQUENCE_NODE))
        return list.node != NULL;
    return (int)(list.node->data.sequence.items.top - list.node->data.sequence.items.start);
}

int config_count_limited(ConfigNode list, int max_count, const char *noun)
{
    int count = config_count_items(list);
    if (count > max_count)
        config_reject(list, "lists %d %s, and the limit is %d", count, noun, max_count);
    return MIN(count, max_count);
}

ConfigNode config_get_item(ConfigNode list, int index)
{
    if (index >= config_count_items(list))
        return get_node(list.document, 0);
    if (!has_type(list, YAML_SEQUENCE_NODE))
        return list;
    return get_node(list.document, list.node->data.sequence.items.start[index]);
}

const char *config_get_text(ConfigNode node, const char *default_value)
{
    if (!node.node)
        return default_value;
    if (!has_type(node, YAML_SCALAR_NODE))
        config_reject(node, "expected a single value");
    else if (!*node.node->data.scalar.value)
        config_reject(node, "the value is missing");
    else
        return (const char *)node.node->data.scalar.value;
    return default_value;
}

bool config_is_quoted_empty(ConfigNode node)
{
    return has_type(node, YAML_SCALAR_NODE) && !*node.node->data.scalar.value &&
           node.node->data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
}

double config_get_number(ConfigNode node, double min, double max, double default_value)
{
    const char *text = config_get_text(node, NULL);
    double value = 0;
    if (!text)
        return default_value;
    if (cell_parse_number(text, DECIMAL_MARK_UNKNOWN, &value, NULL) && value >= min && value <= max)
        return value;
    config_reject(node, "expected a number from %g to %g, not '%s'", min, max, text);
    return default_value;
}

int config_get_integer(ConfigNode node, int min, int max, int default_value)
{
    const char *text = config_get_text(node, NULL);
    gint64 value = default_value;
    if (!text || g_ascii_string_to_signed(text, 10, min, max, &value, NULL))
        return (int)value;
    config_reject(node, "expected a whole number from %d to %d, not '%s'", min, max, text);
    return default_value;
}

bool config_get_boolean(ConfigNode node, bool default_value)
{
    const char *text = config_get_text(node, NULL);
    bool value = default_value;
    if (!text || cell_parse_boolean(text, &value, NULL))
        return value;
    config_reject(node, "expected true or false, not '%s'", text);
    return default_value;
}

int config_get_choice(ConfigNode node, const char *const *words)
{
    return node.node ? find_word(node, words, "value") : 0;
}

Duration config_get_duration(ConfigNode node, Duration default_value)
{
    const char *text = config_get_text(node, NULL);
    Duration duration = default_value;
    if (!text || duration_parse(text, &duration))
        return duration;
    config_reject(node, "expected a duration such as 100 ms, 1.5 s or 6 frames, not '%s'", text);
    return default_value;
}

Length config_get_length(ConfigNode node, Length default_value)
{
    const char *text = config_get_text(node, NULL);
    Length length = default_value;
    if (!text || length_parse(text, &length))
        return length;
    config_reject(node, "expected a length such as 64 px, 1.5 deg or 56 cm, not '%s'", text);
    return default_value;
}
