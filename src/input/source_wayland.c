#include "input/source_wayland.h"

#include "input/keyboard_layout.h"
#include "input/wayland_queue.h"

#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    InputSource source;
    WaylandQueue queue;
    struct wl_keyboard *keyboard;
    struct wl_pointer *pointer;
    KeyboardLayout *layout; /* or NULL */
    float scale;
} WaylandSource;

static const InputListener *get_listener(void *context)
{
    return &((WaylandSource *)context)->source.listener;
}

static void on_keymap(void *context, struct wl_keyboard *, uint32_t format, int32_t fd,
                      uint32_t size)
{
    WaylandSource *self = context;
    g_clear_pointer(&self->layout, keyboard_layout_free);
    char *keymap = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    if (keymap == MAP_FAILED)
        return;
    g_autofree char *text = g_strndup(keymap, size);
    munmap(keymap, size);
    if (format == WL_KEYBOARD_KEYMAP_FORMAT_XKB_V1)
        self->layout = keyboard_layout_new_from_text(text);
}

static void on_modifiers(void *context, struct wl_keyboard *, uint32_t, uint32_t depressed,
                         uint32_t latched, uint32_t locked, uint32_t group)
{
    WaylandSource *self = context;
    if (self->layout)
        keyboard_layout_set_modifiers(self->layout, depressed, latched, locked, group);
}

static uint32_t get_keysym(InputSource *source, int key)
{
    const KeyboardLayout *layout = ((WaylandSource *)source)->layout;
    return layout ? keyboard_layout_get_keysym(layout, key) : 0;
}

static void on_keyboard_enter(void *context, struct wl_keyboard *, uint32_t, struct wl_surface *,
                              struct wl_array *)
{
    const InputListener *listener = get_listener(context);
    listener->on_focus(listener->context, true);
}

static void on_keyboard_leave(void *context, struct wl_keyboard *, uint32_t, struct wl_surface *)
{
    const InputListener *listener = get_listener(context);
    listener->on_focus(listener->context, false);
}

static void on_key(void *context, struct wl_keyboard *, uint32_t, uint32_t time_ms, uint32_t key,
                   uint32_t state)
{
    const InputListener *listener = get_listener(context);
    listener->on_key(listener->context, (int)key, state == WL_KEYBOARD_KEY_STATE_PRESSED, time_ms);
}

static void on_button(void *context, struct wl_pointer *, uint32_t, uint32_t time_ms,
                      uint32_t button, uint32_t state)
{
    const InputListener *listener = get_listener(context);
    listener->on_key(listener->context, (int)button, state == WL_POINTER_BUTTON_STATE_PRESSED,
                     time_ms);
}

static void on_motion(void *context, struct wl_pointer *, uint32_t, wl_fixed_t x, wl_fixed_t y)
{
    const WaylandSource *self = context;
    const InputListener *listener = get_listener(context);
    listener->on_motion(listener->context,
                        (PointerPosition){.x = (float)wl_fixed_to_double(x) * self->scale,
                                          .y = (float)wl_fixed_to_double(y) * self->scale});
}

static void on_pointer_enter(void *context, struct wl_pointer *pointer, uint32_t,
                             struct wl_surface *, wl_fixed_t x, wl_fixed_t y)
{
    on_motion(context, pointer, 0, x, y);
}

/* libwayland aborts on an event that has no handler. */
static void ignore_pointer_leave(void *, struct wl_pointer *, uint32_t, struct wl_surface *)
{
}

static void ignore_axis(void *, struct wl_pointer *, uint32_t, uint32_t, wl_fixed_t)
{
}

static void update_keyboard(WaylandSource *self, struct wl_seat *seat, bool is_present)
{
    static const struct wl_keyboard_listener listener = {.keymap = on_keymap,
                                                         .enter = on_keyboard_enter,
                                                         .leave = on_keyboard_leave,
                                                         .key = on_key,
                                                         .modifiers = on_modifiers};
    if (is_present && !self->keyboard) {
        self->keyboard = wl_seat_get_keyboard(seat);
        wl_keyboard_add_listener(self->keyboard, &listener, self);
    } else if (!is_present && self->keyboard) {
        g_clear_pointer(&self->keyboard, wl_keyboard_destroy);
        self->source.listener.on_device_removed(self->source.listener.context);
    }
}

static void update_pointer(WaylandSource *self, struct wl_seat *seat, bool is_present)
{
    static const struct wl_pointer_listener listener = {.enter = on_pointer_enter,
                                                        .leave = ignore_pointer_leave,
                                                        .motion = on_motion,
                                                        .button = on_button,
                                                        .axis = ignore_axis};
    if (is_present && !self->pointer) {
        self->pointer = wl_seat_get_pointer(seat);
        wl_pointer_add_listener(self->pointer, &listener, self);
    } else if (!is_present && self->pointer) {
        g_clear_pointer(&self->pointer, wl_pointer_destroy);
        self->source.listener.on_device_removed(self->source.listener.context);
    }
}

static void on_capabilities(void *context, struct wl_seat *seat, uint32_t capabilities)
{
    update_keyboard(context, seat, capabilities & WL_SEAT_CAPABILITY_KEYBOARD);
    update_pointer(context, seat, capabilities & WL_SEAT_CAPABILITY_POINTER);
}

static void prepare_read(InputSource *source)
{
    wayland_queue_prepare_read(&((WaylandSource *)source)->queue);
}

static bool read_events(InputSource *source, bool is_readable)
{
    return wayland_queue_finish_read(&((WaylandSource *)source)->queue, is_readable);
}

static void destroy_source(InputSource *source)
{
    WaylandSource *self = (WaylandSource *)source;
    g_clear_pointer(&self->keyboard, wl_keyboard_destroy);
    g_clear_pointer(&self->pointer, wl_pointer_destroy);
    keyboard_layout_free(self->layout);
    wl_seat_destroy(self->queue.global);
    wayland_queue_close(&self->queue);
    g_free(self);
}

InputSource *input_source_new_wayland(struct wl_display *display, float scale, GError **error)
{
    static const struct wl_seat_listener listener = {.capabilities = on_capabilities};
    WaylandSource *self = g_new0(WaylandSource, 1);
    if (!wayland_queue_open(&self->queue, display, &wl_seat_interface)) {
        g_free(self);
        fail_with_code(error, ERROR_DEVICE,
                       "the Wayland compositor has no seat; attach a keyboard");
        return NULL;
    }
    wl_seat_add_listener(self->queue.global, &listener, self);
    self->source = (InputSource){.fd = wl_display_get_fd(display),
                                 .prepare_read = prepare_read,
                                 .read_events = read_events,
                                 .get_keysym = get_keysym,
                                 .destroy = destroy_source};
    self->scale = scale;
    /* The codes in between are those of joysticks and tablets, which a seat does not report. */
    key_set_add_range(&self->source.supported_keys, 1, KEY_MICMUTE);
    key_set_add_range(&self->source.supported_keys, BTN_LEFT, BTN_TASK);
    key_set_add_range(&self->source.supported_keys, KEY_OK, BTN_DPAD_UP - 1);
    key_set_add_range(&self->source.supported_keys, KEY_ALS_TOGGLE, BTN_TRIGGER_HAPPY - 1);
    return &self->source;
}
