#include "protocol/pool.h"

#include "formats/cell.h"
#include "protocol/spec.h"

#include <math.h>
#include <string.h>

/* Random probes for an unused member, before a scan of them all. */
enum { PROBE_COUNT = 32 };

typedef struct {
    int64_t stimulus, image;
} Member;

typedef struct {
    char **values;
    GArray *members;
    int quota;        /* in the current balanced sample */
    int unused_count; /* at its start */
} Stratum;

struct Pool {
    char **fields;
    int field_count;
    GPtrArray *strata;
    GHashTable *by_values;
    Stratum *last_added;
};

ExposureCounts *exposure_counts_new(void)
{
    return g_array_new(false, true, sizeof(guint32));
}

void exposure_counts_add(ExposureCounts *counts, int64_t image)
{
    if (image >= counts->len)
        g_array_set_size(counts, (unsigned)image + 1);
    g_array_index(counts, guint32, image)++;
}

guint32 exposure_counts_get(const ExposureCounts *counts, int64_t image)
{
    return image < counts->len ? g_array_index(counts, guint32, image) : 0;
}

static guint32 count_exposures(const ExposureCounts *counts, const Member *member)
{
    return exposure_counts_get(counts, member->image);
}

static void free_stratum(void *pointer)
{
    Stratum *stratum = pointer;
    g_strfreev(stratum->values);
    g_array_unref(stratum->members);
    g_free(stratum);
}

static unsigned hash_values(const void *values)
{
    unsigned hash = 0;
    for (const char *const *value = values; *value; value++)
        hash = hash * 31 + g_str_hash(*value);
    return hash;
}

static int are_values_equal(const void *first, const void *second)
{
    return g_strv_equal(first, second);
}

Pool *pool_new(const char *const *fields)
{
    Pool *pool = g_new0(Pool, 1);
    pool->fields = g_strdupv((char **)fields);
    pool->field_count = (int)g_strv_length((char **)fields);
    pool->strata = g_ptr_array_new_with_free_func(free_stratum);
    pool->by_values = g_hash_table_new(hash_values, are_values_equal);
    return pool;
}

void pool_free(Pool *pool)
{
    if (!pool)
        return;
    g_hash_table_unref(pool->by_values);
    g_ptr_array_unref(pool->strata);
    g_strfreev(pool->fields);
    g_free(pool);
}

void pool_add(Pool *pool, const char *const *values, int64_t stimulus, int64_t image)
{
    Stratum *stratum = pool->last_added;
    if (!stratum || !are_values_equal(stratum->values, values))
        stratum = g_hash_table_lookup(pool->by_values, values);
    if (!stratum) {
        stratum = g_new0(Stratum, 1);
        stratum->values = g_strdupv((char **)values);
        stratum->members = g_array_new(false, false, sizeof(Member));
        g_ptr_array_add(pool->strata, stratum);
        g_hash_table_insert(pool->by_values, stratum->values, stratum);
    }
    Member member = {.stimulus = stimulus, .image = image};
    g_array_append_val(stratum->members, member);
    pool->last_added = stratum;
}

static const Member *get_member(const Stratum *stratum, size_t index)
{
    return &g_array_index(stratum->members, Member, index);
}

static int count_unused(const Stratum *stratum, const ExposureCounts *exposures)
{
    int count = 0;
    for (size_t i = 0; i < stratum->members->len; i++)
        count += count_exposures(exposures, get_member(stratum, i)) == 0;
    return count;
}

/* One of the least used members, each as likely as the others. */
static const Member *choose_least_used(const Stratum *stratum, Sampler *sampler)
{
    size_t count = stratum->members->len;
    for (int i = 0; i < PROBE_COUNT; i++) {
        const Member *member = get_member(stratum, random_below(&sampler->random, count));
        if (count_exposures(sampler->exposures, member) == 0)
            return member;
    }
    guint32 min_exposures = G_MAXUINT32;
    size_t tie_count = 0;
    for (size_t i = 0; i < count; i++) {
        guint32 exposures = count_exposures(sampler->exposures, get_member(stratum, i));
        if (exposures < min_exposures) {
            min_exposures = exposures;
            tie_count = 0;
        }
        tie_count += exposures == min_exposures;
    }
    size_t skip_count = random_below(&sampler->random, tie_count);
    for (const Member *member = get_member(stratum, 0);; member++)
        if (count_exposures(sampler->exposures, member) == min_exposures && skip_count-- == 0)
            return member;
}

