#include "input/source_x11.h"

#include "base/clock.h"

#include <X11/XKBlib.h>
#include <X11/extensions/XInput2.h>

enum { KEYCODE_OFFSET = 8, MAX_KEYCODE = 255, MAX_DEVICE_IDS = 256, FIRST_SIDE_BUTTON = 8 };

typedef struct {
    InputSource source;
    Display *display;
    Window window;
    int xinput_opcode;
    unsigned
        key_state; /* the modifiers and group of the last event, as the core protocol has them */
    bool is_enabled_device[MAX_DEVICE_IDS];
} X11Source;

static bool is_physical_device(int use)
{
    return use == XISlaveKeyboard || use == XISlavePointer;
}

static void handle_hierarchy_change(X11Source *self, const XIHierarchyEvent *event)
{
    const InputListener *listener = &self->source.listener;
    for (int i = 0; i < event->num_info; i++) {
        const XIHierarchyInfo *device = &event->info[i];
        bool *is_enabled = &self->is_enabled_device[device->deviceid % MAX_DEVICE_IDS];
        if (*is_enabled && device->flags & (XISlaveRemoved | XIDeviceDisabled))
            listener->on_device_removed(listener->context);
        *is_enabled = is_physical_device(device->use) && device->enabled;
    }
}

/* The numbering of the evdev and libinput drivers. Returns -1 for 4 to 7, the scroll wheel. */
static int convert_button(int button)
{
    static const int main_buttons[] = {
        [Button1] = BTN_LEFT, [Button2] = BTN_MIDDLE, [Button3] = BTN_RIGHT};
    if (button >= Button1 && button <= Button3)
        return main_buttons[button];
    int key = BTN_SIDE + button - FIRST_SIDE_BUTTON;
    return key >= BTN_SIDE && key <= BTN_TASK ? key : -1;
}

/* No keyboard sends the lowest keycode, so programs that type give it their other characters. */
static int convert_keycode(int keycode)
{
    return keycode == KEYCODE_OFFSET ? KEY_UNKNOWN : keycode - KEYCODE_OFFSET;
}

static void handle_device_event(X11Source *self, const XIDeviceEvent *event)
{
    const InputListener *listener = &self->source.listener;
    bool is_key = event->evtype == XI_KeyPress || event->evtype == XI_KeyRelease;
    if (!is_key)
        listener->on_motion(listener->context, (PointerPosition){.x = (float)event->event_x,
                                                                 .y = (float)event->event_y});
    if (event->evtype == XI_Motion)
        return;
    self->key_state =
        XkbBuildCoreState((unsigned)event->mods.effective, (unsigned)event->group.effective);
    bool is_pressed = event->evtype == XI_KeyPress || event->evtype == XI_ButtonPress;
    int key = is_key ? convert_keycode(event->detail) : convert_button(event->detail);
    bool is_repeat = is_key && event->flags & XIKeyRepeat;
    if (key > 0 && !is_repeat)
        listener->on_key(listener->context, key, is_pressed, (uint32_t)event->time);
}

static void handle_event(X11Source *self, XEvent *event)
{
    const InputListener *listener = &self->source.listener;
    XGenericEventCookie *cookie = &event->xcookie;
    if (event->type == VisibilityNotify) {
        listener->on_visibility(listener->context,
                                event->xvisibility.state != VisibilityUnobscured);
    } else if (event->type == FocusIn || event->type == FocusOut) {
        /* Also sent when another client, such as a screen locker, grabs the keyboard. */
        listener->on_focus(listener->context, event->type == FocusIn);
    } else if (event->type == MappingNotify) {
        XRefreshKeyboardMapping(&event->xmapping);
    } else if (XGetEventData(self->display, cookie)) {
        if (cookie->extension == self->xinput_opcode && cookie->evtype == XI_HierarchyChanged)
            handle_hierarchy_change(self, cookie->data);
        else if (cookie->extension == self->xinput_opcode)
            handle_device_event(self, cookie->data);
        XFreeEventData(self->display, cookie);
    }
}

static bool read_events(InputSource *source, bool is_readable)
{
    X11Source *self = (X11Source *)source;
    while (XEventsQueued(self->display, is_readable ? QueuedAfterReading : QueuedAlready) > 0) {
        XEvent event;
        XNextEvent(self->display, &event);
        handle_event(self, &event);
    }
    return true;
}

static uint32_t get_keysym(InputSource *source, int key)
{
    X11Source *self = (X11Source *)source;
    KeySym keysym = NoSymbol;
    if (key <= MAX_KEYCODE - KEYCODE_OFFSET) {
        int keycode = key == KEY_UNKNOWN ? KEYCODE_OFFSET : key + KEYCODE_OFFSET;
        XkbLookupKeySym(self->display, (KeyCode)keycode, self->key_state, NULL, &keysym);
    }
    return (uint32_t)keysym;
}

