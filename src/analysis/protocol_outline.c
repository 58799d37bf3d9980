#include "analysis/protocol_outline.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

static const char *intern_folded(ProtocolOutline *outline, const char *text)
{
    g_autofree char *folded = text_fold(text);
    return g_string_chunk_insert_const(outline->strings, folded);
}

static bool has_word(ConfigNode mapping, const char *key, const char *word)
{
    return g_ascii_strcasecmp(config_get_text(config_get_member(mapping, key), ""), word) == 0;
}

static GPtrArray *read_choices(ProtocolOutline *outline, ConfigNode keys)
{
    GPtrArray *choices = g_ptr_array_new();
    bool is_mapping = config_is_mapping(keys);
    for (int i = 0; i < (is_mapping ? config_count_pairs(keys) : config_count_items(keys)); i++) {
        ConfigNode name = is_mapping ? config_get_key_at(keys, i) : config_get_item(keys, i);
        g_ptr_array_add(choices, (char *)intern_folded(outline, config_get_text(name, "")));
    }
    return choices;
}

static ResponseValueKind read_kind(ConfigNode response)
{
    if (has_word(response, "type", "hold") || has_word(response, "event", "hold"))
        return GIVES_HOLDS;
    if (has_word(response, "type", "text"))
        return GIVES_TEXT;
    bool is_number = has_word(response, "type", "slider") || has_word(response, "type", "adjust") ||
                     has_word(response, "measure", "angle");
    return is_number ? GIVES_NUMBER : GIVES_CHOICE;
}

static double read_period(ConfigNode response)
{
    if (has_word(response, "measure", "angle"))
        return 360;
    if (!config_get_boolean(config_get_member(response, "circular"), false))
        return 0;
    ConfigNode range = config_get_member(response, "range");
    double min = config_get_number(config_get_item(range, 0), -INFINITY, INFINITY, NAN);
    double max = config_get_number(config_get_item(range, 1), -INFINITY, INFINITY, NAN);
    return fmax(max - min, 0);
}

static bool is_key_response(ConfigNode response)
{
    static const char *const key_types[] = {"key", "release", "hold", NULL};
    g_autofree char *type = text_fold(config_get_text(config_get_member(response, "type"), "key"));
    return g_strv_contains(key_types, type);
}

static void add_response(ProtocolOutline *outline, ConfigNode settings, ConfigNode default_keys)
{
    const char *name =
        intern_folded(outline, config_get_text(config_get_member(settings, "name"), "response"));
    if (protocol_outline_find_response(outline, name))
        return;
    ConfigNode choices = config_get_member(settings, is_key_response(settings) ? "keys" : "items");
    if (is_key_response(settings) && !choices.node)
        choices = default_keys;
    ResponseOutline response = {
        .name = name,
        .kind = read_kind(settings),
        .is_by_keys = is_key_response(settings),
        .period = read_period(settings),
        .is_logarithmic = has_word(settings, "scale", "log"),
        .has_own_target = config_get_member(settings, "target").node != NULL,
        .choices = read_choices(outline, choices),
    };
    g_array_append_val(outline->responses, response);
}

static void read_responses(ProtocolOutline *outline, ConfigNode root)
{
    ConfigNode kinds = config_get_member(root, "trials"), keys = config_get_member(root, "keys");
    bool are_keys_taken = false;
    for (int i = 0; i < config_count_pairs(kinds); i++) {
        ConfigNode phases = config_get_value_at(kinds, i);
        for (int j = 0; j < config_count_items(phases); j++) {
            ConfigNode response = config_get_member(config_get_item(phases, j), "response");
            /* A name alone extends an earlier response. */
            if (!config_is_mapping(response))
                continue;
            are_keys_taken |=
                is_key_response(response) && !config_get_member(response, "keys").node;
            add_response(outline, response, keys);
        }
    }
    /* The top-level keys are a response of their own, unless a phase's response takes them. */
    if (keys.node && !are_keys_taken)
        add_response(outline, (ConfigNode){.document = root.document}, keys);
}

