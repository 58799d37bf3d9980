#include "input/keyboard_layout.h"

#include <glib.h>
#include <xkbcommon/xkbcommon.h>

enum { KEYCODE_OFFSET = 8 };

struct KeyboardLayout {
    struct xkb_state *state;
};

/* Takes over both. */
static KeyboardLayout *create_layout(struct xkb_context *context, struct xkb_keymap *keymap)
{
    xkb_context_unref(context);
    if (!keymap)
        return NULL;
    KeyboardLayout *layout = g_new(KeyboardLayout, 1);
    layout->state = xkb_state_new(keymap);
    xkb_keymap_unref(keymap);
    return layout;
}

KeyboardLayout *keyboard_layout_new_from_text(const char *keymap)
{
    struct xkb_context *context = xkb_context_new(XKB_CONTEXT_NO_DEFAULT_INCLUDES);
    return create_layout(context,
                         xkb_keymap_new_from_string(context, keymap, XKB_KEYMAP_FORMAT_TEXT_V1,
                                                    XKB_KEYMAP_COMPILE_NO_FLAGS));
}

/* The value of a line NAME="VALUE" of keyboard(5), or NULL. */
static char *find_assignment(const char *text, const char *name)
{
    g_autofree char *pattern = g_strdup_printf("^%s=[\"']?([^\"'\\s]+)", name);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return text && g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

KeyboardLayout *keyboard_layout_new_for_console(void)
{
    g_autofree char *text = NULL;
    if (!g_getenv("XKB_DEFAULT_LAYOUT"))
        g_file_get_contents("/etc/default/keyboard", &text, NULL, NULL);
    g_autofree char *model = find_assignment(text, "XKBMODEL");
    g_autofree char *layout = find_assignment(text, "XKBLAYOUT");
    g_autofree char *variant = find_assignment(text, "XKBVARIANT");
    g_autofree char *options = find_assignment(text, "XKBOPTIONS");
    struct xkb_rule_names names = {
        .model = model, .layout = layout, .variant = variant, .options = options};
    struct xkb_context *context = xkb_context_new(XKB_CONTEXT_NO_FLAGS);
    if (!context)
        return NULL;
    return create_layout(context,
                         xkb_keymap_new_from_names(context, &names, XKB_KEYMAP_COMPILE_NO_FLAGS));
}

void keyboard_layout_free(KeyboardLayout *layout)
{
    if (layout)
        xkb_state_unref(layout->state);
    g_free(layout);
}

void keyboard_layout_set_modifiers(KeyboardLayout *layout, uint32_t depressed, uint32_t latched,
                                   uint32_t locked, uint32_t group)
{
    xkb_state_update_mask(layout->state, depressed, latched, locked, 0, 0, group);
}

void keyboard_layout_update_key(KeyboardLayout *layout, int key, bool is_pressed)
{
    xkb_state_update_key(layout->state, (xkb_keycode_t)key + KEYCODE_OFFSET,
                         is_pressed ? XKB_KEY_DOWN : XKB_KEY_UP);
}

uint32_t keyboard_layout_get_keysym(const KeyboardLayout *layout, int key)
{
    return xkb_state_key_get_one_sym(layout->state, (xkb_keycode_t)key + KEYCODE_OFFSET);
}