/* Returns 0 if the stratum is exhausted. */
static int64_t draw_stimulus(const Stratum *stratum, Sampler *sampler)
{
    const Member *member = choose_least_used(stratum, sampler);
    if (!sampler->reuse && count_exposures(sampler->exposures, member) > 0)
        return 0;
    exposure_counts_add(sampler->exposures, member->image);
    return member->stimulus;
}

static bool fail_shortage(const Pool *pool, const Stratum *stratum, int needed_count,
                          int found_count, GError **error)
{
    g_autoptr(GString) description = g_string_new(NULL);
    for (int i = 0; i < pool->field_count; i++)
        g_string_append_printf(description, "%s %s '%s'", i ? " and" : " with", pool->fields[i],
                               stratum->values[i]);
    return fail_with_code(error, ERROR_LIMIT,
                          "too few stimuli%s: %d needed, but of the set's %u only %d are different "
                          "and new to this observer. Add more with 'tachisto stimuli import "
                          "--append'",
                          description->str, needed_count, stratum->members->len, found_count);
}

static int compare_strata(const void *first, const void *second)
{
    char **a = (*(Stratum *const *)first)->values;
    char **b = (*(Stratum *const *)second)->values;
    while (*a && strcmp(*a, *b) == 0) {
        a++;
        b++;
    }
    return g_strcmp0(*a, *b);
}

/* Consecutive sorted strata that agree on the fields so far. */
typedef struct {
    Stratum **first;
    int count;
    int quota;
    int64_t unused_count;
} Group;

static int compare_unused_descending(const void *first, const void *second)
{
    int64_t a = ((const Group *)first)->unused_count;
    int64_t b = ((const Group *)second)->unused_count;
    return (a < b) - (a > b);
}

/* Splits a group by one more field, and appends the parts to `subgroups`. */
static void split_group(const Group *group, int field, Random *random, GArray *subgroups)
{
    g_autoptr(GArray) parts = g_array_new(false, true, sizeof(Group));
    for (int i = 0; i < group->count; i++) {
        Stratum **stratum = group->first + i;
        if (i == 0 || strcmp(stratum[-1]->values[field], stratum[0]->values[field]) != 0)
            g_array_append_vals(parts, &(Group){.first = stratum}, 1);
        Group *part = &g_array_index(parts, Group, parts->len - 1);
        part->count++;
        part->unused_count += (*stratum)->unused_count;
    }
    /* The remainder goes where most stimuli are unused, which evens out across sessions. */
    random_shuffle(random, parts->data, parts->len, sizeof(Group));
    g_array_sort(parts, compare_unused_descending);
    int count = (int)parts->len;
    for (int i = 0; i < count; i++)
        g_array_index(parts, Group, i).quota = group->quota / count + (i < group->quota % count);
    g_array_append_vals(subgroups, parts->data, parts->len);
}

static void assign_quotas(Pool *pool, int trial_count, Sampler *sampler)
{
    g_ptr_array_sort(pool->strata, compare_strata);
    Group all = {.first = (Stratum **)pool->strata->pdata,
                 .count = (int)pool->strata->len,
                 .quota = trial_count};
    for (int i = 0; i < all.count; i++)
        all.first[i]->unused_count = count_unused(all.first[i], sampler->exposures);
    g_autoptr(GArray) groups = g_array_new(false, false, sizeof(Group));
    g_array_append_val(groups, all);
    for (int field = 0; field < pool->field_count; field++) {
        g_autoptr(GArray) parents = g_steal_pointer(&groups);
        groups = g_array_new(false, false, sizeof(Group));
        for (unsigned i = 0; i < parents->len; i++)
            split_group(&g_array_index(parents, Group, i), field, &sampler->random, groups);
    }
    for (unsigned i = 0; i < groups->len; i++) {
        const Group *group = &g_array_index(groups, Group, i);
        (*group->first)->quota = group->quota;
    }
}

