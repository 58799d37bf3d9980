#include "input/input_thread.h"

#include "base/clock.h"
#include "base/realtime.h"
#include "input/composer.h"
#include "input/keyboard_layout.h"
#include "input/terminal.h"
#include "trial/input_state.h"

#include <math.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { POLL_TIMEOUT_MS = 100 };
enum { POLL_SOURCE, POLL_TERMINAL, POLL_REQUEST, POLL_FIRST_DEVICE };

/* A click this soon after the window gained the focus is the one that gave it the focus. */
static constexpr int64_t FOCUS_CLICK_INTERVAL_NS = 100 * NS_PER_MS;

struct InputThread {
    KeyQueue queue;
    InputSource *source;
    DeviceSet *devices;
    TerminalMonitor terminal;
    KeyboardLayout *layout; /* without a source; or NULL */
    Composer *composer;
    int request_fd;                    /* an eventfd that wakes the thread */
    _Atomic int64_t center_request_ns; /* when centering the pointer was last requested */
    ViewSize view;                     /* of the thread that takes the events */
    int device_count;
    KeySet supported_keys;
    int64_t focus_gained_ns;
    bool focus_has_changed; /* since the direct keys were last flushed */
    atomic_bool has_focus, is_covered, is_terminal_active, should_stop;
    GThread *handle;
};

static void push_fault(InputThread *self, Fault fault)
{
    key_queue_push_fault(&self->queue, fault, clock_now_ns());
}

static void on_key(void *context, int key, bool is_pressed, uint32_t server_ms)
{
    InputThread *self = context;
    int64_t arrival_ns = clock_now_ns();
    bool is_focusing =
        !self->has_focus || arrival_ns - self->focus_gained_ns < FOCUS_CLICK_INTERVAL_NS;
    if (key_is_mouse_button(key) && is_focusing)
        return;
    /* The kernel's event precedes the server's, so it is readable by now. */
    device_set_read_events(self->devices);
    key_queue_push_server_key(&self->queue, key, is_pressed, server_ms, arrival_ns);
}

static void on_motion(void *context, PointerPosition position)
{
    key_queue_move_pointer(&((InputThread *)context)->queue, position, clock_now_ns());
}

static uint32_t translate_key(void *context, int key, bool is_pressed)
{
    InputThread *self = context;
    uint32_t keysym = 0;
    if (self->source && is_pressed)
        keysym = self->source->get_keysym(self->source, key);
    if (self->layout) {
        keysym = keyboard_layout_get_keysym(self->layout, key);
        keyboard_layout_update_key(self->layout, key, is_pressed);
    }
    return is_pressed && keysym ? composer_feed_keysym(self->composer, keysym) : 0;
}

/* The move has the request's time, so that no response that has opened since takes it for motion.
 */
static void center_pointer_if_requested(InputThread *self)
{
    if (eventfd_read(self->request_fd, &(eventfd_t){}) != 0)
        return;
    PointerPosition center = {.x = floorf(self->queue.screen_width / 2),
                              .y = floorf(self->queue.screen_height / 2)};
    if (self->source)
        self->source->warp_pointer(self->source, center);
    key_queue_move_pointer(&self->queue, center, self->center_request_ns);
    key_queue_flush_move(&self->queue);
}

static void on_focus(void *context, bool has_focus)
{
    InputThread *self = context;
    if (has_focus == self->has_focus)
        return;
    self->has_focus = has_focus;
    self->focus_has_changed = true;
    if (has_focus)
        self->focus_gained_ns = clock_now_ns();
    else
        push_fault(self, FAULT_FOCUS_LOST);
}

static void on_visibility(void *context, bool is_covered)
{
    InputThread *self = context;
    self->is_covered = is_covered;
    if (is_covered)
        push_fault(self, FAULT_COVERED);
}

static void on_device_removed(void *context)
{
    push_fault(context, FAULT_DEVICE_LOST);
}

static void update_terminal(InputThread *self)
{
    if (!terminal_monitor_update(&self->terminal))
        return;
    self->focus_has_changed = true;
    if (atomic_exchange(&self->is_terminal_active, self->terminal.is_active))
        push_fault(self, FAULT_TERMINAL_SWITCHED);
}

/* The console does not see a grabbed keyboard, so its two escape chords are implemented here. */
static void handle_console_chords(InputThread *self)
{
    bool *is_held = self->queue.is_held;
    if (!is_held[KEY_LEFTCTRL] && !is_held[KEY_RIGHTCTRL])
        return;
    if (is_held[KEY_C])
        push_fault(self, FAULT_STOPPED);
    if (!is_held[KEY_LEFTALT] && !is_held[KEY_RIGHTALT])
        return;
    for (int key = KEY_F1; key <= KEY_F10; key++) {
        if (is_held[key])
            terminal_activate(key - KEY_F1 + 1);
        is_held[key] = false;
    }
}

