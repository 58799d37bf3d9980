/* The keysyms of keys, for a back end whose server does not look them up: Wayland, and none. */
#pragma once

#include <stdint.h>

typedef struct KeyboardLayout KeyboardLayout;

/* From a compositor's XKB keymap. NULL if it cannot be compiled. */
KeyboardLayout *keyboard_layout_new_from_text(const char *keymap);

/* The console's: that of XKB_DEFAULT_LAYOUT, or else of /etc/default/keyboard. May be NULL. */
KeyboardLayout *keyboard_layout_new_for_console(void);

void keyboard_layout_free(KeyboardLayout *layout);

/* The modifiers come either from the compositor, or from each press and release. */
void keyboard_layout_set_modifiers(KeyboardLayout *layout, uint32_t depressed, uint32_t latched,
                                   uint32_t locked, uint32_t group);
void keyboard_layout_update_key(KeyboardLayout *layout, int key, bool is_pressed);

/* `key` is a Linux input code. 0 if it has no keysym. */
uint32_t keyboard_layout_get_keysym(const KeyboardLayout *layout, int key);
