/* The study's stimulus sets as pools to sample from, each read once. */
#pragma once

#include "protocol/pool.h"
#include "session/stimulus_source.h"

typedef struct PoolCache PoolCache;

/* The study and the protocol must outlive it. */
PoolCache *pool_cache_new(Study *study, const Protocol *protocol);
void pool_cache_free(PoolCache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PoolCache, pool_cache_free)

/* The set in strata by `fields`, which end with NULL. The pool belongs to the cache. */
Pool *pool_cache_get(PoolCache *cache, const char *set_name, const char *const *fields,
                     GError **error);

/* The right answers that a set's stimuli are stored with. */
typedef struct {
    uint64_t responses; /* bit i: response i of the top-level keys */
    bool has_withholding;
} TargetSet;

/* The session's stimuli by its balanced fields, after checking that their targets are the
 * protocol's responses. `targets` may be NULL. */
Pool *pool_cache_get_session_pool(PoolCache *cache, const StimulusSource *source,
                                  TargetSet *targets, GError **error);