static void warp_pointer(InputSource *source, PointerPosition position)
{
    X11Source *self = (X11Source *)source;
    XWarpPointer(self->display, None, self->window, 0, 0, 0, 0, (int)position.x, (int)position.y);
    XFlush(self->display);
}

static PointerPosition query_pointer(Display *display, Window window)
{
    int x = 0;
    int y = 0;
    XQueryPointer(display, window, &(Window){}, &(Window){}, &(int){}, &(int){}, &x, &y,
                  &(unsigned){});
    return (PointerPosition){.x = (float)x, .y = (float)y};
}

static void destroy_source(InputSource *source)
{
    XCloseDisplay(((X11Source *)source)->display);
    g_free(source);
}

static void find_enabled_devices(X11Source *self)
{
    int count = 0;
    XIDeviceInfo *devices = XIQueryDevice(self->display, XIAllDevices, &count);
    for (int i = 0; i < count; i++)
        self->is_enabled_device[devices[i].deviceid % MAX_DEVICE_IDS] =
            is_physical_device(devices[i].use) && devices[i].enabled;
    XIFreeDeviceInfo(devices);
}

/* The server timestamps a property change, so its clock can be read between two readings of ours.
 * A remote server fails this test. */
static bool verify_server_clock(Display *display)
{
    Window window = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 1, 1, 0, 0, 0);
    XSelectInput(display, window, PropertyChangeMask);
    uint32_t before_ms = (uint32_t)(clock_now_ns() / NS_PER_MS) - 1;
    XStoreName(display, window, "clock");
    XEvent event;
    XWindowEvent(display, window, PropertyChangeMask, &event);
    uint32_t after_ms = (uint32_t)(clock_now_ns() / NS_PER_MS);
    XDestroyWindow(display, window);
    return (uint32_t)event.xproperty.time - before_ms <= after_ms - before_ms;
}

static bool query_focus(Display *display, Window window)
{
    Window focused = None;
    XGetInputFocus(display, &focused, &(int){});
    return focused == window || focused == PointerRoot;
}

/* Events of the window, not raw events: those report what is typed into any window. */
static void select_events(Display *display, Window window)
{
    unsigned char keys[XIMaskLen(XI_LASTEVENT)] = {};
    XISetMask(keys, XI_KeyPress);
    XISetMask(keys, XI_KeyRelease);
    XISetMask(keys, XI_ButtonPress);
    XISetMask(keys, XI_ButtonRelease);
    XISetMask(keys, XI_Motion);
    XIEventMask key_mask = {.deviceid = XIAllMasterDevices, .mask_len = sizeof keys, .mask = keys};
    XISelectEvents(display, window, &key_mask, 1);

    unsigned char devices[XIMaskLen(XI_LASTEVENT)] = {};
    XISetMask(devices, XI_HierarchyChanged);
    XIEventMask device_mask = {
        .deviceid = XIAllDevices, .mask_len = sizeof devices, .mask = devices};
    XISelectEvents(display, DefaultRootWindow(display), &device_mask, 1);
    XSelectInput(display, window, VisibilityChangeMask | FocusChangeMask);
}

InputSource *input_source_new_x11(unsigned long window, GError **error)
{
    Display *display = XOpenDisplay(NULL);
    int opcode = 0;
    if (!display || !XQueryExtension(display, "XInputExtension", &opcode, &(int){}, &(int){}) ||
        XIQueryVersion(display, &(int){2}, &(int){2}) != Success) {
        if (display)
            XCloseDisplay(display);
        fail_with_code(error, ERROR_UNSUPPORTED,
                       "the X server lacks the XInput 2 extension, which key timing requires");
        return NULL;
    }
    select_events(display, window);
    X11Source *self = g_new(X11Source, 1);
    *self = (X11Source){
        .source = {.fd = ConnectionNumber(display),
                   .read_events = read_events,
                   .get_keysym = get_keysym,
                   .warp_pointer = warp_pointer,
                   .destroy = destroy_source},
        .window = window,
        .display = display,
        .xinput_opcode = opcode,
    };
    self->source.clock_is_monotonic = verify_server_clock(display);
    self->source.has_initial_focus = query_focus(display, window);
    self->source.initial_pointer = query_pointer(display, window);
    /* Fetches the keyboard's map now, and not at the first key. */
    get_keysym(&self->source, KEY_A);
    key_set_add_range(&self->source.supported_keys, 1, MAX_KEYCODE - KEYCODE_OFFSET);
    key_set_add_range(&self->source.supported_keys, BTN_LEFT, BTN_TASK);
    find_enabled_devices(self);
    return &self->source;
}
