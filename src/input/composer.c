#include "input/composer.h"

#include <glib.h>
#include <xkbcommon/xkbcommon-compose.h>

struct Composer {
    struct xkb_compose_state *state; /* NULL if the system has no Compose table */
};

Composer *composer_new(void)
{
    Composer *composer = g_new0(Composer, 1);
    struct xkb_context *context = xkb_context_new(XKB_CONTEXT_NO_DEFAULT_INCLUDES);
    /* Nearly every UTF-8 locale has this table, and a lab's may be "C". */
    struct xkb_compose_table *table =
        xkb_compose_table_new_from_locale(context, "en_US.UTF-8", XKB_COMPOSE_COMPILE_NO_FLAGS);
    if (table)
        composer->state = xkb_compose_state_new(table, XKB_COMPOSE_STATE_NO_FLAGS);
    xkb_compose_table_unref(table);
    xkb_context_unref(context);
    return composer;
}

void composer_free(Composer *composer)
{
    if (composer)
        xkb_compose_state_unref(composer->state);
    g_free(composer);
}

uint32_t composer_feed_keysym(Composer *composer, uint32_t keysym)
{
    struct xkb_compose_state *state = composer->state;
    if (!state || xkb_compose_state_feed(state, keysym) == XKB_COMPOSE_FEED_IGNORED)
        return xkb_keysym_to_utf32(keysym);
    char text[32];
    switch (xkb_compose_state_get_status(state)) {
    case XKB_COMPOSE_COMPOSING:
        return 0;
    case XKB_COMPOSE_COMPOSED:
        xkb_compose_state_get_utf8(state, text, sizeof text);
        return g_utf8_get_char(text);
    default:
        return xkb_keysym_to_utf32(keysym);
    }
}
