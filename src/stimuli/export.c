#include "stimuli/export.h"

#include "base/file.h"
#include "formats/csv_writer.h"
#include "image/codec.h"
#include "image/png_encoder.h"
#include "store/stimuli.h"

#include <string.h>

/* The stored name with the extension .png, confined to the directory, and numbered if it is in use.
 * `used_names` owns the result, and has the last number tried for each name. */
static const char *choose_file_name(const char *stored_name, GHashTable *used_names)
{
    g_autofree char *confined_path = g_canonicalize_filename(stored_name, "/");
    char *stem = confined_path + strspn(confined_path, "/");
    if (image_has_image_extension(stem))
        *strrchr(stem, '.') = '\0';
    char *name = g_strconcat(stem, ".png", NULL);
    int *last_number = g_hash_table_lookup(used_names, name);
    while (g_hash_table_contains(used_names, name)) {
        g_free(name);
        name = g_strdup_printf("%s-%d.png", stem, ++*last_number);
    }
    g_hash_table_insert(used_names, name, g_memdup2(&(int){1}, sizeof(int)));
    return name;
}

static bool check_directory(const char *directory, bool force, GError **error)
{
    g_autoptr(GDir) existing = g_dir_open(directory, 0, NULL);
    if (!force && existing && g_dir_read_name(existing))
        return fail_with_code(error, ERROR_EXISTS,
                              "%s is not empty; choose another directory, or pass --force",
                              directory);
    return file_make_directory(directory, error);
}

static bool write_image(const Image *image, const char *directory, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    return file_make_directory(parent, error) && image_write_linear_png(image, path, error);
}

static void append_row(GString *manifest, const char *name, const Stimulus *stimulus,
                       const json_t *columns)
{
    /* A row that starts with '#' could be a comment. */
    g_autofree char *relative_path = g_strconcat(name[0] == '#' ? "./" : "", name, NULL);
    csv_add_text(manifest, relative_path);
    csv_add_text(manifest, stimulus->target);
    for (size_t i = 0; i < json_array_size(columns); i++) {
        const char *column = json_string_value(json_array_get(columns, i));
        csv_add_text(manifest, json_get_string(stimulus->fields, column));
    }
    csv_end_row(manifest);
}

bool stimuli_export(Study *study, const char *set, const char *directory, bool force,
                    int *stimulus_count, GError **error)
{
    int64_t set_id = stimuli_require_images(study, set, error);
    if (!set_id || !check_directory(directory, force, error))
        return false;
    g_autoptr(json_t) columns = stimuli_list_columns(study, set_id);
    g_autoptr(GString) manifest = g_string_new("file,target,");
    for (size_t i = 0; i < json_array_size(columns); i++)
        csv_add_text(manifest, json_string_value(json_array_get(columns, i)));
    csv_end_row(manifest);

    g_autoptr(GArray) ids = stimuli_list_ids(study, set_id);
    g_autoptr(GHashTable) used_names =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (unsigned i = 0; i < ids->len; i++) {
        g_autoptr(Stimulus) stimulus = stimuli_load(study, g_array_index(ids, int64_t, i), error);
        if (!stimulus)
            return false;
        const char *name = choose_file_name(stimulus->file, used_names);
        if (!write_image(stimulus->image, directory, name, error))
            return false;
        append_row(manifest, name, stimulus, columns);
    }
    *stimulus_count = (int)ids->len;
    g_autofree char *path = g_build_filename(directory, "manifest.csv", NULL);
    return study_check_error(study, error) && file_sync(directory, error) &&
           file_write_durably(path, manifest->str, manifest->len, error);
}
