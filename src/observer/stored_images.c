#include "observer/stored_images.h"

#include "base/file.h"
#include "base/log.h"
#include "image/codec.h"
#include "image/luminance.h"
#include "store/stimuli.h"

typedef struct {
    const StoredImageSource *source;
    GHashTable *images; /* has every hash; an image is NULL until it is loaded */
    const Image *first_image;
    char *first_name;
    unsigned loaded_count, color_count;
    int has_failed; /* atomic */
} ImageLoader;

/* Takes the image if it is needed. Not thread-safe. */
static bool add_image(ImageLoader *self, const char *hash, const Image *image, const char *name,
                      GError **error)
{
    void *loaded = NULL;
    if (!g_hash_table_lookup_extended(self->images, hash, NULL, &loaded) || loaded)
        return true;
    const StoredImageSource *source = self->source;
    const Image *first = self->first_image;
    if (!first &&
        !source->check_image(source->context, image, (int)g_hash_table_size(self->images), error))
        return false;
    if (first && (image->width != first->width || image->height != first->height))
        return fail(
            error,
            "the image %s has %d x %d pixels, but %s has %d x %d, and a fit needs one size. "
            "Choose one experiment with --protocol or, if the study has the trials, use "
            "--pixels replayed",
            name, image->width, image->height, self->first_name, first->width, first->height);
    Image *luminance = image_compute_luminance(image);
    g_hash_table_insert(self->images, g_strdup(hash), luminance);
    self->loaded_count++;
    self->color_count += image->channel_count > 1;
    if (!first) {
        self->first_image = luminance;
        self->first_name = g_strdup(name);
    }
    return true;
}

static bool load_file(ImageLoader *self, const char *path, GError **error)
{
    if (!image_is_image_file(path) || g_atomic_int_get(&self->has_failed))
        return true;
    const char *conversion = NULL;
    g_autoptr(GError) read_error = NULL;
    g_autoptr(Image) image = image_read(path, ENCODING_LINEAR, &conversion, &read_error);
    if (!image) {
        log_warning("skipped %s", read_error->message);
        return true;
    }
    char hash[IMAGE_HASH_SIZE];
    image_compute_hash(image, hash);
    bool ok = true;
#pragma omp critical
    ok = add_image(self, hash, image, path, error);
    if (!ok)
        g_atomic_int_set(&self->has_failed, true);
    return ok;
}

static bool check_all_found(const ImageLoader *self, const GArray *trials, GError **error)
{
    const StoredImageSource *source = self->source;
    unsigned count = g_hash_table_size(self->images);
    for (unsigned i = 0; i < trials->len; i++) {
        const FitTrial *trial = fit_trials_get(trials, i);
        if (g_hash_table_lookup(self->images, trial->image_hash))
            continue;
        fail_with_code(
            error, ERROR_NOT_FOUND,
            "the image %.12s… is not in %s, which lacks %u of the trials' %u images. Give "
            "the directory that 'stimuli export' wrote",
            trial->image_hash, source->directory, count - self->loaded_count, count);
        if (source->log_path)
            g_prefix_error(error, "%s:%d: ", source->log_path, trial->line);
        return false;
    }
    return true;
}

static bool load_directory(ImageLoader *self, const GArray *trials, GError **error)
{
    const char *directory = self->source->directory;
    g_autoptr(GPtrArray) files = file_list_recursive(directory, error);
    if (!files)
        return false;
    ParallelError loop_error = {};
#pragma omp parallel for schedule(dynamic, 64)
    for (unsigned i = 0; i < files->len; i++) {
        g_autofree char *path = g_build_filename(directory, files->pdata[i], NULL);
        GError *file_error = NULL;
        load_file(self, path, &file_error);
        parallel_error_record(&loop_error, i, file_error);
    }
    return parallel_error_propagate(&loop_error, error) && check_all_found(self, trials, error);
}

static bool load_study(ImageLoader *self, const GArray *trials, GError **error)
{
    for (unsigned i = 0; i < trials->len; i++) {
        const FitTrial *trial = fit_trials_get(trials, i);
        if (g_hash_table_lookup(self->images, trial->image_hash))
            continue;
        g_autoptr(Image) image = stimuli_load_image(self->source->study, trial->image_hash, error);
        if (image && add_image(self, trial->image_hash, image, trial->image_hash, error))
            continue;
        if (self->source->log_path)
            g_prefix_error(error, "%s:%d: ", self->source->log_path, trial->line);
        return false;
    }
    return true;
}

GHashTable *stored_images_load(const GArray *trials, const StoredImageSource *source,
                               GError **error)
{
    g_autoptr(GHashTable) images = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (unsigned i = 0; i < trials->len; i++)
        g_hash_table_insert(images, g_strdup(fit_trials_get(trials, i)->image_hash), NULL);
    ImageLoader loader = {.source = source, .images = images};
    bool ok = source->directory ? load_directory(&loader, trials, error)
                                : load_study(&loader, trials, error);
    g_free(loader.first_name);
    if (ok && loader.color_count)
        log_info("The models see only the luminance of the colour images (%u of %u).",
                 loader.color_count, loader.loaded_count);
    return ok ? g_steal_pointer(&images) : NULL;
}
