/* A setting that lists texts: a YAML list, or one text whose elements are separated by spaces. */
#pragma once

#include "protocol/setting.h"

typedef struct {
    TextSetting *entries; /* freed with g_free */
    int entry_count;
} ValueList;

ValueList value_list_compile(SettingCompiler *compiler, ConfigNode list);

/* A new array that owns the elements, for the trial whose fields are set. With `splits_entries`,
 * an entry gives each of its words. If *error is already set, it is kept. */
GPtrArray *value_list_evaluate(const ValueList *list, bool splits_entries, GError **error);
