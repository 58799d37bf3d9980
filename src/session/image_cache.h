/* The images that items take from stimulus sets, kept from one trial to the next. */
#pragma once

#include "store/stimuli.h"

typedef struct ImageCache ImageCache;

/* The study must outlive it. */
ImageCache *image_cache_new(Study *study);
void image_cache_free(ImageCache *cache);

/* Bounds the memory. It may free any image that was not used since the previous call. */
void image_cache_trim(ImageCache *cache);

/* The stimulus's image, which belongs to the cache. */
const Image *image_cache_get(ImageCache *cache, int64_t stimulus, GError **error);

/* The stimuli of a set that have `values` in `columns`, both ended by NULL: an array of int64_t,
 * which belongs to the cache and is not empty. They are in order of file name, with runs of digits
 * compared as numbers. */
const GArray *image_cache_list_frames(ImageCache *cache, const char *set_name,
                                      const char *const *columns, const char *const *values,
                                      GError **error);
