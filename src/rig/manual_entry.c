#include "rig/manual_entry.h"

#include "devices/serial.h"
#include "rig/message_screen.h"

#include <linux/input-event-codes.h>
#include <unistd.h>

enum { MAX_ENTRY_LENGTH = 24 };

/* '\n' for Enter, '\b' for Backspace, and 0 for a key that types no part of a number. */
static char get_key_character(int key)
{
    static const char characters[KEY_KPENTER + 1] = {
        [KEY_KP0] = '0',   [KEY_KP1] = '1',    [KEY_KP2] = '2',      [KEY_KP3] = '3',
        [KEY_KP4] = '4',   [KEY_KP5] = '5',    [KEY_KP6] = '6',      [KEY_KP7] = '7',
        [KEY_KP8] = '8',   [KEY_KP9] = '9',    [KEY_KPDOT] = '.',    [KEY_DOT] = '.',
        [KEY_COMMA] = '.', [KEY_ENTER] = '\n', [KEY_KPENTER] = '\n', [KEY_BACKSPACE] = '\b',
    };
    if (key >= KEY_1 && key <= KEY_0)
        return "1234567890"[key - KEY_1];
    if (key > 0 && key <= KEY_KPENTER)
        return characters[key];
    return 0;
}

/* 0 if there is none. Does not block. */
static char read_stdin_character(bool *stdin_closed)
{
    if (*stdin_closed)
        return 0;
    int byte = serial_read_byte(STDIN_FILENO, 0);
    *stdin_closed = byte == SERIAL_CLOSED;
    if (byte == '\n' || (byte > 0 && g_ascii_isgraph(byte)))
        return g_ascii_tolower((char)byte);
    return 0;
}

static void edit_entry(GString *entry, char character)
{
    if (character == '\b' && entry->len > 0)
        g_string_truncate(entry, entry->len - 1);
    else if (character != '\b' && entry->len < MAX_ENTRY_LENGTH)
        g_string_append_c(entry, character);
}

char *manual_entry_read_line(DisplayDevice *display, const Scene *scene, const char *prompt,
                             double text_top, bool *stdin_closed)
{
    g_autoptr(GString) entry = g_string_new(NULL);
    g_auto(Scene) with_text = {};
    bool is_text_stale = true;
    for (;;) {
        char character = read_stdin_character(stdin_closed);
        if (!character && is_text_stale) {
            g_autofree char *text = g_strdup_printf(
                "%s %s_\nEnter: accept        U: undo the last        Escape: cancel", prompt,
                entry->str);
            scene_copy(&with_text, scene);
            message_screen_add_text(display, &with_text, text, text_top,
                                    text_top + PROMPT_HEIGHT_FRACTION);
            is_text_stale = false;
        }
        if (!character) {
            int key = message_screen_show_frame(display, &with_text);
            if (key == KEY_ESC || key == SCREEN_STOPPED)
                return NULL;
            if (key == KEY_U)
                return g_strdup("u");
            character = get_key_character(key);
        }
        if (character == '\n')
            return g_strdup(entry->str);
        if (character) {
            edit_entry(entry, character);
            is_text_stale = true;
        }
    }
}
