/* Screens with text, between trials. Their keys are Space, Escape and Enter, which are in the
 * same position on every layout; any button of a button box counts as Space. */
#pragma once

#include "display/display.h"

/* Slots from here on are free for screens; those below are a protocol's items. */
enum {
    SCREEN_TEXT_SLOT = SCENE_IMAGE_SLOTS - 1,
    SCREEN_FOOTER_SLOT = SCENE_IMAGE_SLOTS - 2,
    SCREEN_IMAGE_SLOT = SCENE_IMAGE_SLOTS - 3,
};

/* Adds the text to a scene, centered in the band of the screen from `top` to `bottom` (fractions of
 * its height). A scene can have one such text. */
void message_screen_add_text(DisplayDevice *display, Scene *scene, const char *text, double top,
                             double bottom);

/* Likewise a second text, from `top` to the bottom of the screen. */
void message_screen_add_footer(DisplayDevice *display, Scene *scene, const char *text, double top);

enum { SCREEN_TIMED_OUT = 0, SCREEN_STOPPED = -1 };

/* Shows one frame. Returns a key that was pressed, SCREEN_STOPPED if the program must stop, or 0.
 * Other faults are dropped: the caller asks the display what still holds. */
int message_screen_show_frame(DisplayDevice *display, Scene *scene);

/* Shows the scene until a press, or until `deadline_ns` if that is not 0. */
int message_screen_wait_for_press(DisplayDevice *display, Scene *scene, int64_t deadline_ns);

/* Space, or any button. */
bool message_screen_is_continue_key(int key);

/* Shows the scene until Space (true), or Escape or a request to stop (false). */
bool message_screen_wait_for_space(DisplayDevice *display, Scene *scene);

/* Asks whether to quit. */
bool message_screen_confirm_quit(DisplayDevice *display, Rgb background);

/* Shows the text until Space. Escape asks whether to quit; false means quit. */
bool message_screen_prompt(DisplayDevice *display, Rgb background, const char *text);