const char *setting_get_implicit_unit(const char *setting, bool is_sound)
{
    static const char *const angles[] = {"orientation", "rotation", "phase", "direction", NULL};
    if (g_str_equal(setting, "frequency"))
        return is_sound ? "Hz" : "cycles/deg";
    return g_strv_contains(angles, setting) ? "deg" : NULL;
}

bool setting_split_field(const char *value, char **field, char **unit)
{
    g_auto(GStrv) parts =
        *value == '$' ? g_regex_split_simple("^\\$\\{?(\\w+)\\}? *([a-zA-Z]*)$", value, 0, 0)
                      : NULL;
    if (!parts || !parts[1])
        return false;
    *field = text_fold(parts[1]);
    *unit = g_strdup(parts[2] ? parts[2] : "");
    return true;
}

/* `setting` is the key that the node stands under. */
/* NOLINTNEXTLINE(misc-no-recursion): the YAML loader limits the depth. */
static void scan_settings(ProtocolOutline *outline, ConfigNode node, const char *setting,
                          bool is_sound)
{
    outline->has_noise |= g_str_equal(setting, "noise") && !is_sound;
    is_sound |= g_str_equal(setting, "sound");
    for (int i = 0; i < config_count_pairs(node); i++)
        scan_settings(outline, config_get_value_at(node, i),
                      intern_folded(outline, config_get_text(config_get_key_at(node, i), "")),
                      is_sound);
    for (int i = 0; config_is_list(node) && i < config_count_items(node); i++)
        scan_settings(outline, config_get_item(node, i), setting, is_sound);

    g_autofree char *field = NULL, *unit = NULL;
    if (!setting_split_field(config_get_text(node, ""), &field, &unit) ||
        g_hash_table_contains(outline->field_uses, field))
        return;
    FieldUse use = {.setting = setting,
                    .unit = *unit ? g_string_chunk_insert_const(outline->strings, unit)
                                  : setting_get_implicit_unit(setting, is_sound)};
    g_hash_table_insert(outline->field_uses, (char *)intern_folded(outline, field),
                        g_memdup2(&use, sizeof use));
}

static void clear_response(void *pointer)
{
    g_ptr_array_unref(((ResponseOutline *)pointer)->choices);
}

ProtocolOutline *protocol_outline_new(const char *protocol_text)
{
    ProtocolOutline *outline = g_new(ProtocolOutline, 1);
    *outline = (ProtocolOutline){
        .document = config_parse("(stored protocol)", protocol_text, NULL),
        .responses = g_array_new(false, false, sizeof(ResponseOutline)),
        .field_uses = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
        .strings = g_string_chunk_new(256),
    };
    g_array_set_clear_func(outline->responses, clear_response);
    if (!outline->document)
        return outline;
    ConfigNode root = config_get_root(outline->document);
    read_responses(outline, root);
    scan_settings(outline, config_get_member(root, "items"), "", false);
    scan_settings(outline, config_get_member(root, "trials"), "", false);
    return outline;
}

void protocol_outline_free(ProtocolOutline *outline)
{
    if (!outline)
        return;
    config_free(outline->document);
    g_array_unref(outline->responses);
    g_hash_table_unref(outline->field_uses);
    g_string_chunk_free(outline->strings);
    g_free(outline);
}

const ResponseOutline *protocol_outline_find_response(const ProtocolOutline *outline,
                                                      const char *name)
{
    for (unsigned i = 0; i < outline->responses->len; i++)
        if (g_str_equal(g_array_index(outline->responses, ResponseOutline, i).name, name))
            return &g_array_index(outline->responses, ResponseOutline, i);
    return NULL;
}

const ResponseOutline *protocol_outline_get_main_response(const ProtocolOutline *outline)
{
    const ResponseOutline *responses = (const ResponseOutline *)outline->responses->data;
    const ResponseOutline *main_response = protocol_outline_find_response(outline, "response");
    for (unsigned i = 0; !main_response && i < outline->responses->len; i++)
        if (responses[i].has_own_target)
            main_response = &responses[i];
    return main_response || outline->responses->len == 0 ? main_response : responses;
}

FieldUse protocol_outline_get_field_use(const ProtocolOutline *outline, const char *field)
{
    const FieldUse *use = g_hash_table_lookup(outline->field_uses, field);
    return use ? *use : (FieldUse){};
}
