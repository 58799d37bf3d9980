#include "protocol/texture.h"

#include "image/codec.h"
#include "image/resample.h"

#include <math.h>

enum { MAX_CACHED_TEXTS = 256, MAX_CACHED_IMAGE_SAMPLES = 1 << 27 };

static bool noise_equals(const NoiseSpectrum *first, const NoiseSpectrum *second)
{
    return first->seed == second->seed && first->exponent == second->exponent &&
           first->low_frequency == second->low_frequency &&
           first->high_frequency == second->high_frequency;
}

bool texture_equals(const Texture *first, const Texture *second)
{
    const TextPlacement *a = &first->placement;
    const TextPlacement *b = &second->placement;
    return first->source_id == second->source_id && first->is_noise == second->is_noise &&
           noise_equals(&first->noise, &second->noise) && a->width == b->width &&
           a->height == b->height && a->center_x == b->center_x && a->center_y == b->center_y &&
           a->em_width_px == b->em_width_px && a->em_height_px == b->em_height_px &&
           a->rotation == b->rotation;
}

Image *texture_render(const Texture *texture)
{
    const TextPlacement *placement = &texture->placement;
    const Image *image = texture->image;
    if (texture->is_noise)
        return filtered_noise_generate(&texture->noise, placement->width, placement->height);
    if (texture->outline)
        return text_outline_rasterize(texture->outline, placement);
    if (placement->width < image->width || placement->height < image->height)
        return image_downsample(image, placement->width, placement->height);
    return image_copy(image);
}

typedef struct {
    int64_t id;
    TextOutline *outline;
    Image *image;
} CachedText;

struct TextCache {
    GHashTable *entries;
    int64_t last_id;
    size_t image_sample_count; /* of its image files */
};

static void free_entry(void *pointer)
{
    CachedText *entry = pointer;
    text_outline_free(entry->outline);
    g_free(entry->image);
    g_free(entry);
}

TextCache *text_cache_new(void)
{
    TextCache *cache = g_new0(TextCache, 1);
    cache->entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_entry);
    return cache;
}

void text_cache_free(TextCache *cache)
{
    g_hash_table_unref(cache->entries);
    g_free(cache);
}

void text_cache_trim(TextCache *cache)
{
    if (g_hash_table_size(cache->entries) <= MAX_CACHED_TEXTS &&
        cache->image_sample_count <= MAX_CACHED_IMAGE_SAMPLES)
        return;
    g_hash_table_remove_all(cache->entries);
    cache->image_sample_count = 0;
}

/* Takes over `key`. A new entry is empty. */
static CachedText *find_entry(TextCache *cache, char *key)
{
    CachedText *entry = g_hash_table_lookup(cache->entries, key);
    if (entry) {
        g_free(key);
        return entry;
    }
    entry = g_new0(CachedText, 1);
    entry->id = --cache->last_id;
    g_hash_table_insert(cache->entries, key, entry);
    return entry;
}

static const CachedText *find_outline(TextCache *cache, const char *text, const Font *font,
                                      double max_width_em, GError **error)
{
    CachedText *entry =
        find_entry(cache, g_strdup_printf("%p %a\n%s", (const void *)font, max_width_em, text));
    if (!entry->outline)
        entry->outline = text_outline_new(text, font, max_width_em, error);
    return entry->outline ? entry : NULL;
}

bool text_cache_get_outline(TextCache *cache, const char *text, const Font *font,
                            double max_width_em, Texture *texture, GError **error)
{
    /* Text that needs no breaks has one outline for all sizes. */
    const CachedText *entry = find_outline(cache, text, font, INFINITY, error);
    if (entry && 2 * text_outline_get_layout_box(entry->outline).right > max_width_em)
        entry = find_outline(cache, text, font, max_width_em, error);
    if (!entry)
        return false;
    texture->source_id = entry->id;
    texture->outline = entry->outline;
    return true;
}

bool text_cache_get_image_file(TextCache *cache, const char *name, GBytes *contents,
                               ImageEncoding encoding, Texture *texture, GError **error)
{
    CachedText *entry = find_entry(cache, g_strdup_printf("file %d\n%s", (int)encoding, name));
    if (!entry->image) {
        entry->image = image_decode_color(contents, name, encoding, error);
        if (!entry->image)
            return false;
        cache->image_sample_count += image_count_samples(entry->image);
    }
    *texture = (Texture){.source_id = entry->id, .image = entry->image};
    return true;
}

Texture text_cache_get_hinted(TextCache *cache, const char *text, const TextStyle *style)
{
    CachedText *entry =
        find_entry(cache, g_strdup_printf("hinted %d %a\n%s", style->size_px, style->ink, text));
    if (!entry->image)
        entry->image = text_render_image(text, style);
    return (Texture){.source_id = entry->id,
                     .image = entry->image,
                     .placement = {.width = entry->image->width, .height = entry->image->height}};
}
