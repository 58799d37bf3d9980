#include "analysis/trial_list.h"

#include "base/text.h"

TrialList *trial_list_from_table(const TrialTable *table)
{
    int count = trial_table_get_row_count(table);
    TrialList *list = g_ptr_array_sized_new((unsigned)count);
    for (int i = 0; i < count; i++)
        g_ptr_array_add(list, (TrialRow *)trial_table_get_row(table, i));
    return list;
}

TrialList *trial_list_filter(const TrialList *list, TrialPredicate predicate)
{
    TrialList *selection = g_ptr_array_new();
    for (unsigned i = 0; i < list->len; i++)
        if (predicate(trial_list_get(list, i)))
            g_ptr_array_add(selection, list->pdata[i]);
    return selection;
}

bool trial_list_contains(const TrialList *list, TrialPredicate predicate)
{
    for (unsigned i = 0; i < list->len; i++)
        if (predicate(trial_list_get(list, i)))
            return true;
    return false;
}

bool trial_list_has_column(const TrialList *list, const char *column)
{
    for (unsigned i = 0; i < list->len; i++)
        if (trial_row_get_text(trial_list_get(list, i), column))
            return true;
    return false;
}

GPtrArray *trial_list_list_targets(const TrialList *list)
{
    GPtrArray *targets = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < list->len; i++) {
        char *target = (char *)trial_list_get(list, i)->target;
        if (target && g_hash_table_add(seen, target))
            g_ptr_array_add(targets, target);
    }
    g_ptr_array_sort(targets, text_compare_numeric);
    return targets;
}

TrialList *trial_list_select(const TrialList *list, const char *column, const char *text)
{
    TrialList *selection = g_ptr_array_new();
    for (unsigned i = 0; i < list->len; i++)
        if (g_strcmp0(trial_row_get_text(trial_list_get(list, i), column), text) == 0)
            g_ptr_array_add(selection, list->pdata[i]);
    return selection;
}

GPtrArray *trial_list_group(const TrialList *list, TrialKeyFunc append_key, const void *context)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) key = g_string_new(NULL);
    for (unsigned i = 0; i < list->len; i++) {
        g_string_truncate(key, 0);
        append_key(key, trial_list_get(list, i), context);
        TrialList *group = g_hash_table_lookup(by_key, key->str);
        if (!group) {
            group = g_ptr_array_new();
            g_hash_table_insert(by_key, g_strdup(key->str), group);
            g_ptr_array_add(groups, group);
        }
        g_ptr_array_add(group, list->pdata[i]);
    }
    return groups;
}

typedef struct {
    const char *(*get_text)(const TrialRow *trial, const char *column);
    const char *column;
} TextKey;

static void append_text_key(GString *key, const TrialRow *trial, const void *context)
{
    const TextKey *text_key = context;
    const char *text = text_key->get_text(trial, text_key->column);
    g_string_append(key, text ? text : "");
}

static const char *get_group_text(const TrialList *group, const TextKey *key)
{
    return key->get_text(trial_list_get(group, 0), key->column);
}

static int compare_groups(const void *first, const void *second, void *key)
{
    const char *a = get_group_text(*(TrialList *const *)first, key);
    const char *b = get_group_text(*(TrialList *const *)second, key);
    return text_compare_numeric((const void *)&a, (const void *)&b);
}

static GPtrArray *group_by_text(const TrialList *list, TextKey key)
{
    GPtrArray *groups = trial_list_group(list, append_text_key, &key);
    for (unsigned i = groups->len; i-- > 0;)
        if (!get_group_text(groups->pdata[i], &key))
            g_ptr_array_remove_index(groups, i);
    g_ptr_array_sort_with_data(groups, compare_groups, &key);
    return groups;
}

GPtrArray *trial_list_group_by_column(const TrialList *list, const char *column)
{
    return group_by_text(list, (TextKey){.get_text = trial_row_get_text, .column = column});
}

static const char *get_response(const TrialRow *trial, [[maybe_unused]] const char *column)
{
    return trial->response;
}

GPtrArray *trial_list_group_by_response(const TrialList *list)
{
    return group_by_text(list, (TextKey){.get_text = get_response});
}

Proportion trial_list_get_accuracy(const TrialList *list)
{
    Proportion accuracy = {};
    for (unsigned i = 0; i < list->len; i++)
        if (trial_list_get(list, i)->is_scored)
            proportion_add(&accuracy, trial_list_get(list, i)->correct);
    return accuracy;
}
