#include "input/device_set.h"

#include "base/clock.h"
#include "input/evdev.h"

#include <errno.h>
#include <glob.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEVICE_DIRECTORY "/dev/input"
#define PERMISSION_REMEDY "run 'sudo usermod -aG input $USER' and log in again"

static constexpr int64_t REOPEN_INTERVAL_NS = 100 * NS_PER_MS;

typedef struct {
    int fd; /* -1 for an unused entry, or for a button box that is unplugged */
    dev_t device_number;
    bool is_grabbed;
    KeySet supported_keys;
} Device;

struct DeviceSet {
    InputAccess access;
    KeyQueue *queue;
    const char *const *button_box_paths;
    int button_box_count;
    Device devices[DEVICE_SET_MAX_DEVICES]; /* the button boxes first */
    int inotify_fd;
    int64_t next_reopen_ns;
    atomic_bool has_missing_button_box;
};

static dev_t get_device_number(const char *path)
{
    struct stat status = {};
    stat(path, &status);
    return status.st_rdev;
}

static bool open_device(const DeviceSet *set, Device *device, const char *path)
{
    *device = (Device){.device_number = get_device_number(path)};
    device->fd = evdev_open(path);
    if (device->fd < 0)
        return false;
    if (!evdev_get_supported_keys(device->fd, &device->supported_keys))
        key_set_add_range(&device->supported_keys, 1, KEY_MAX - 1);
    /* A display server reports the pointer itself. */
    if (set->access != INPUT_ACCESS_SHARED && key_set_contains(&device->supported_keys, BTN_LEFT))
        evdev_enable_motion(device->fd);
    return true;
}

static void close_device(Device *device)
{
    if (device->fd >= 0)
        close(device->fd);
    device->fd = -1;
}

/* Any of these is enough, so that keypads count. Power buttons and lid switches have none. */
static bool is_keyboard(const Device *device)
{
    const KeySet *keys = &device->supported_keys;
    return key_set_contains(keys, KEY_SPACE) || key_set_contains(keys, KEY_1) ||
           key_set_contains(keys, KEY_KP1);
}

/* A button box also has a node in DEVICE_DIRECTORY, which is not opened a second time. */
static bool is_known_device(const DeviceSet *set, dev_t device_number)
{
    for (int i = 0; i < DEVICE_SET_MAX_DEVICES; i++)
        if (set->devices[i].fd >= 0 && set->devices[i].device_number == device_number)
            return true;
    return false;
}

static Device *find_unused_entry(DeviceSet *set)
{
    for (int i = set->button_box_count; i < DEVICE_SET_MAX_DEVICES; i++)
        if (set->devices[i].fd < 0)
            return &set->devices[i];
    return NULL;
}

/* Returns the number of devices that this user may not open. */
static int open_keyboards_and_mice(DeviceSet *set)
{
    int denied_count = 0;
    glob_t paths = {};
    glob(DEVICE_DIRECTORY "/event*", 0, NULL, &paths);
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        Device *device = find_unused_entry(set);
        if (!device || is_known_device(set, get_device_number(paths.gl_pathv[i])))
            continue;
        if (!open_device(set, device, paths.gl_pathv[i]))
            denied_count += errno == EACCES;
        else if (!is_keyboard(device) && !key_set_contains(&device->supported_keys, BTN_LEFT))
            close_device(device);
    }
    globfree(&paths);
    return denied_count;
}

static bool open_button_boxes(DeviceSet *set, GError **error)
{
    for (const char *const *path = set->button_box_paths; *path; path++) {
        if (!open_device(set, &set->devices[set->button_box_count], *path))
            return fail_with_code(error, ERROR_DEVICE, "button_boxes: cannot open %s: %s; %s",
                                  *path, g_strerror(errno),
                                  errno == EACCES
                                      ? PERMISSION_REMEDY
                                      : "'ls /dev/input/by-id/*event*' lists the input devices");
        set->button_box_count++;
    }
    return true;
}

static bool open_devices(DeviceSet *set, GError **error)
{
    if (!open_button_boxes(set, error))
        return false;
    if (set->access == INPUT_ACCESS_BUTTON_BOXES)
        return true;
    /* udev sets a node's permissions after the kernel has created it. */
    set->inotify_fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    inotify_add_watch(set->inotify_fd, DEVICE_DIRECTORY, IN_CREATE | IN_ATTRIB);
    int denied_count = open_keyboards_and_mice(set);
    if (set->access == INPUT_ACCESS_EXCLUSIVE && denied_count > 0 &&
        device_set_count_key_devices(set) == 0)
        return fail_with_code(error, ERROR_DEVICE,
                              "no permission to read the keyboards in " DEVICE_DIRECTORY
                              "; " PERMISSION_REMEDY);
    return true;
}