/* Returns whether the source is readable. */
static bool wait_for_events(InputThread *self)
{
    struct pollfd fds[POLL_FIRST_DEVICE + DEVICE_SET_MAX_POLL_FDS] = {
        [POLL_SOURCE] = {.fd = self->source ? self->source->fd : -1, .events = POLLIN},
        [POLL_TERMINAL] = {.fd = self->terminal.fd, .events = POLLPRI},
        [POLL_REQUEST] = {.fd = self->request_fd, .events = POLLIN},
    };
    int count = POLL_FIRST_DEVICE + device_set_get_poll_fds(self->devices, fds + POLL_FIRST_DEVICE);
    if (self->source && self->source->prepare_read)
        self->source->prepare_read(self->source);
    return poll(fds, (nfds_t)count, POLL_TIMEOUT_MS) > 0 && fds[POLL_SOURCE].revents != 0;
}

static void *run_thread(void *context)
{
    InputThread *self = context;
    realtime_set_priority(PRIORITY_INPUT);
    while (!self->should_stop) {
        device_set_update(self->devices, self->is_terminal_active);
        bool is_readable = wait_for_events(self);
        /* The devices first, so that a loss of focus before one of their keys is seen below. */
        device_set_read_events(self->devices);
        update_terminal(self);
        if (self->source && !self->source->read_events(self->source, is_readable)) {
            push_fault(self, FAULT_STOPPED);
            break;
        }
        bool kept_focus = self->has_focus && self->is_terminal_active && !self->focus_has_changed;
        key_queue_flush_direct_keys(&self->queue, kept_focus);
        key_queue_flush_move(&self->queue);
        center_pointer_if_requested(self);
        self->focus_has_changed = false;
        if (!self->source)
            handle_console_chords(self);
    }
    return NULL;
}

static void attach_source(InputThread *self, InputSource *source)
{
    self->source = source;
    self->has_focus = source->has_initial_focus;
    self->supported_keys = source->supported_keys;
    self->queue.server_clock_is_monotonic = source->clock_is_monotonic;
    key_queue_move_pointer(&self->queue, source->initial_pointer, clock_now_ns());
    source->listener = (InputListener){.on_key = on_key,
                                       .on_motion = on_motion,
                                       .on_focus = on_focus,
                                       .on_visibility = on_visibility,
                                       .on_device_removed = on_device_removed,
                                       .context = self};
}

InputThread *input_thread_start(InputSource *source, InputAccess access,
                                const char *const *button_box_paths, GError **error)
{
    InputThread *self = g_new0(InputThread, 1);
    self->has_focus = true;
    self->is_terminal_active = true;
    terminal_monitor_open(&self->terminal);
    if (source)
        attach_source(self, source);
    else
        self->layout = keyboard_layout_new_for_console();
    self->composer = composer_new();
    self->queue.translate_key = translate_key;
    self->queue.context = self;
    self->request_fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    self->devices = device_set_open(access, button_box_paths, &self->queue, error);
    if (!self->devices) {
        input_thread_stop(self);
        return NULL;
    }
    self->device_count = device_set_count_key_devices(self->devices);
    device_set_add_direct_keys(self->devices, &self->supported_keys);
    self->handle = g_thread_new("input", run_thread, self);
    return self;
}

void input_thread_stop(InputThread *thread)
{
    if (!thread)
        return;
    thread->should_stop = true;
    if (thread->handle)
        g_thread_join(thread->handle);
    device_set_close(thread->devices);
    terminal_monitor_close(&thread->terminal);
    if (thread->source)
        thread->source->destroy(thread->source);
    keyboard_layout_free(thread->layout);
    composer_free(thread->composer);
    close(thread->request_fd);
    g_free(thread);
}

void input_thread_set_screen(InputThread *thread, ViewSize screen, ViewSize view)
{
    thread->queue.screen_width = (float)screen.width_px;
    thread->queue.screen_height = (float)screen.height_px;
    thread->view = view;
    if (!thread->source)
        input_thread_center_pointer(thread);
}

void input_thread_center_pointer(InputThread *thread)
{
    if (thread->source && !thread->source->warp_pointer)
        return;
    thread->center_request_ns = clock_now_ns();
    eventfd_write(thread->request_fd, 1);
}

/* From the start of the screen's axis to the center of the view's. X11's pointer may be on another
 * monitor. */
static float convert_coordinate(float position, float screen_size, int view_size)
{
    return (CLAMP(position, 0, screen_size - 1) - floorf(screen_size / 2)) *
           ((float)view_size / screen_size);
}

bool input_thread_pop_event(InputThread *thread, InputEvent *event)
{
    if (!key_queue_pop(&thread->queue, event))
        return false;
    event->x = convert_coordinate(event->x, thread->queue.screen_width, thread->view.width_px);
    event->y =
        0 - convert_coordinate(event->y, thread->queue.screen_height, thread->view.height_px);
    return true;
}

int64_t input_thread_get_undelivered_press(const InputThread *thread, int key)
{
    return thread->queue.undelivered_ns[key];
}

int input_thread_get_device_count(const InputThread *thread)
{
    return thread->device_count;
}

const KeySet *input_thread_get_supported_keys(const InputThread *thread)
{
    return &thread->supported_keys;
}

Fault input_thread_get_active_fault(const InputThread *thread)
{
    if (!thread->is_terminal_active)
        return FAULT_TERMINAL_SWITCHED;
    if (device_set_has_missing_button_box(thread->devices) || thread->queue.awaits_keyboard)
        return FAULT_DEVICE_LOST;
    if (thread->is_covered)
        return FAULT_COVERED;
    return thread->has_focus ? FAULT_NONE : FAULT_FOCUS_LOST;
}
