#include "protocol/target.h"

#include "base/text.h"
#include "trial/response.h"

#include <string.h>

static bool is_response(KeyMap map, const char *name)
{
    for (int i = 0; i < map.count; i++)
        if (g_str_equal(map.names[i], name))
            return true;
    return false;
}

/* -1 if the name is unknown. */
static int parse_key_name(const char *name)
{
    static const struct {
        const char *psychopy_name, *linux_name;
    } aliases[] = {
        {"return", "enter"},          {"period", "dot"},
        {"lshift", "leftshift"},      {"rshift", "rightshift"},
        {"lctrl", "leftctrl"},        {"rctrl", "rightctrl"},
        {"lalt", "leftalt"},          {"ralt", "rightalt"},
        {"bracketleft", "leftbrace"}, {"bracketright", "rightbrace"},
        {"num_add", "kpplus"},        {"num_subtract", "kpminus"},
        {"num_enter", "kpenter"},     {"quoteleft", "grave"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++)
        if (g_str_equal(name, aliases[i].psychopy_name))
            return key_parse_name(aliases[i].linux_name);
    g_autoptr(GString) linux_name = g_string_new(name);
    g_string_replace(linux_name, "num_", "kp", 1);
    /* pandas writes a column of digits as reals if it has an empty cell. */
    if (linux_name->len == 3 && g_str_has_suffix(name, ".0"))
        g_string_truncate(linux_name, 1);
    return key_parse_name(linux_name->str);
}

char *target_normalize(KeyMap map, const char *text, bool is_target_column)
{
    g_autofree char *folded = text_fold(is_target_column && !*text ? RESPONSE_WITHHELD_NAME : text);
    int key = map.count == 0 || is_response(map, folded) ? -1 : parse_key_name(folded);
    for (int i = 0; i < map.count; i++)
        if (map.keys[i] == key)
            return g_strdup(map.names[i]);
    return g_steal_pointer(&folded);
}

bool target_is_known(KeyMap map, const char *target)
{
    return map.count == 0 || is_response(map, target) ||
           g_str_equal(target, RESPONSE_WITHHELD_NAME);
}
