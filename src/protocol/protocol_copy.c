#include "protocol/protocol_copy.h"

#include "base/file.h"
#include "base/json.h"
#include "protocol/assets.h"
#include "protocol/protocol.h"
#include "protocol/protocol_paths.h"

#include <string.h>

/* Quoted, unless YAML reads it as the same text without quotes. */
static char *format_name(const char *output_path)
{
    g_autofree char *name = g_filename_display_basename(output_path);
    char *extension = strrchr(name, '.');
    if (extension && extension > name)
        *extension = '\0';
    if (g_regex_match_simple("^\\pL[\\w.-]*$", name, 0, 0))
        return g_steal_pointer(&name);
    g_autoptr(json_t) text = json_string(name);
    return json_dumps(text, JSON_ENCODE_ANY);
}

static GBytes *build_text(const Protocol *protocol, const char *output_path)
{
    g_autofree char *schema = file_get_data_path("schemas/protocol.schema.json");
    g_autofree char *schema_path = g_canonicalize_filename(schema, NULL);
    g_autofree char *name = format_name(output_path);
    g_autofree char *old_line = g_strdup_printf("\nname: %s\n", protocol->name);
    g_autofree char *new_line = g_strdup_printf("\nname: %s\n", name);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "# yaml-language-server: $schema=%s\n%s", schema_path,
                    protocol->file_text);
    g_string_replace(text, old_line, new_line, 1);
    return g_string_free_to_bytes(text);
}

static bool has_contents(const char *path, GBytes *contents)
{
    g_autoptr(GBytes) existing = file_read(path, (int64_t)g_bytes_get_size(contents), NULL);
    return existing && g_bytes_equal(existing, contents);
}

/* Appends to `paths` and `contents` in step. */
static bool add_dependencies(const Protocol *protocol, const char *output_path, bool force,
                             GPtrArray *paths, GPtrArray *contents, GError **error)
{
    g_autofree char *source_directory = g_path_get_dirname(protocol->file_path);
    g_autofree char *output_directory = g_path_get_dirname(output_path);
    g_auto(GStrv) names = protocol_list_dependencies(protocol);
    for (char **name = names; *name; name++) {
        g_autofree char *source = g_build_filename(source_directory, *name, NULL);
        GBytes *bytes = file_read(source, ASSET_MAX_MEBIBYTES * MEBIBYTE, error);
        if (!bytes)
            return false;
        char *path = strchr(output_path, '/') ? g_build_filename(output_directory, *name, NULL)
                                              : g_strdup(*name);
        g_ptr_array_add(contents, bytes);
        g_ptr_array_add(paths, path);
        if (!has_contents(path, bytes) && !file_check_output_path(path, force, error))
            return false;
    }
    return true;
}

char **protocol_copy_shipped(const char *name, const char *output_path, bool force, GError **error)
{
    g_autofree char *source = protocol_find_shipped(name, error);
    g_autoptr(Protocol) protocol = source ? protocol_load(source, error) : NULL;
    if (!protocol || !file_check_output_path(output_path, force, error))
        return NULL;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) contents = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_ptr_array_add(paths, g_strdup(output_path));
    g_ptr_array_add(contents, build_text(protocol, output_path));
    if (!add_dependencies(protocol, output_path, force, paths, contents, error))
        return NULL;
    for (unsigned i = 0; i < paths->len; i++) {
        g_autofree char *directory = g_path_get_dirname(paths->pdata[i]);
        if (!file_make_directory(directory, error) ||
            !file_write_bytes(paths->pdata[i], contents->pdata[i], error))
            return NULL;
    }
    g_ptr_array_add(paths, NULL);
    return (char **)g_ptr_array_free(g_steal_pointer(&paths), false);
}

char *protocol_read_summary(const char *name, GError **error)
{
    g_autofree char *path = protocol_find_shipped(name, error);
    g_autofree char *text = path ? file_read_text(path, MEBIBYTE, error) : NULL;
    if (!text)
        return NULL;
    g_autoptr(GString) joined = g_string_new(text);
    g_string_replace(joined, "\n# ", " ", 0);
    g_autoptr(GRegex) pattern = g_regex_new("\\A# (.*?[.?](?= |\\n)|.*)", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(pattern, joined->str, 0, &match) ? g_match_info_fetch(match, 1)
                                                          : g_strdup("");
}
