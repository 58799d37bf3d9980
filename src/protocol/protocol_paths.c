#include "protocol/protocol_paths.h"

#include "base/file.h"
#include "base/suggestion.h"

#include <string.h>

#define EXTENSION ".yaml"

char **protocol_list_shipped(void)
{
    g_autofree char *directory = file_get_data_path("protocols");
    g_autoptr(GPtrArray) files = file_list_recursive(directory, NULL);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (unsigned i = 0; files && i < files->len; i++) {
        char *file = files->pdata[i];
        if (!g_str_has_suffix(file, EXTENSION))
            continue;
        file[strlen(file) - strlen(EXTENSION)] = '\0';
        g_strv_builder_add(names, file);
    }
    return g_strv_builder_end(names);
}

static char *get_shipped_path(const char *name)
{
    g_autofree char *relative_path = g_str_has_prefix(name, "protocols/")
                                         ? g_strdup(name)
                                         : g_strconcat("protocols/", name, EXTENSION, NULL);
    g_autofree char *path = file_get_data_path(relative_path);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&path) : NULL;
}

char *protocol_find_shipped(const char *name, GError **error)
{
    char *path = get_shipped_path(name);
    if (path)
        return path;
    g_auto(GStrv) names = protocol_list_shipped();
    fail_with_code(error, ERROR_NOT_FOUND,
                   "no shipped protocol is called '%s'%s; 'tachisto new' lists them", name,
                   suggestion_format(name, (const char *const *)names));
    return NULL;
}

/* The YAML files in the directory of `path`, and then the shipped protocols. */
static char **list_candidates(const char *path)
{
    g_autoptr(GStrvBuilder) candidates = g_strv_builder_new();
    g_autofree char *directory = g_path_get_dirname(path);
    g_autoptr(GDir) entries = g_dir_open(directory, 0, NULL);
    for (const char *entry = NULL; entries && (entry = g_dir_read_name(entries));) {
        g_autofree char *sibling = g_build_filename(directory, entry, NULL);
        if (g_str_has_suffix(entry, EXTENSION) || g_str_has_suffix(entry, ".yml"))
            g_strv_builder_add(candidates, strchr(path, '/') ? sibling : entry);
    }
    g_auto(GStrv) shipped = protocol_list_shipped();
    g_strv_builder_addv(candidates, (const char **)shipped);
    return g_strv_builder_end(candidates);
}

char *protocol_find_file(const char *name, GError **error)
{
    bool exists = g_file_test(name, G_FILE_TEST_EXISTS);
    if (exists && !g_file_test(name, G_FILE_TEST_IS_DIR))
        return g_strdup(name);
    /* A missing "mine.yaml" must not be taken for a shipped file of the same name. */
    char *shipped = get_shipped_path(name);
    if (shipped || exists)
        return shipped ? shipped : g_strdup(name);
    g_auto(GStrv) candidates = list_candidates(name);
    fail_with_code(error, ERROR_NOT_FOUND, "%s: no such file or shipped protocol%s", name,
                   suggestion_format(name, (const char *const *)candidates));
    return NULL;
}

static void add_dependency(GPtrArray *paths, const char *name)
{
    char *path = g_strdelimit(g_strdup(name), "\\", '/');
    if (g_ptr_array_find_with_equal_func(paths, path, g_str_equal, NULL))
        g_free(path);
    else
        g_ptr_array_add(paths, path);
}

char **protocol_list_dependencies(const Protocol *protocol)
{
    GPtrArray *paths = g_ptr_array_new();
    /* Each embedded file has the header "#> KIND: NAME". */
    for (const char *header = strstr(protocol->text, "\n#> "); header;
         header = strstr(header + 1, "\n#> ")) {
        g_autofree char *line = g_strndup(header + 1, strcspn(header + 1, "\n"));
        const char *separator = strstr(line, ": ");
        if (separator)
            add_dependency(paths, separator + 2);
    }
    g_autofree char *directory = g_path_get_dirname(protocol->file_path);
    for (int i = 0; i < protocol->session_count; i++) {
        for (const char *const *word = protocol->sessions[i].external.argv; word && *word; word++) {
            g_autofree char *path = g_build_filename(directory, *word, NULL);
            if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
                add_dependency(paths, *word);
        }
    }
    g_ptr_array_add(paths, NULL);
    return (char **)g_ptr_array_free(paths, false);
}