DeviceSet *device_set_open(InputAccess access, const char *const *button_box_paths, KeyQueue *queue,
                           GError **error)
{
    DeviceSet *set = g_new(DeviceSet, 1);
    *set = (DeviceSet){
        .access = access, .queue = queue, .button_box_paths = button_box_paths, .inotify_fd = -1};
    for (int i = 0; i < DEVICE_SET_MAX_DEVICES; i++)
        set->devices[i].fd = -1;
    if (open_devices(set, error))
        return set;
    device_set_close(set);
    return NULL;
}

void device_set_close(DeviceSet *set)
{
    if (!set)
        return;
    for (int i = 0; i < DEVICE_SET_MAX_DEVICES; i++)
        close_device(&set->devices[i]);
    if (set->inotify_fd >= 0)
        close(set->inotify_fd);
    g_free(set);
}

static bool is_direct(const DeviceSet *set, int index)
{
    return index < set->button_box_count || set->access != INPUT_ACCESS_SHARED;
}

int device_set_count_key_devices(const DeviceSet *set)
{
    int count = 0;
    for (int i = 0; i < DEVICE_SET_MAX_DEVICES; i++) {
        const Device *device = &set->devices[i];
        count += device->fd >= 0 && (i < set->button_box_count || is_keyboard(device));
    }
    return count;
}

void device_set_add_direct_keys(const DeviceSet *set, KeySet *keys)
{
    for (int i = 0; i < DEVICE_SET_MAX_DEVICES; i++)
        if (set->devices[i].fd >= 0 && is_direct(set, i))
            key_set_add_all(keys, &set->devices[i].supported_keys);
}

int device_set_get_poll_fds(const DeviceSet *set, struct pollfd fds[DEVICE_SET_MAX_POLL_FDS])
{
    int count = 0;
    fds[count++] = (struct pollfd){.fd = set->inotify_fd, .events = POLLIN};
    for (int i = 0; i < DEVICE_SET_MAX_DEVICES; i++)
        if (set->devices[i].fd >= 0)
            fds[count++] = (struct pollfd){.fd = set->devices[i].fd, .events = POLLIN};
    return count;
}

void device_set_read_events(DeviceSet *set)
{
    for (int i = 0; i < DEVICE_SET_MAX_DEVICES; i++) {
        Device *device = &set->devices[i];
        KernelKeyState state = is_direct(set, i) ? KERNEL_KEY_DIRECT : KERNEL_KEY_UNCONFIRMED;
        if (device->fd < 0 || evdev_read_events(device->fd, set->queue, state))
            continue;
        if (i < set->button_box_count)
            set->has_missing_button_box = true;
        key_queue_push_fault(set->queue, FAULT_DEVICE_LOST, clock_now_ns());
        close_device(device);
    }
}

/* The node may have been opened as a keyboard before udev created the button box's symlink. */
static void close_duplicates(DeviceSet *set, const Device *button_box)
{
    for (int i = set->button_box_count; i < DEVICE_SET_MAX_DEVICES; i++)
        if (set->devices[i].device_number == button_box->device_number)
            close_device(&set->devices[i]);
}

/* By the clock, not on a poll timeout: a Wayland socket is readable on every frame. */
static void reopen_button_boxes(DeviceSet *set)
{
    int64_t now_ns = clock_now_ns();
    if (!set->has_missing_button_box || now_ns < set->next_reopen_ns)
        return;
    set->next_reopen_ns = now_ns + REOPEN_INTERVAL_NS;
    bool is_missing = false;
    for (int i = 0; i < set->button_box_count; i++) {
        Device *button_box = &set->devices[i];
        if (button_box->fd >= 0)
            continue;
        if (open_device(set, button_box, set->button_box_paths[i]))
            close_duplicates(set, button_box);
        else
            is_missing = true;
    }
    set->has_missing_button_box = is_missing;
}

static bool drain_inotify(int fd)
{
    char buffer[4096];
    bool has_events = false;
    while (fd >= 0 && read(fd, buffer, sizeof buffer) > 0)
        has_events = true;
    return has_events;
}

static void update_grab(Device *device, bool should_grab)
{
    if (device->fd < 0 || device->is_grabbed == should_grab)
        return;
    /* The console must see the release of a key whose press it saw, or it stays down there. */
    if (should_grab && evdev_has_held_key(device->fd))
        return;
    if (evdev_set_grab(device->fd, should_grab))
        device->is_grabbed = should_grab;
}

void device_set_update(DeviceSet *set, bool is_terminal_active)
{
    reopen_button_boxes(set);
    if (drain_inotify(set->inotify_fd))
        open_keyboards_and_mice(set);
    if (set->access == INPUT_ACCESS_SHARED)
        return;
    for (int i = 0; i < DEVICE_SET_MAX_DEVICES; i++)
        update_grab(&set->devices[i], is_terminal_active);
}

bool device_set_has_missing_button_box(const DeviceSet *set)
{
    return set->has_missing_button_box;
}