GArray *pool_sample_balanced(Pool *pool, SampleRequest request, Sampler *sampler, GError **error)
{
    if (pool->strata->len == 0) {
        fail(error, "the set is empty");
        return NULL;
    }
    int64_t count = request.trial_count;
    if (count == 0)
        count = (int64_t)request.repetitions * pool->strata->len;
    if (count > PROTOCOL_MAX_TRIALS) {
        fail_with_code(error, ERROR_LIMIT,
                       "'repetitions' makes %ld trials, and a session can have at most %d", count,
                       PROTOCOL_MAX_TRIALS);
        return NULL;
    }
    assign_quotas(pool, (int)count, sampler);
    g_autoptr(GArray) stimuli = g_array_new(false, false, sizeof(int64_t));
    for (unsigned i = 0; i < pool->strata->len; i++) {
        const Stratum *stratum = pool->strata->pdata[i];
        int quota = request.trial_count ? stratum->quota : request.repetitions;
        for (int drawn_count = 0; drawn_count < quota; drawn_count++) {
            int64_t stimulus = draw_stimulus(stratum, sampler);
            if (!stimulus) {
                fail_shortage(pool, stratum, quota, drawn_count, error);
                return NULL;
            }
            g_array_append_val(stimuli, stimulus);
        }
    }
    random_shuffle(&sampler->random, stimuli->data, stimuli->len, sizeof(int64_t));
    return g_steal_pointer(&stimuli);
}

bool pool_sample_stratum(const Pool *pool, const char *const *values, Sampler *sampler,
                         int64_t *stimulus, GError **error)
{
    const Stratum *stratum = g_hash_table_lookup(pool->by_values, values);
    if (!stratum)
        return fail_with_code(error, ERROR_NOT_FOUND, "a planned stimulus is no longer in its set");
    *stimulus = draw_stimulus(stratum, sampler);
    return *stimulus || fail_shortage(pool, stratum, 1, 0, error);
}

bool pool_sample_replacement(const Pool *pool, int64_t *stimulus, Sampler *sampler, GError **error)
{
    for (unsigned i = 0; i < pool->strata->len; i++) {
        const Stratum *stratum = pool->strata->pdata[i];
        for (size_t member = 0; member < stratum->members->len; member++)
            if (get_member(stratum, member)->stimulus == *stimulus)
                return pool_sample_stratum(pool, (const char *const *)stratum->values, sampler,
                                           stimulus, error);
    }
    return fail_with_code(error, ERROR_NOT_FOUND, "a planned stimulus is no longer in its set");
}

int64_t pool_sample_matching(const Pool *pool, const char *const *values, Random *random)
{
    const Stratum *stratum = g_hash_table_lookup(pool->by_values, values);
    if (!stratum)
        return 0;
    return get_member(stratum, random_below(random, stratum->members->len))->stimulus;
}

/* NAN unless the text is a number. */
static double parse_level(const char *text)
{
    double level = NAN;
    return cell_parse_number(text, DECIMAL_MARK_UNKNOWN, &level, NULL) ? level : NAN;
}

static int compare_level_texts(const void *first, const void *second)
{
    const char *a = *(char *const *)first;
    const char *b = *(char *const *)second;
    double difference = parse_level(a) - parse_level(b);
    return difference != 0 ? (difference > 0) - (difference < 0) : strcmp(a, b);
}

PoolLevels pool_list_levels(const Pool *pool, const char *const *values, int field_index,
                            const ExposureCounts *unused)
{
    PoolLevels levels = {.numbers = g_array_new(false, false, sizeof(double)),
                         .texts = g_ptr_array_new()};
    for (unsigned i = 0; i < pool->strata->len; i++) {
        const Stratum *stratum = pool->strata->pdata[i];
        bool matches = true;
        for (int field = 0; field < pool->field_count && matches; field++)
            matches = field == field_index || g_str_equal(stratum->values[field], values[field]);
        if (matches && !isnan(parse_level(stratum->values[field_index])) &&
            (!unused || count_unused(stratum, unused) > 0))
            g_ptr_array_add(levels.texts, stratum->values[field_index]);
    }
    g_ptr_array_sort(levels.texts, compare_level_texts);
    for (unsigned i = 0; i < levels.texts->len; i++) {
        double number = parse_level(levels.texts->pdata[i]);
        g_array_append_val(levels.numbers, number);
    }
    return levels;
}

void pool_levels_clear(PoolLevels *levels)
{
    g_clear_pointer(&levels->numbers, g_array_unref);
    g_clear_pointer(&levels->texts, g_ptr_array_unref);
}
