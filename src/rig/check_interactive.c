#include "rig/check_interactive.h"

#include "base/clock.h"
#include "rig/message_screen.h"

#include <linux/input-event-codes.h>

/* For each answer, so that the check ends within a minute if nobody is present. */
static constexpr int64_t INPUT_TIMEOUT_NS = 15 * NS_PER_S;

static char *list_unpressed_keys(const int *keys, const bool *pressed, int key_count)
{
    GString *names = g_string_new(NULL);
    for (int i = 0; i < key_count; i++) {
        char name[KEY_NAME_SIZE];
        key_format_name(keys[i], name);
        if (!pressed[i])
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", name);
    }
    return g_string_free(names, false);
}

bool check_keys(CheckResults *results, DisplayDevice *display, const int *keys, int key_count)
{
    g_autofree bool *pressed = g_new0(bool, key_count);
    for (;;) {
        g_autofree char *unpressed = list_unpressed_keys(keys, pressed, key_count);
        if (!*unpressed) {
            check_results_add(results, "keys", CHECK_PASS, NULL, "every response key works");
            return true;
        }
        g_auto(Scene) scene = {.background = rgb_from_gray(0.5)};
        g_autofree char *prompt = g_strconcat("Press each response key:\n\n", unpressed, NULL);
        message_screen_add_text(display, &scene, prompt, 0, 1);
        int key = message_screen_wait_for_press(display, &scene, clock_now_ns() + INPUT_TIMEOUT_NS);
        if (key == SCREEN_STOPPED || key == KEY_ESC)
            return false;
        if (key == SCREEN_TIMED_OUT) {
            check_results_add(results, "keys", CHECK_FAIL,
                              "check the keyboard's cable, and that this window has the focus",
                              "these keys were not received: %s", unpressed);
            return true;
        }
        for (int i = 0; i < key_count; i++)
            pressed[i] |= keys[i] == key;
    }
}

static void add_box(Scene *scene, int x, int y, int width, int height, float level)
{
    Shape box = {.kind = SHAPE_BOX,
                 .box = rect_from_pixels(x, y, width, height),
                 .color = rgb_from_gray(level)};
    scene_add_shape(scene, box);
}

/* An outline of width x height pixels, with ticks at each tenth. */
static void add_ruler(Scene *scene, ViewSize view, int width, int height)
{
    int left = (view.width_px - width) / 2;
    int top = view.height_px * 3 / 5 - height / 2;
    add_box(scene, left, top, width, height, 0);
    add_box(scene, left + 2, top + 2, width - 4, height - 4, 0.5F);
    for (int tick = 1; tick < 10; tick++) {
        int length = tick == 5 ? 20 : 10;
        add_box(scene, left + width * tick / 10, top, 1, length, 0);
        add_box(scene, left, top + height * tick / 10, length, 1, 0);
    }
}

/* Returns KEY_ENTER, KEY_BACKSPACE, KEY_ESC, SCREEN_TIMED_OUT or SCREEN_STOPPED. */
static int wait_for_confirmation(DisplayDevice *display, Scene *scene)
{
    int64_t deadline_ns = clock_now_ns() + INPUT_TIMEOUT_NS;
    int key = 0;
    do
        key = message_screen_wait_for_press(display, scene, deadline_ns);
    while (key > 0 && key != KEY_ENTER && key != KEY_BACKSPACE && key != KEY_ESC);
    return key;
}

bool check_ruler(CheckResults *results, DisplayDevice *display, const Rig *rig)
{
    const DisplayInfo *info = &display->info;
    const char *remedy = "measure the picture, and set width and height in the rig file";
    bool is_from_rig = rig->width_mm > 0;
    double width_mm = is_from_rig ? rig->width_mm : info->width_mm;
    double height_mm = is_from_rig ? rig->height_mm : info->height_mm;
    if (width_mm < 100 || height_mm < 80) {
        check_results_add(results, "ruler", CHECK_WARN, remedy, "the screen's size is unknown");
        return true;
    }
    ViewSize view = display_get_view_size(info);
    double view_height_mm = height_mm * view.height_px * view.stretch_y / info->height_px;
    double size_mm = view_height_mm >= 170 ? 100 : 50;
    g_auto(Scene) scene = {.background = rgb_from_gray(0.5)};
    add_ruler(&scene, view, (int)lround(size_mm * info->width_px / view.stretch_x / width_mm),
              (int)lround(size_mm * info->height_px / view.stretch_y / height_mm));
    g_autofree char *prompt = g_strdup_printf("Is this square %.0f mm wide and %.0f mm high?\n\n"
                                              "Enter: yes        Backspace: no",
                                              size_mm, size_mm);
    message_screen_add_text(display, &scene, prompt, 0.02, 0.28);
    int key = wait_for_confirmation(display, &scene);
    if (key == SCREEN_STOPPED || key == KEY_ESC)
        return false;

    CheckStatus status = check_pass_or(CHECK_FAIL, key == KEY_ENTER);
    const char *outcome = key == KEY_ENTER ? "confirmed" : "wrong";
    if (key == SCREEN_TIMED_OUT) {
        status = CHECK_WARN;
        outcome = "not confirmed";
        remedy = "hold a ruler to the square, and answer";
    }
    check_results_add(results, "ruler", status, remedy,
                      "a %.0f mm square, by the %s's size for the screen, was %s", size_mm,
                      is_from_rig ? "rig file" : "monitor", outcome);
    return true;
}
