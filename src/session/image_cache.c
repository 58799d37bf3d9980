#include "session/image_cache.h"

#include "base/file.h"

#include <string.h>

static constexpr int64_t MAX_CACHED_BYTES = 256 * MEBIBYTE;

typedef struct {
    int64_t id;
    Stimulus *stimulus;
    int64_t generation; /* in which it was last used */
} CachedImage;

struct ImageCache {
    Study *study;
    GHashTable *images;      /* CachedImage, by its id */
    GHashTable *frame_lists; /* GArray, by its query */
    int64_t generation, byte_count;
};

static void free_cached_image(void *pointer)
{
    CachedImage *cached = pointer;
    stimulus_free(cached->stimulus);
    g_free(cached);
}

ImageCache *image_cache_new(Study *study)
{
    ImageCache *cache = g_new(ImageCache, 1);
    *cache = (ImageCache){
        .study = study,
        .images = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_cached_image),
        .frame_lists =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref)};
    return cache;
}

void image_cache_free(ImageCache *cache)
{
    g_hash_table_unref(cache->images);
    g_hash_table_unref(cache->frame_lists);
    g_free(cache);
}

static int64_t count_bytes(const Image *image)
{
    return (int64_t)(image_count_samples(image) * sizeof image->pixels[0]);
}

static gboolean evict_if_unused([[maybe_unused]] void *key, void *value, void *context)
{
    ImageCache *cache = context;
    const CachedImage *cached = value;
    if (cached->generation == cache->generation)
        return false;
    cache->byte_count -= count_bytes(cached->stimulus->image);
    return true;
}

void image_cache_trim(ImageCache *cache)
{
    if (cache->byte_count > MAX_CACHED_BYTES)
        g_hash_table_foreach_remove(cache->images, evict_if_unused, cache);
    cache->generation++;
}

const Image *image_cache_get(ImageCache *cache, int64_t stimulus, GError **error)
{
    CachedImage *cached = g_hash_table_lookup(cache->images, &stimulus);
    if (!cached) {
        g_autoptr(Stimulus) loaded = stimuli_load(cache->study, stimulus, error);
        if (loaded && !loaded->image)
            fail(error, "'%s' is a condition, and has no image", loaded->file);
        if (!loaded || !loaded->image)
            return NULL;
        cached = g_new(CachedImage, 1);
        *cached = (CachedImage){.id = stimulus, .stimulus = g_steal_pointer(&loaded)};
        g_hash_table_insert(cache->images, &cached->id, cached);
        cache->byte_count += count_bytes(cached->stimulus->image);
    }
    cached->generation = cache->generation;
    return cached->stimulus->image;
}

typedef struct {
    int64_t id;
    char *file;
} Frame;

typedef struct {
    const char *const *values;
    GArray *frames;
} FrameScan;

/* values[0] is the file's name. */
static bool add_matching_frame(void *context, int64_t stimulus, [[maybe_unused]] int64_t image,
                               [[maybe_unused]] const char *target, const char *const *values)
{
    const FrameScan *scan = context;
    if (g_strv_equal(values + 1, scan->values)) {
        Frame frame = {.id = stimulus, .file = g_strdup(values[0])};
        g_array_append_val(scan->frames, frame);
    }
    return true;
}

static int compare_frames(const void *first, const void *second)
{
    return strverscmp(((const Frame *)first)->file, ((const Frame *)second)->file);
}

static GArray *scan_frames(Study *study, int64_t set, const char *const *columns,
                           const char *const *values)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "file");
    g_strv_builder_addv(builder, (const char **)columns);
    g_auto(GStrv) fields = g_strv_builder_end(builder);
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(Frame));
    stimuli_scan(study, set, (const char *const *)fields, add_matching_frame,
                 &(FrameScan){.values = values, .frames = frames});
    g_array_sort(frames, compare_frames);
    GArray *ids = g_array_new(false, false, sizeof(int64_t));
    for (unsigned i = 0; i < frames->len; i++) {
        g_array_append_val(ids, g_array_index(frames, Frame, i).id);
        g_free(g_array_index(frames, Frame, i).file);
    }
    return ids;
}

const GArray *image_cache_list_frames(ImageCache *cache, const char *set_name,
                                      const char *const *columns, const char *const *values,
                                      GError **error)
{
    g_autofree char *listed_columns = g_strjoinv("', '", (char **)columns);
    g_autofree char *listed_values = g_strjoinv("', '", (char **)values);
    g_autofree char *key = g_strjoin("\n", set_name, listed_columns, listed_values, NULL);
    GArray *ids = g_hash_table_lookup(cache->frame_lists, key);
    if (!ids) {
        int64_t set = stimuli_require_images(cache->study, set_name, error);
        if (!set)
            return NULL;
        ids = scan_frames(cache->study, set, columns, values);
        g_hash_table_insert(cache->frame_lists, g_steal_pointer(&key), ids);
    }
    if (!study_check_error(cache->study, error))
        return NULL;
    if (ids->len == 0)
        fail(error, "no image of the set '%s' has '%s' in the column '%s'", set_name, listed_values,
             listed_columns);
    return ids->len ? ids : NULL;
}
