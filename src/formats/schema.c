#include "formats/schema.h"

#include <glib.h>

const ValueSchema TEXT_SCHEMA = {.name = "text", .scalar = SCALAR_TEXT};
const ValueSchema NUMBER_SCHEMA = {.name = "number", .scalar = SCALAR_NUMBER};
const ValueSchema COUNT_SCHEMA = {.name = "count", .scalar = SCALAR_INTEGER, .max = G_MAXINT};
const ValueSchema BOOLEAN_SCHEMA = {.name = "boolean", .scalar = SCALAR_BOOLEAN};
const ValueSchema LENGTH_SCHEMA = {.name = "length", .scalar = SCALAR_LENGTH};
const ValueSchema DURATION_SCHEMA = {.name = "duration", .scalar = SCALAR_DURATION};
const ValueSchema TEXT_LIST_SCHEMA = {.name = "texts", .element = &TEXT_SCHEMA};
const ValueSchema NUMBER_LIST_SCHEMA = {.name = "numbers", .element = &NUMBER_SCHEMA};

bool setting_is_in_variant(const SettingSchema *setting, const char *variant)
{
    if (!variant || !setting->variants)
        return true;
    g_auto(GStrv) variants = g_strsplit(setting->variants, " ", -1);
    return g_strv_contains((const char *const *)variants, variant);
}

const char **schema_list_keys(const ValueSchema *schema, const char *variant)
{
    GPtrArray *keys = g_ptr_array_new();
    for (const char *const *key = schema->keys; key && *key; key++)
        g_ptr_array_add(keys, (char *)*key);
    for (const SettingSchema *setting = schema->settings; setting && setting->name; setting++)
        if (setting_is_in_variant(setting, variant) &&
            !g_ptr_array_find_with_equal_func(keys, setting->name, g_str_equal, NULL))
            g_ptr_array_add(keys, (char *)setting->name);
    g_ptr_array_add(keys, NULL);
    return (const char **)g_ptr_array_free(keys, false);
}
