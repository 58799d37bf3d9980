#include "rig/message_screen.h"

#include "base/clock.h"
#include "image/text.h"
#include "trial/input_state.h"

#include <linux/input-event-codes.h>

static void add_text(DisplayDevice *display, Scene *scene, const char *text, double top,
                     double bottom, int slot)
{
    int width = display_get_view_size(&display->info).width_px;
    int height = display_get_view_size(&display->info).height_px;
    TextStyle style = {.size_px = height / 36,
                       .max_width_px = MIN(width * 9 / 10, height),
                       .max_height_px = (int)((bottom - top) * height),
                       .ink = 1};
    g_autoptr(Image) image = text_render_image(text, &style);
    display->load_image(display, slot, image);
    Rect box = rect_from_pixels((width - image->width) / 2,
                                (int)((top + bottom) * height - image->height) / 2, image->width,
                                image->height);
    scene_add_shape(
        scene,
        (Shape){.kind = SHAPE_TEXT, .box = box, .color = scene_choose_ink(scene), .slot = slot});
}

void message_screen_add_text(DisplayDevice *display, Scene *scene, const char *text, double top,
                             double bottom)
{
    add_text(display, scene, text, top, bottom, SCREEN_TEXT_SLOT);
}

void message_screen_add_footer(DisplayDevice *display, Scene *scene, const char *text, double top)
{
    add_text(display, scene, text, top, 1, SCREEN_FOOTER_SLOT);
}

int message_screen_show_frame(DisplayDevice *display, Scene *scene)
{
    Flip flip;
    scene->noise_seed++;
    display->present(display, scene, &flip);
    InputEvent input;
    while (display_read_input(display, &input)) {
        if (input.kind == INPUT_PRESS)
            return input.key;
        if (input.fault == FAULT_STOPPED)
            return SCREEN_STOPPED;
    }
    return 0;
}

int message_screen_wait_for_press(DisplayDevice *display, Scene *scene, int64_t deadline_ns)
{
    int key = 0;
    while (!key && (!deadline_ns || clock_now_ns() < deadline_ns))
        key = message_screen_show_frame(display, scene);
    return key;
}

bool message_screen_is_continue_key(int key)
{
    return key == KEY_SPACE || !key_is_on_keyboard(key);
}

/* Returns KEY_SPACE, `other` or SCREEN_STOPPED. */
static int wait_for_space_or(DisplayDevice *display, Scene *scene, int other)
{
    for (;;) {
        int key = message_screen_wait_for_press(display, scene, 0);
        if (message_screen_is_continue_key(key))
            return KEY_SPACE;
        if (key == other || key == SCREEN_STOPPED)
            return key;
    }
}

bool message_screen_wait_for_space(DisplayDevice *display, Scene *scene)
{
    return wait_for_space_or(display, scene, KEY_ESC) == KEY_SPACE;
}

static int show_question(DisplayDevice *display, Rgb background, const char *text, int other)
{
    g_auto(Scene) scene = {.background = background};
    message_screen_add_text(display, &scene, text, 0.05, 0.95);
    return wait_for_space_or(display, &scene, other);
}

bool message_screen_confirm_quit(DisplayDevice *display, Rgb background)
{
    const char *question =
        "Quit now? The session can be resumed later.\n\nEnter: quit        Space: continue";
    return show_question(display, background, question, KEY_ENTER) != KEY_SPACE;
}

bool message_screen_prompt(DisplayDevice *display, Rgb background, const char *text)
{
    g_autofree char *trimmed = g_strchomp(g_strdup(text));
    g_autofree char *full = g_strconcat(trimmed, "\n\nSpace: continue        Escape: quit", NULL);
    int key = show_question(display, background, full, KEY_ESC);
    return key == KEY_ESC ? !message_screen_confirm_quit(display, background) : key == KEY_SPACE;
}
