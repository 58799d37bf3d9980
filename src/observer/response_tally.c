#include "observer/response_tally.h"

#include "base/text.h"
#include "store/names.h"

#include <string.h>

static constexpr double RARE_FRACTION_OF_MEAN = 0.05;

typedef struct {
    char *folded_name;
    char *name; /* the last spelling in byte order, so that the trials' order does not matter */
    int response_count;
    bool is_target;
} TallyEntry;

struct ResponseTally {
    GHashTable *by_folded_name; /* owns the entries */
    GHashTable *by_spelling;
    int response_count, distinct_response_count;
};

static void tally_entry_free(void *data)
{
    TallyEntry *entry = data;
    g_free(entry->folded_name);
    g_free(entry->name);
    g_free(entry);
}

ResponseTally *response_tally_new(void)
{
    ResponseTally *tally = g_new0(ResponseTally, 1);
    tally->by_folded_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, tally_entry_free);
    tally->by_spelling = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return tally;
}

void response_tally_free(ResponseTally *tally)
{
    if (!tally)
        return;
    g_hash_table_unref(tally->by_spelling);
    g_hash_table_unref(tally->by_folded_name);
    g_free(tally);
}

static TallyEntry *ensure_entry(ResponseTally *tally, const char *spelling)
{
    TallyEntry *entry = g_hash_table_lookup(tally->by_spelling, spelling);
    if (entry)
        return entry;
    g_autofree char *name = response_name_normalize(spelling);
    g_autofree char *folded_name = name_fold(name);
    entry = g_hash_table_lookup(tally->by_folded_name, folded_name);
    if (!entry) {
        entry = g_new0(TallyEntry, 1);
        entry->folded_name = g_steal_pointer(&folded_name);
        g_hash_table_insert(tally->by_folded_name, entry->folded_name, entry);
    }
    if (g_strcmp0(name, entry->name) > 0) {
        g_free(entry->name);
        entry->name = g_steal_pointer(&name);
    }
    g_hash_table_insert(tally->by_spelling, g_strdup(spelling), entry);
    return entry;
}

void response_tally_add(ResponseTally *tally, const char *response, const char *target)
{
    if (target)
        ensure_entry(tally, target)->is_target = true;
    if (!response)
        return;
    tally->response_count++;
    tally->distinct_response_count += ensure_entry(tally, response)->response_count++ == 0;
}

int response_tally_count_given(const ResponseTally *tally)
{
    return tally->distinct_response_count;
}

int response_tally_count_default(const ResponseTally *tally)
{
    int count = 0;
    for (int i = 0; i < DEFAULT_TASK.response_count; i++)
        count += g_hash_table_contains(tally->by_folded_name, DEFAULT_TASK.response_names[i]);
    return count;
}

bool response_tally_is_rare(const ResponseTally *tally, const char *response)
{
    const TallyEntry *entry = g_hash_table_lookup(tally->by_spelling, response);
    double mean_count = (double)tally->response_count / tally->distinct_response_count;
    return !entry->is_target && entry->response_count < RARE_FRACTION_OF_MEAN * mean_count;
}

static int compare_entries(const void *first, const void *second)
{
    const char *a = (*(TallyEntry *const *)first)->folded_name;
    const char *b = (*(TallyEntry *const *)second)->folded_name;
    double a_number = 0, b_number = 0;
    bool a_is_number = text_parse_number(a, &a_number),
         b_is_number = text_parse_number(b, &b_number);
    if (a_is_number != b_is_number)
        return b_is_number - a_is_number;
    if (a_is_number && a_number != b_number)
        return a_number < b_number ? -1 : 1;
    return strcmp(a, b);
}

/* A new, sorted array of the entries that were given as responses, or of the others. */
static GPtrArray *list_entries(const ResponseTally *tally, bool is_given)
{
    GPtrArray *entries = g_ptr_array_new();
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, tally->by_folded_name);
    for (void *entry = NULL; g_hash_table_iter_next(&iterator, NULL, &entry);)
        if ((((TallyEntry *)entry)->response_count > 0) == is_given)
            g_ptr_array_add(entries, entry);
    g_ptr_array_sort(entries, compare_entries);
    return entries;
}

const char *response_tally_find_unanswered_target(const ResponseTally *tally)
{
    g_autoptr(GPtrArray) entries = list_entries(tally, false);
    return entries->len ? ((TallyEntry *)entries->pdata[0])->name : NULL;
}

char *response_tally_build_key(const ResponseTally *tally)
{
    g_autoptr(GPtrArray) entries = list_entries(tally, true);
    GString *key = g_string_new(NULL);
    for (unsigned i = 0; i < entries->len; i++)
        g_string_append_printf(key, "%s\n", ((TallyEntry *)entries->pdata[i])->folded_name);
    return g_string_free(key, false);
}

void response_tally_set_responses(const ResponseTally *tally, ObserverTask *task)
{
    g_autoptr(GPtrArray) entries = list_entries(tally, true);
    bool is_default = response_tally_count_default(tally) == DEFAULT_TASK.response_count;
    task->response_count = 0;
    memset(task->response_names, 0, sizeof task->response_names);
    for (unsigned i = 0; i < entries->len; i++) {
        const char *name = ((TallyEntry *)entries->pdata[i])->name;
        is_default &= observer_task_find_response(&DEFAULT_TASK, name) >= 0;
        observer_task_add_response(task, name);
    }
    if (!is_default)
        return;
    task->response_count = DEFAULT_TASK.response_count;
    memcpy(task->response_names, DEFAULT_TASK.response_names, sizeof task->response_names);
}
