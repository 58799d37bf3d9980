/* inject_events SEED [FAULT...]
 *
 * Creates a uinput keyboard and mouse. From SIGUSR1 on, it presses Left, Right, Up and the left
 * button in turn at random intervals, and injects the named faults, until it is terminated. It
 * prints each press and fault with its start and end on CLOCK_MONOTONIC. The faults act on the
 * processes named in /run/program.pid and /run/server.pid. With TYPE_NUMBERS set, it types 5 and
 * Enter instead. */
#include <err.h>
#include <fcntl.h>
#include <linux/uinput.h>
#include <linux/vt.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <xf86drm.h>
#include <xf86drmMode.h>

enum { HOLD_MS = 30, STALLS_PER_INTERRUPTION = 8, MAX_FAULTS = 8 };

typedef struct {
    const char *name;
    void (*inject)(void);
    bool is_stall;
} Fault;

static pthread_mutex_t device_lock = PTHREAD_MUTEX_INITIALIZER;
static int keyboard = -1;
static int mouse = -1;

static long get_time_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

static void sleep_ms(double duration_ms)
{
    usleep((useconds_t)(duration_ms * 1000));
}

static double draw_log_uniform(double min, double max)
{
    return min * pow(max / min, drand48());
}

static void print_event(const char *kind, int key, long start_ns)
{
    printf("%s,%d,%ld,%ld\n", kind, key, start_ns, get_time_ns());
}

static int create_device(const char *name, int first_key, int last_key)
{
    int device = open("/dev/uinput", O_WRONLY | O_CLOEXEC);
    ioctl(device, UI_SET_EVBIT, EV_KEY);
    for (int key = first_key; key <= last_key; key++)
        ioctl(device, UI_SET_KEYBIT, key);
    if (first_key == BTN_LEFT) {
        ioctl(device, UI_SET_EVBIT, EV_REL);
        ioctl(device, UI_SET_RELBIT, REL_X);
        ioctl(device, UI_SET_RELBIT, REL_Y);
    }
    struct uinput_setup setup = {.id.bustype = BUS_USB};
    snprintf(setup.name, sizeof setup.name, "%s", name);
    if (ioctl(device, UI_DEV_SETUP, &setup) != 0 || ioctl(device, UI_DEV_CREATE) != 0)
        err(1, "/dev/uinput");
    return device;
}

static void send_key(int key, bool is_pressed)
{
    const struct input_event events[] = {{.type = EV_KEY, .code = (__u16)key, .value = is_pressed},
                                         {.type = EV_SYN, .code = SYN_REPORT}};
    if (write(key == BTN_LEFT ? mouse : keyboard, events, sizeof events) != sizeof events)
        err(1, "/dev/uinput");
}

/* Weston offers a pointer only once a mouse has moved. */
static void move_mouse(int distance)
{
    const struct input_event events[] = {{.type = EV_REL, .code = REL_X, .value = distance},
                                         {.type = EV_SYN, .code = SYN_REPORT}};
    if (write(mouse, events, sizeof events) != sizeof events)
        err(1, "/dev/uinput");
}

static void *press_keys(void *)
{
    static const int response_keys[] = {KEY_LEFT, KEY_RIGHT, KEY_UP, BTN_LEFT};
    static const int number_keys[] = {KEY_5, KEY_ENTER, KEY_5, KEY_ENTER};
    const int *keys = getenv("TYPE_NUMBERS") ? number_keys : response_keys;
    for (unsigned count = 0;; count++) {
        sleep_ms(draw_log_uniform(50, 200));
        int key = keys[count % 4];
        pthread_mutex_lock(&device_lock);
        long start_ns = get_time_ns();
        send_key(key, true);
        print_event("press", key, start_ns);
        sleep_ms(HOLD_MS);
        send_key(key, false);
        move_mouse(count % 2 ? 1 : -1);
        pthread_mutex_unlock(&device_lock);
    }
    return nullptr;
}

static pid_t read_pid(const char *path)
{
    char text[16] = "";
    int fd = open(path, O_RDONLY);
    if (fd < 0 || read(fd, text, sizeof text - 1) <= 0)
        err(1, "%s", path);
    close(fd);
    return (pid_t)strtol(text, nullptr, 10);
}

