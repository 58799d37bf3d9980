#include "input/evdev.h"

#include "base/clock.h"
#include "trial/input_state.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/input.h>
#include <math.h>
#include <unistd.h>

enum { VALUE_AUTO_REPEAT = 2 };

static constexpr unsigned long KEY_EVENT_TYPES = 1UL << EV_SYN | 1UL << EV_KEY;

static void set_event_types(int fd, unsigned long types)
{
    const struct input_mask mask = {.codes_size = sizeof types, .codes_ptr = (uintptr_t)&types};
    ioctl(fd, EVIOCSMASK, &mask);
}

void evdev_enable_motion(int fd)
{
    set_event_types(fd, KEY_EVENT_TYPES | 1UL << EV_REL | 1UL << EV_ABS);
}

int evdev_open(const char *path)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return -1;
    /* The default is CLOCK_REALTIME. */
    if (ioctl(fd, EVIOCSCLOCKID, &(int){CLOCK_MONOTONIC}) != 0) {
        int saved_errno = errno;
        close(fd);
        errno = saved_errno;
        return -1;
    }
    /* Mouse motion would wake the reader at up to 8 kHz, and fill the buffer during a stall. */
    set_event_types(fd, KEY_EVENT_TYPES);
    return fd;
}

bool evdev_get_supported_keys(int fd, KeySet *keys)
{
    *keys = (KeySet){};
    return ioctl(fd, EVIOCGBIT(EV_KEY, sizeof keys->words), keys->words) >= 0;
}

bool evdev_has_held_key(int fd)
{
    KeySet held = {};
    ioctl(fd, EVIOCGKEY(sizeof held.words), held.words);
    for (int key = 0; key_is_on_keyboard(key); key++)
        if (key_set_contains(&held, key))
            return true;
    return false;
}

bool evdev_set_grab(int fd, bool is_grabbed)
{
    return ioctl(fd, EVIOCGRAB, (unsigned long)is_grabbed) == 0;
}

/* A mouse moves the pointer one pixel for each count; a tablet's axes span the screen. */
static void move_pointer(int fd, KeyQueue *queue, const struct input_event *event, int64_t time_ns)
{
    static_assert(REL_X == ABS_X && REL_Y == ABS_Y);
    if (event->code != REL_X && event->code != REL_Y)
        return;
    PointerPosition position = queue->pointer;
    float *coordinate = event->code == REL_X ? &position.x : &position.y;
    float limit = (event->code == REL_X ? queue->screen_width : queue->screen_height) - 1;
    struct input_absinfo axis = {};
    if (event->type == EV_REL)
        *coordinate += (float)event->value;
    else if (ioctl(fd, EVIOCGABS((unsigned)event->code), &axis) == 0 && axis.maximum > axis.minimum)
        *coordinate =
            limit * (float)(event->value - axis.minimum) / (float)(axis.maximum - axis.minimum);
    *coordinate = fmaxf(fminf(*coordinate, limit), 0);
    key_queue_move_pointer(queue, position, time_ns);
}

bool evdev_read_events(int fd, KeyQueue *queue, KernelKeyState state)
{
    struct input_event event;
    ssize_t size = 0;
    while ((size = read(fd, &event, sizeof event)) == sizeof event) {
        int64_t time_ns = event.input_event_sec * NS_PER_S + event.input_event_usec * NS_PER_US;
        if (event.type == EV_KEY && event.value != VALUE_AUTO_REPEAT)
            key_queue_record_kernel_key(queue, (KernelKey){.state = state,
                                                           .key = event.code,
                                                           .is_pressed = event.value != 0,
                                                           .time_ns = time_ns});
        else if (event.type == EV_REL || event.type == EV_ABS)
            move_pointer(fd, queue, &event, time_ns);
        else if (event.type == EV_SYN && event.code == SYN_DROPPED)
            key_queue_push_fault(queue, FAULT_KEYS_LOST, time_ns);
    }
    return size < 0 && (errno == EAGAIN || errno == EINTR);
}
