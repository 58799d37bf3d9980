/* The textures of a resolved trial: described when it is resolved, and rendered only if needed. */
#pragma once

#include "image/encoding.h"
#include "image/text.h"
#include "image/text_outline.h"
#include "protocol/filtered_noise.h"

/* It borrows its source, which is `image` or `outline` unless it is noise. */
typedef struct {
    int64_t source_id; /* equal ids mean equal sources */
    const Image *image;
    const TextOutline *outline;
    bool is_noise;
    NoiseSpectrum noise;
    TextPlacement placement; /* of an image, only the width and height, to which it is reduced */
} Texture;

bool texture_equals(const Texture *first, const Texture *second);

/* A new image: linear light, the coverage of text, or a contrast texture. */
Image *texture_render(const Texture *texture);

/* Keeps laid-out text and decoded image files from one trial to the next. The ids that it gives are
 * negative. */
typedef struct TextCache TextCache;

TextCache *text_cache_new(void);
void text_cache_free(TextCache *cache);

/* Bounds the memory. It invalidates all textures from the cache, so call it between trials. */
void text_cache_trim(TextCache *cache);

/* Sets the texture's outline and source_id. Lines break only if they exceed `max_width_em`. */
bool text_cache_get_outline(TextCache *cache, const char *text, const Font *font,
                            double max_width_em, Texture *texture, GError **error);

/* Sets the texture's image and source_id, from the contents of the file called `name`. */
bool text_cache_get_image_file(TextCache *cache, const char *name, GBytes *contents,
                               ImageEncoding encoding, Texture *texture, GError **error);

/* Text as sittings of study formats 1 and 2 drew it: hinted, on a box of the background. */
Texture text_cache_get_hinted(TextCache *cache, const char *text, const TextStyle *style);