static void stall_process(const char *pid_path)
{
    pid_t pid = read_pid(pid_path);
    kill(pid, SIGSTOP);
    sleep_ms(draw_log_uniform(5, 500));
    kill(pid, SIGCONT);
}

static void stall_program(void)
{
    stall_process("/run/program.pid");
}

static void stall_server(void)
{
    stall_process("/run/server.pid");
}

static void send_chord(const int *keys, int count)
{
    pthread_mutex_lock(&device_lock);
    for (int i = 0; i < 2 * count; i++) {
        send_key(keys[i % count], i < count);
        sleep_ms(HOLD_MS);
    }
    pthread_mutex_unlock(&device_lock);
}

static void send_interrupt(void)
{
    send_chord((const int[]){KEY_LEFTCTRL, KEY_C}, 2);
}

static void activate_terminal(unsigned long number, bool by_chord)
{
    int console = open("/dev/tty0", O_RDWR | O_NOCTTY);
    if (by_chord)
        send_chord((const int[]){KEY_LEFTCTRL, KEY_LEFTALT, KEY_F1 + (int)number - 1}, 3);
    else
        ioctl(console, VT_ACTIVATE, number);
    ioctl(console, VT_WAITACTIVE, number);
    close(console);
}

static void visit_other_terminal(bool by_chord)
{
    activate_terminal(2, by_chord);
    long start_ns = get_time_ns();
    sleep_ms(draw_log_uniform(100, 1500));
    print_event("background", 0, start_ns);
    activate_terminal(1, false);
}

static void switch_terminal(void)
{
    visit_other_terminal(false);
}

static void switch_terminal_by_chord(void)
{
    visit_other_terminal(true);
}

static void replug_keyboard(void)
{
    pthread_mutex_lock(&device_lock);
    close(keyboard);
    sleep_ms(draw_log_uniform(50, 500));
    keyboard = create_device("keyboard", KEY_ESC, KEY_DELETE);
    /* A real keyboard also takes this long to enumerate. */
    sleep_ms(500);
    pthread_mutex_unlock(&device_lock);
}

static void run_shell(char *command)
{
    char *arguments[] = {"sh", "-c", command, nullptr};
    pid_t pid = 0;
    int status = 0;
    if (posix_spawnp(&pid, "sh", nullptr, nullptr, arguments, environ) != 0 ||
        waitpid(pid, &status, 0) < 0 || status != 0)
        errx(1, "failed: %s", command);
}

/* Until udev has handled a new device, neither the server nor the program can open it. */
static void replug_keyboard_with_slow_udev(void)
{
    run_shell("udevadm control --stop-exec-queue; (sleep 3; udevadm control --start-exec-queue) &");
    replug_keyboard();
}

/* The next key turns the monitor on again. */
static void blank_through_x(void)
{
    run_shell("read n </run/display; exec xset -display :$n dpms force off");
}

static void blank_through_sway(void)
{
    run_shell("exec swaymsg -q -s /run/home/sway.sock output Virtual-1 dpms off");
    sleep_ms(draw_log_uniform(50, 1500));
    run_shell("exec swaymsg -q -s /run/home/sway.sock output Virtual-1 dpms on");
}

/* Only the DRM master can set DPMS, so this borrows its descriptor. */
static int duplicate_master(pid_t pid)
{
    int process = (int)syscall(SYS_pidfd_open, pid, 0);
    for (int number = 0; number < 64; number++) {
        int fd = (int)syscall(SYS_pidfd_getfd, process, number, 0);
        char path[32];
        char target[32] = "";
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
        if (readlink(path, target, sizeof target - 1) > 0 &&
            strcmp(target, "/dev/dri/card0") == 0 && drmIsMaster(fd)) {
            close(process);
            return fd;
        }
        if (fd >= 0)
            close(fd);
    }
    errx(1, "process %d is not the DRM master", pid);
}

static void set_dpms(int fd, uint64_t state)
{
    drmModeRes *resources = drmModeGetResources(fd);
    drmModeConnector *connector = drmModeGetConnectorCurrent(fd, resources->connectors[0]);
    for (int i = 0; i < connector->count_props; i++) {
        drmModePropertyRes *property = drmModeGetProperty(fd, connector->props[i]);
        if (strcmp(property->name, "DPMS") == 0)
            drmModeConnectorSetProperty(fd, connector->connector_id, property->prop_id, state);
        drmModeFreeProperty(property);
    }
    drmModeFreeConnector(connector);
    drmModeFreeResources(resources);
}

