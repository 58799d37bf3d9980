#include "session/stimulus_codes.h"

#include "base/text.h"

typedef struct {
    char *values; /* one on each line */
    int64_t first_stimulus;
    int code;
} Combination;

struct StimulusCodes {
    GPtrArray *combinations;
    GHashTable *by_values, *by_stimulus;
};

static void free_combination(void *combination)
{
    g_free(((Combination *)combination)->values);
    g_free(combination);
}

static bool add_stimulus(void *context, int64_t stimulus, [[maybe_unused]] int64_t image,
                         [[maybe_unused]] const char *target, const char *const *values)
{
    StimulusCodes *self = context;
    g_autofree char *joined = g_strjoinv("\n", (char **)values);
    Combination *combination = g_hash_table_lookup(self->by_values, joined);
    if (!combination) {
        combination = g_new(Combination, 1);
        *combination =
            (Combination){.values = g_steal_pointer(&joined), .first_stimulus = stimulus};
        g_ptr_array_add(self->combinations, combination);
        g_hash_table_insert(self->by_values, combination->values, combination);
    }
    combination->first_stimulus = MIN(combination->first_stimulus, stimulus);
    g_hash_table_insert(self->by_stimulus, g_memdup2(&stimulus, sizeof stimulus), combination);
    return true;
}

static int compare_rows(const void *first, const void *second)
{
    int64_t a = (*(Combination *const *)first)->first_stimulus;
    int64_t b = (*(Combination *const *)second)->first_stimulus;
    return (a > b) - (a < b);
}

static int compare_values(const void *first, const void *second)
{
    return text_compare_numeric((const void *)&(*(Combination *const *)first)->values,
                                (const void *)&(*(Combination *const *)second)->values);
}

StimulusCodes *stimulus_codes_new(const StimulusSource *source, const char *const *columns)
{
    StimulusCodes *self = g_new(StimulusCodes, 1);
    *self = (StimulusCodes){
        .combinations = g_ptr_array_new_with_free_func(free_combination),
        .by_values = g_hash_table_new(g_str_hash, g_str_equal),
        .by_stimulus = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
    };
    stimulus_source_scan(source, columns, add_stimulus, self);
    g_ptr_array_sort(self->combinations, source->spec->conditions ? compare_rows : compare_values);
    for (unsigned i = 0; i < self->combinations->len; i++)
        ((Combination *)self->combinations->pdata[i])->code = (int)i;
    return self;
}

void stimulus_codes_free(StimulusCodes *codes)
{
    if (!codes)
        return;
    g_hash_table_unref(codes->by_stimulus);
    g_hash_table_unref(codes->by_values);
    g_ptr_array_unref(codes->combinations);
    g_free(codes);
}

int stimulus_codes_count(const StimulusCodes *codes)
{
    return (int)codes->combinations->len;
}

int stimulus_codes_get(const StimulusCodes *codes, int64_t stimulus)
{
    const Combination *combination = g_hash_table_lookup(codes->by_stimulus, &stimulus);
    return combination ? combination->code : 0;
}
