/* Balanced, seeded sampling of stimuli from a set. */
#pragma once

#include "base/error.h"
#include "base/random.h"

/* How often each image has been assigned to an observer, as guint32 by the image's id. Ids past the
 * end count as zero. */
typedef GArray ExposureCounts;
ExposureCounts *exposure_counts_new(void);
void exposure_counts_add(ExposureCounts *counts, int64_t image);
guint32 exposure_counts_get(const ExposureCounts *counts, int64_t image);

/* A set's stimuli, in strata by their values of some fields. */
typedef struct Pool Pool;

/* Copies `fields`. Here and below, lists of fields and of their values end with NULL. */
Pool *pool_new(const char *const *fields);
void pool_free(Pool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pool, pool_free)

/* Stimuli with the same pixels share an `image` id. */
void pool_add(Pool *pool, const char *const *values, int64_t stimulus, int64_t image);

/* Draws only unused images or, with `reuse`, the least used; and adds each to `exposures`. */
typedef struct {
    ExposureCounts *exposures;
    bool reuse;
    Random random;
} Sampler;

/* So many trials in all or, if that is 0, so many from each stratum. */
typedef struct {
    int trial_count, repetitions;
} SampleRequest;

/* A new array of int64_t stimuli in random order. The trials are split as evenly as possible among
 * the first field's values, each part among the second's, and so on. */
GArray *pool_sample_balanced(Pool *pool, SampleRequest request, Sampler *sampler, GError **error);

/* Replaces *stimulus by another of its stratum. */
bool pool_sample_replacement(const Pool *pool, int64_t *stimulus, Sampler *sampler, GError **error);

/* A stimulus with those values. */
bool pool_sample_stratum(const Pool *pool, const char *const *values, Sampler *sampler,
                         int64_t *stimulus, GError **error);

/* Likewise, but all are equally likely whatever their exposures; 0 if there is none. */
int64_t pool_sample_matching(const Pool *pool, const char *const *values, Random *random);

/* The numeric values of one field, ascending. */
typedef struct {
    GArray *numbers;  /* double */
    GPtrArray *texts; /* the same as they are spelled, borrowed from the pool */
} PoolLevels;

/* Lists field `field_index` over the strata that have `values` in all other fields. With `unused`,
 * it leaves out strata that have no image without an exposure there. */
PoolLevels pool_list_levels(const Pool *pool, const char *const *values, int field_index,
                            const ExposureCounts *unused);
void pool_levels_clear(PoolLevels *levels);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PoolLevels, pool_levels_clear)