static void blank_through_kernel(void)
{
    bool has_server = access("/run/server.pid", F_OK) == 0;
    int fd = duplicate_master(read_pid(has_server ? "/run/server.pid" : "/run/program.pid"));
    set_dpms(fd, DRM_MODE_DPMS_OFF);
    sleep_ms(draw_log_uniform(50, 1500));
    set_dpms(fd, DRM_MODE_DPMS_ON);
    close(fd);
}

static void set_connector_status(const char *status)
{
    int fd = open("/sys/class/drm/card0-Virtual-1/status", O_WRONLY);
    if (fd < 0 || write(fd, status, strlen(status)) < 0)
        err(1, "connector status");
    close(fd);
}

static void replug_monitor(void)
{
    set_connector_status("off");
    sleep_ms(1000);
    set_connector_status("detect");
}

static const Fault *find_fault(const char *name)
{
    static const Fault faults[] = {
        {.name = "program-stall", .inject = stall_program, .is_stall = true},
        {.name = "server-stall", .inject = stall_server, .is_stall = true},
        {.name = "terminal", .inject = switch_terminal},
        {.name = "terminal-chord", .inject = switch_terminal_by_chord},
        {.name = "ctrl-c", .inject = send_interrupt},
        {.name = "keyboard", .inject = replug_keyboard},
        {.name = "late-keyboard", .inject = replug_keyboard_with_slow_udev},
        {.name = "x-dpms", .inject = blank_through_x},
        {.name = "sway-dpms", .inject = blank_through_sway},
        {.name = "dpms", .inject = blank_through_kernel},
        {.name = "monitor", .inject = replug_monitor},
    };
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        if (strcmp(faults[i].name, name) == 0)
            return &faults[i];
    errx(2, "unknown fault: %s", name);
}

static void inject_fault(const Fault *fault)
{
    sleep_ms(draw_log_uniform(300, 900));
    long start_ns = get_time_ns();
    print_event("fault-start", 0, start_ns);
    fault->inject();
    print_event(fault->name, 0, start_ns);
}

/* Several stalls, then one of the other faults, each kind in turn. */
[[noreturn]] static void inject_faults(int count, char **names)
{
    const Fault *stalls[MAX_FAULTS];
    const Fault *interruptions[MAX_FAULTS];
    unsigned stall_count = 0;
    unsigned interruption_count = 0;
    for (int i = 0; i < count && i < MAX_FAULTS; i++) {
        const Fault *fault = find_fault(names[i]);
        if (fault->is_stall)
            stalls[stall_count++] = fault;
        else
            interruptions[interruption_count++] = fault;
    }
    for (unsigned round = 0;; round++) {
        for (unsigned i = 0; stall_count > 0 && i < STALLS_PER_INTERRUPTION; i++)
            inject_fault(stalls[i % stall_count]);
        if (interruption_count > 0)
            inject_fault(interruptions[round % interruption_count]);
        sleep_ms(500);
    }
}

int main(int argc, char **argv)
{
    if (argc < 2)
        errx(2, "usage: inject_events SEED [FAULT...]");
    srand48(strtol(argv[1], nullptr, 10));
    sigset_t start_signal;
    sigemptyset(&start_signal);
    sigaddset(&start_signal, SIGUSR1);
    sigprocmask(SIG_BLOCK, &start_signal, nullptr);
    keyboard = create_device("keyboard", KEY_ESC, KEY_DELETE);
    mouse = create_device("mouse", BTN_LEFT, BTN_MIDDLE);
    setlinebuf(stdout);
    puts("kind,key,start_ns,end_ns");
    sigwait(&start_signal, &(int){});

    /* Above every thread under test. Child processes and threads do not inherit it. */
    const int policy = SCHED_FIFO | SCHED_RESET_ON_FORK;
    pthread_t thread;
    pthread_create(&thread, nullptr, press_keys, nullptr);
    pthread_setschedparam(thread, policy, &(struct sched_param){.sched_priority = 95});
    pthread_setschedparam(pthread_self(), policy, &(struct sched_param){.sched_priority = 80});
    inject_faults(argc - 2, argv + 2);
}
