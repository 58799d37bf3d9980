#include "protocol/value_list.h"

ValueList value_list_compile(SettingCompiler *compiler, ConfigNode list)
{
    int count = config_count_items(list);
    ValueList values = {.entries = g_new(TextSetting, count), .entry_count = count};
    for (int i = 0; i < count; i++) {
        ConfigNode item = config_get_item(list, i);
        values.entries[i] = config_is_quoted_empty(item) ? (TextSetting){.value = ""}
                                                         : text_setting_compile(compiler, item);
    }
    return values;
}

GPtrArray *value_list_evaluate(const ValueList *list, bool splits_entries, GError **error)
{
    GPtrArray *elements = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) buffer = g_string_new(NULL);
    for (int i = 0; i < list->entry_count; i++) {
        const char *text = text_setting_evaluate(&list->entries[i], true, buffer, error);
        if (!splits_entries) {
            g_ptr_array_add(elements, g_strdup(text));
            continue;
        }
        g_auto(GStrv) words = g_strsplit(text, " ", -1);
        for (char **word = words; *word; word++)
            if (**word)
                g_ptr_array_add(elements, g_strdup(*word));
    }
    return elements;
}
