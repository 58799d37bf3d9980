#include "observer/network_files.h"

#include "base/file.h"

static char *find_weight_file(const char *directory, const char *name, GError **error)
{
    g_autoptr(GPtrArray) files = file_list_recursive(directory, error);
    if (!files)
        return NULL;
    /* The directory's own name counts too. vgg11_bn and resnet50d are other architectures. */
    g_autofree char *directory_name = g_path_get_basename(directory);
    g_autofree char *pattern = g_strdup_printf("(?<![a-z])%s(?![a-z0-9]|_bn).*safetensors$", name);
    const char *match = NULL;
    for (unsigned i = 0; i < files->len; i++) {
        const char *file = files->pdata[i];
        g_autofree char *path = g_build_filename(directory_name, file, NULL);
        if (!g_regex_match_simple(pattern, path, G_REGEX_CASELESS | G_REGEX_RAW, 0))
            continue;
        if (match) {
            fail(error, "--networks %s has several files for %s: %s and %s. Remove one", directory,
                 name, match, file);
            return NULL;
        }
        match = file;
    }
    if (!match) {
        fail_with_code(error, ERROR_NOT_FOUND,
                       "--networks %s has neither %s.safetensors nor a directory %s with a "
                       ".safetensors file",
                       directory, name, name);
        return NULL;
    }
    return g_build_filename(directory, match, NULL);
}

PretrainedNetwork *network_files_load(NetworkOptions options, ModelKind kind, PlaneSize image_size,
                                      GradientMode gradient_mode, GError **error)
{
    const char *name = model_kind_get_name(kind);
    if (!options.directory) {
        fail_usage(error, "%s requires --networks DIR; docs/models.md says how to get the weights",
                   name);
        return NULL;
    }
    g_autofree char *path = find_weight_file(options.directory, name, error);
    if (!path)
        return NULL;
    g_autoptr(Safetensors) tensors = safetensors_read(path, error);
    if (!tensors)
        return NULL;
    return pretrained_new(model_kind_get_architecture(kind), image_size, tensors, options.precision,
                          gradient_mode, error);
}
