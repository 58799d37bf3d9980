#include "session/pool_cache.h"

typedef struct {
    const Protocol *protocol;
    Pool *pool;
    TargetSet targets;
    bool has_any_target;
    int last_target;        /* a set is scanned in order of target */
    int64_t unknown_target; /* the first stimulus whose target is not a response, or 0 */
} CachedPool;

struct PoolCache {
    Study *study;
    const Protocol *protocol;
    GHashTable *pools;
};

static void free_cached_pool(void *pointer)
{
    CachedPool *cached = pointer;
    pool_free(cached->pool);
    g_free(cached);
}

PoolCache *pool_cache_new(Study *study, const Protocol *protocol)
{
    PoolCache *cache = g_new(PoolCache, 1);
    *cache = (PoolCache){
        .study = study,
        .protocol = protocol,
        .pools = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_cached_pool)};
    return cache;
}

void pool_cache_free(PoolCache *cache)
{
    if (!cache)
        return;
    g_hash_table_unref(cache->pools);
    g_free(cache);
}

static bool add_stimulus(void *context, int64_t stimulus, int64_t image, const char *target,
                         const char *const *values)
{
    CachedPool *cached = context;
    const Protocol *protocol = cached->protocol;
    if (cached->last_target < 0 || g_strcmp0(target, protocol->responses[cached->last_target]) != 0)
        cached->last_target = protocol_find_response(protocol, target);
    if (cached->last_target >= 0)
        cached->targets.responses |= UINT64_C(1) << cached->last_target;
    else if (g_strcmp0(target, RESPONSE_WITHHELD_NAME) == 0)
        cached->targets.has_withholding = true;
    else if (!cached->unknown_target)
        cached->unknown_target = stimulus;
    cached->has_any_target |= target != NULL;
    /* Conditions have no image, and each counts as its own. */
    pool_add(cached->pool, values, stimulus, image ? image : stimulus);
    return true;
}

static bool check_columns(Study *study, int64_t set, const char *const *fields, GError **error)
{
    g_autoptr(json_t) columns = stimuli_list_columns(study, set);
    for (; *fields; fields++) {
        bool is_known =
            g_strv_contains((const char *[]){"target", "file", "folder", NULL}, *fields);
        for (size_t i = 0; i < json_array_size(columns); i++)
            is_known |= g_strcmp0(*fields, json_string_value(json_array_get(columns, i))) == 0;
        if (!is_known)
            return fail(error, "there is no column '%s' to balance or match by", *fields);
    }
    return true;
}

static const CachedPool *find_pool(PoolCache *cache, const char *set_name,
                                   const char *const *fields, GError **error)
{
    g_autofree char *joined = g_strjoinv("\n", (char **)fields);
    g_autofree char *key = g_strconcat(set_name, "\n", joined, NULL);
    CachedPool *cached = g_hash_table_lookup(cache->pools, key);
    if (cached)
        return cached;
    int64_t set = stimuli_require_set(cache->study, set_name, error);
    if (!set)
        return NULL;
    CachedPool scanned = {.protocol = cache->protocol, .pool = pool_new(fields)};
    cached = g_memdup2(&scanned, sizeof scanned);
    stimuli_scan(cache->study, set, fields, add_stimulus, cached);
    if (!study_check_error(cache->study, error) ||
        !check_columns(cache->study, set, fields, error)) {
        g_prefix_error(error, "in the set '%s', ", set_name);
        free_cached_pool(cached);
        return NULL;
    }
    g_hash_table_insert(cache->pools, g_steal_pointer(&key), cached);
    return cached;
}

Pool *pool_cache_get(PoolCache *cache, const char *set_name, const char *const *fields,
                     GError **error)
{
    const CachedPool *cached = find_pool(cache, set_name, fields, error);
    return cached ? cached->pool : NULL;
}

static bool check_targets(const CachedPool *cached, const StimulusSource *source, GError **error)
{
    /* Conditions are checked as they are read, and other targets as each trial is resolved. */
    const SessionSpec *spec = source->spec;
    if (spec->conditions || spec->target_column || !cached->has_any_target ||
        cached->protocol->response_count == 0 ||
        variables_find(&cached->protocol->variables, "target"))
        return true;
    if (cached->unknown_target) {
        g_autoptr(Stimulus) stimulus = stimuli_load(source->study, cached->unknown_target, error);
        if (!stimulus)
            return false;
        if (!stimulus->target)
            return fail(error,
                        "'%s' of the set '%s' has no target, but others of that set have one",
                        stimulus->file, source->set_name);
        return fail(error,
                    "'%s' of the set '%s' has the target '%s', which is not a response "
                    "under 'keys'",
                    stimulus->file, source->set_name, stimulus->target);
    }
    if (!g_strv_contains(spec->balance, "target"))
        return true;
    for (int i = 0; i < cached->protocol->response_count; i++)
        if (!(cached->targets.responses >> i & 1))
            return fail(error,
                        "too few stimuli in the set '%s': targets are balanced, but no stimulus "
                        "has the target '%s'",
                        source->set_name, cached->protocol->responses[i]);
    return true;
}

Pool *pool_cache_get_session_pool(PoolCache *cache, const StimulusSource *source,
                                  TargetSet *targets, GError **error)
{
    const CachedPool *cached = find_pool(cache, source->set_name, source->spec->balance, error);
    if (!cached || !check_targets(cached, source, error)) {
        g_prefix_error(error, "%s: ", source->spec->location);
        return NULL;
    }
    if (targets)
        *targets = source->spec->target_column && !source->spec->conditions ? (TargetSet){}
                                                                            : cached->targets;
    return cached->pool;
}
