/* Selections of a table's trials. A list is a GPtrArray of const TrialRow *, in the table's order.
 * Each function returns a new array, which the table must outlive. */
#pragma once

#include "analysis/trial_table.h"
#include "math/inference.h"

typedef GPtrArray TrialList;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrialList, g_ptr_array_unref)

static inline const TrialRow *trial_list_get(const TrialList *list, unsigned index)
{
    return list->pdata[index];
}

TrialList *trial_list_from_table(const TrialTable *table);

typedef bool (*TrialPredicate)(const TrialRow *trial);
TrialList *trial_list_filter(const TrialList *list, TrialPredicate predicate);

bool trial_list_contains(const TrialList *list, TrialPredicate predicate);

/* Whether any of the trials has a value in that column. */
bool trial_list_has_column(const TrialList *list, const char *column);

/* The distinct targets, in ascending order: a new array of the table's texts. */
GPtrArray *trial_list_list_targets(const TrialList *list);

/* The trials with that text in that column. NULL selects the empty cells. */
TrialList *trial_list_select(const TrialList *list, const char *column, const char *text);

/* Appends to `key` whatever separates a trial from those of other groups. */
typedef void (*TrialKeyFunc)(GString *key, const TrialRow *trial, const void *context);

/* An array of non-empty lists, in the order of their first trials. */
GPtrArray *trial_list_group(const TrialList *list, TrialKeyFunc append_key, const void *context);

/* The same by a column's text: numbers in their order, then other texts. Trials whose cell is empty
 * are in no list. */
GPtrArray *trial_list_group_by_column(const TrialList *list, const char *column);

/* The same by TrialRow's member, which an analysis may have replaced. */
GPtrArray *trial_list_group_by_response(const TrialList *list);

/* Of the scored trials. */
Proportion trial_list_get_accuracy(const TrialList *list);
