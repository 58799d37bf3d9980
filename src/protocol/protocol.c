#include "protocol/protocol.h"

#include "base/file.h"
#include "formats/yaml_text.h"
#include "protocol/assets.h"
#include "protocol/background.h"
#include "protocol/color_usage.h"
#include "protocol/parse_analyses.h"
#include "protocol/parse_common.h"
#include "protocol/parse_items.h"
#include "protocol/parse_peripherals.h"
#include "protocol/parse_responses.h"
#include "protocol/parse_sessions.h"
#include "protocol/parse_simulation.h"
#include "protocol/parse_trials.h"
#include "protocol/parse_variables.h"
#include "protocol/protocol_paths.h"
#include "protocol/schema/top_level.h"

/* Contrasts and luminances near threshold lie between two codes of the framebuffer. */
static bool needs_dither(const Protocol *protocol)
{
    for (const Item *item = protocol->items; item < protocol->items + protocol->item_count; item++)
        if (item_needs_dither(item))
            return true;
    for (int i = 0; i < protocol->trial_kind_count; i++) {
        const TrialKind *kind = &protocol->trial_kinds[i];
        for (int j = 0; j < kind->phase_count; j++)
            if (color_setting_needs_dither(phase_get_background(protocol, &kind->phases[j])))
                return true;
    }
    return protocol_get_color_usage(protocol) == COLOR_USAGE_CALIBRATED;
}

static Protocol *create_protocol(const char *text, ConfigDocument *document)
{
    Protocol *protocol = g_new0(Protocol, 1);
    protocol->document = document;
    protocol->compiler = (SettingCompiler){
        .fields = field_table_new(),
        .templates =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)template_free),
        .strings = g_string_chunk_new(1024),
        /* format-2.sql adds this mark to stored texts in which a dollar sign is literal. */
        .has_fields = !g_str_has_suffix(text, "\n#> no fields\n"),
    };
    protocol->level = field_table_intern(protocol->compiler.fields, "level");
    protocol->assets = asset_store_new();
    protocol->allocations = g_ptr_array_new_with_free_func(g_free);
    return protocol;
}

Protocol *protocol_parse(const char *file_name, const char *text, GError **error)
{
    ConfigDocument *document = config_parse(file_name, text, error);
    if (!document)
        return NULL;
    g_autoptr(Protocol) protocol = create_protocol(text, document);
    ConfigNode root = config_get_root(document);
    config_check_settings(root, &PROTOCOL_SCHEMA, NULL);
    protocol->name = config_get_text(config_require_member(root, "name"), "");
    parse_top_level_keys(protocol, config_get_member(root, "keys"));
    parse_field_list(protocol, protocol->tabulate, config_get_member(root, "tabulate"));
    variables_compile(&protocol->variables, &protocol->compiler,
                      config_get_member(root, "variables"));
    bool is_target_drawn = variables_find(&protocol->variables, "target") != NULL;
    protocol->target =
        field_table_intern(protocol->compiler.fields, is_target_drawn ? "target" : "{target}");
    protocol->background = background_compile(&protocol->compiler, root);
    parse_items(protocol, config_get_member(root, "items"));
    parse_trial_kinds(protocol, config_require_member(root, "trials"));
    parse_feedback(protocol, config_get_member(root, "feedback"));

    g_autofree char *path = g_canonicalize_filename(file_name, NULL);
    g_autofree char *directory = g_path_get_dirname(path);
    protocol->file_path = g_string_chunk_insert(protocol->compiler.strings, path);
    protocol->file_text = g_string_chunk_insert(protocol->compiler.strings, text);
    g_autofree char *experiment_text = parse_experiment_text(root, text);
    protocol->conditions_reader =
        conditions_reader_new(experiment_text, directory, protocol_get_key_map(protocol));
    parse_top_level_peripherals(protocol, root);
    parse_sessions(protocol, root);
    ConfigNode dither = config_get_member(root, "dither");
    protocol->is_dither_explicit = dither.node != NULL;
    protocol->dither = config_get_boolean(dither, needs_dither(protocol));
    parse_simulation(protocol, config_get_member(root, "simulated_observer"));
    protocol->text = conditions_reader_get_protocol_text(protocol->conditions_reader);
    assets_load(protocol, config_get_member(root, "files"), directory);
    return config_take_error(document, error) ? g_steal_pointer(&protocol) : NULL;
}

bool protocol_matches_text(const Protocol *protocol, const char *stored_text)
{
    if (!config_get_member(config_get_root(protocol->document), "analyses").node)
        return g_str_equal(protocol->text, stored_text);
    /* Embedded files are comments too. */
    return yaml_text_has_same_values(protocol->text, stored_text) &&
           g_strcmp0(strstr(protocol->text, "\n#> "), strstr(stored_text, "\n#> ")) == 0;
}

Protocol *protocol_load(const char *name, GError **error)
{
    g_autofree char *path = protocol_find_file(name, error);
    g_autofree char *text = path ? file_read_text(path, MEBIBYTE, error) : NULL;
    return text ? protocol_parse(path, text, error) : NULL;
}

void protocol_free(Protocol *protocol)
{
    if (!protocol)
        return;
    variables_clear(&protocol->variables);
    for (int i = 0; i < protocol->item_count; i++)
        item_clear(&protocol->items[i]);
    conditions_reader_free(protocol->conditions_reader);
    asset_store_free(protocol->assets);
    g_ptr_array_unref(protocol->allocations);
    g_hash_table_unref(protocol->compiler.templates);
    field_table_free(protocol->compiler.fields);
    g_string_chunk_free(protocol->compiler.strings);
    config_free(protocol->document);
    g_free(protocol);
}
