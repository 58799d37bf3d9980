#include "display/physical_display.h"

#include "base/clock.h"
#include "base/realtime.h"
#include "devices/trigger_port.h"
#include "display/kms/backend_kms.h"
#include "display/output_list.h"
#include "display/renderer.h"
#include "display/timing/clock_gl.h"
#include "display/timing/refresh_tracker.h"
#include "display/watchdog.h"
#include "display/wayland/backend_wayland.h"
#include "display/x11/backend_x11.h"

#include <epoxy/gl.h>

static const BackendOps *const BACKENDS[] = {
    [BACKEND_X11] = &X11_BACKEND,
    [BACKEND_WAYLAND] = &WAYLAND_BACKEND,
    [BACKEND_KMS] = &KMS_BACKEND,
};

static constexpr double FALLBACK_REFRESH_HZ = 60;
static constexpr int64_t MIN_SUSPEND_NS = 50 * NS_PER_MS;

/* In the start-up test: three refreshes of the slowest usable display. Later it outlasts a stall,
 * so that a late frame still gets its true time. */
static constexpr int64_t TEST_FLIP_TIMEOUT_NS = 130 * NS_PER_MS;
static constexpr int64_t FLIP_TIMEOUT_NS = NS_PER_S;

/* If the mode's timings are hidden. VESA's modes blank for 3% to 7% of a refresh, but a 144 Hz
 * panel run at 60 Hz can blank for 63%. */
static constexpr double ASSUMED_SCAN_FRACTION = 0.95;
static constexpr double MAX_BLANKING_FRACTION = 0.8;

enum { MAX_ALIGNMENT_FLIPS = 8 };

typedef struct {
    DisplayDevice device;
    DisplayConfig config;
    const BackendOps *ops;
    Backend *backend;
    Watchdog *watchdog;
    Renderer *renderer;
    InputThread *input;
    FlipClock *clock;
    RefreshTracker tracker;
    GStringChunk *strings;
    int64_t blanking_ns;
    TriggerPort *trigger;
    uint8_t last_trigger;
    int64_t suspended_ns;
    Fault pending_fault; /* detected on this thread, and not yet returned by next_input */
} PhysicalDisplay;

static void report_fault(PhysicalDisplay *self, Fault fault)
{
    if (!self->pending_fault || fault == FAULT_STOPPED)
        self->pending_fault = fault;
}

static void poll_system(PhysicalDisplay *self)
{
    int64_t suspended_ns = clock_get_suspended_ns();
    if (suspended_ns - self->suspended_ns > MIN_SUSPEND_NS)
        report_fault(self, FAULT_SUSPENDED);
    self->suspended_ns = suspended_ns;
    report_fault(self, self->ops->poll_events(self->backend));
}

static void draw_frame(PhysicalDisplay *self, const Scene *scene)
{
    watchdog_arm(self->watchdog, "a frame was being shown");
    const PhotodiodePatch *patch = &self->config.patch;
    int size_px = patch->is_enabled ? patch->size_px : 0;
    Rect box = rect_from_pixels(patch->left_px, patch->top_px, size_px, size_px);
    renderer_draw(self->renderer, scene, self->tracker.refresh + 1, rect_get_pixels(box));
}

static int64_t time_drawing(DisplayDevice *device, const Scene *scene)
{
    PhysicalDisplay *self = (PhysicalDisplay *)device;
    int64_t start_ns = clock_now_ns();
    draw_frame(self, scene);
    glFinish();
    watchdog_arm(self->watchdog, NULL);
    return clock_now_ns() - start_ns;
}

/* Swaps no earlier than `earliest_ns`, unless that is 0, and waits for the flip. */
static PresentFeedback swap_and_wait(PhysicalDisplay *self, FlipClock *clock, int64_t earliest_ns,
                                     int64_t timeout_ns)
{
    if (earliest_ns) {
        glFinish();
        clock_sleep_until(earliest_ns);
    }
    if (clock->prepare_swap)
        clock->prepare_swap(clock);
    PresentFeedback feedback = {.swap_ns = clock_now_ns(), .blanking_ns = self->blanking_ns};
    if (self->clock && self->clock->source != SOURCE_TIMER)
        feedback.predicted_ns = refresh_tracker_predict(&self->tracker, feedback.swap_ns);
    self->ops->swap_buffers(self->backend);
    feedback.swap_number = self->backend->swap_count;
    clock->wait_for_flip(clock, timeout_ns, &feedback);
    feedback.received_ns = clock_now_ns();
    return feedback;
}

/* Returns the time of sending, or 0 if nothing was sent. */
static int64_t send_trigger(PhysicalDisplay *self, uint8_t code)
{
    if (!self->trigger || code == self->last_trigger)
        return 0;
    self->last_trigger = code;
    int64_t now_ns = clock_now_ns();
    if (trigger_port_write(self->trigger, code))
        return now_ns;
    report_fault(self, FAULT_TRIGGER_FAILED);
    return 0;
}

static bool is_frame_sequential(const PhysicalDisplay *self)
{
    return self->config.output_format.stereo == STEREO_FRAME_SEQUENTIAL;
}

static void present_scene(DisplayDevice *device, const Scene *scene, Flip *flip)
{
    PhysicalDisplay *self = (PhysicalDisplay *)device;
    int64_t period_ns = device->info.vsync.period_ns;
    int64_t earliest_ns = 0;
    if (self->clock->source == SOURCE_TIMER)
        earliest_ns = (clock_now_ns() / period_ns + 1) * period_ns;
    int64_t intended_refresh = self->tracker.refresh + 1;
    draw_frame(self, scene);
    PresentFeedback feedback = swap_and_wait(self, self->clock, earliest_ns, FLIP_TIMEOUT_NS);
    int64_t trigger_ns = send_trigger(self, scene->trigger);
    *flip = refresh_tracker_update(&self->tracker, &feedback);
    flip->trigger_ns = trigger_ns;
    if (is_frame_sequential(self) && (flip->refresh - intended_refresh) % 2 != 0)
        flip->trusted = false; /* the other eye saw it */
    poll_system(self);
    if (self->tracker.scanout_was_interrupted)
        report_fault(self, FAULT_DISPLAY_OFF);
    watchdog_arm(self->watchdog, NULL);
}

static bool get_next_input(DisplayDevice *device, InputEvent *event)
{
    PhysicalDisplay *self = (PhysicalDisplay *)device;
    if (input_thread_pop_event(self->input, event))
        return true;
    *event =
        (InputEvent){.kind = INPUT_FAULT, .fault = self->pending_fault, .time_ns = clock_now_ns()};
    self->pending_fault = FAULT_NONE;
    return event->fault != FAULT_NONE;
}

static int64_t get_undelivered_press(DisplayDevice *device, int key)
{
    return input_thread_get_undelivered_press(((PhysicalDisplay *)device)->input, key);
}

static void center_pointer(DisplayDevice *device)
{
    input_thread_center_pointer(((PhysicalDisplay *)device)->input);
}

static Fault find_fault(PhysicalDisplay *self, Fault (*query_backend)(Backend *))
{
    watchdog_arm(self->watchdog, "its mode was being read");
    Fault backend_fault = query_backend(self->backend);
    watchdog_arm(self->watchdog, NULL);
    if (backend_fault)
        return backend_fault;
    if (renderer_take_error())
        return FAULT_DRAW_FAILED;
    return input_thread_get_active_fault(self->input);
}

static Fault inspect_display(DisplayDevice *device)
{
    PhysicalDisplay *self = (PhysicalDisplay *)device;
    return find_fault(self, self->ops->inspect);
}

static bool open_trigger(PhysicalDisplay *self, GError **error)
{
    const DisplayConfig *config = &self->config;
    if (!config->trigger_port)
        return true;
    self->trigger = trigger_port_open(config->trigger_port, config->trigger_baud, error);
    return self->trigger != NULL;
}

static Fault recover_display(DisplayDevice *device)
{
    PhysicalDisplay *self = (PhysicalDisplay *)device;
    if (self->trigger && !trigger_port_recover(self->trigger))
        return FAULT_TRIGGER_FAILED;
    Fault fault = find_fault(self, self->ops->recover);
    /* The pause screen's last frame shows whether the display is refreshing again. */
    return !fault && self->tracker.scanout_was_interrupted ? FAULT_DISPLAY_OFF : fault;
}

static void set_profiles(DisplayDevice *device, const DisplayProfile *left,
                         const DisplayProfile *right)
{
    renderer_set_profiles(((PhysicalDisplay *)device)->renderer, left, right);
}

static void load_image(DisplayDevice *device, int slot, const Image *image)
{
    renderer_load_image(((PhysicalDisplay *)device)->renderer, slot, image);
}

static void destroy_display(DisplayDevice *device)
{
    PhysicalDisplay *self = (PhysicalDisplay *)device;
    watchdog_arm(self->watchdog, "it was being closed");
    send_trigger(self, 0);
    trigger_port_close(self->trigger);
    input_thread_stop(self->input);
    if (self->clock)
        self->clock->destroy(self->clock);
    renderer_free(self->renderer);
    self->ops->close(self->backend);
    realtime_set_priority(PRIORITY_NORMAL);
    watchdog_stop(self->watchdog);
    g_string_chunk_free(self->strings);
    g_free(self->backend);
    g_free(self);
}

static void show_test_frame(void *context, FlipClock *clock, int64_t delay_ns,
                            PresentFeedback *feedback)
{
    const Scene gray = {.background = rgb_from_gray(0.5)};
    int64_t earliest_ns = delay_ns ? clock_now_ns() + delay_ns : 0;
    draw_frame(context, &gray);
    *feedback = swap_and_wait(context, clock, earliest_ns, TEST_FLIP_TIMEOUT_NS);
}

static double get_nominal_period_ns(const DisplayMode *mode)
{
    return NS_PER_S / (mode->refresh_hz > 0 ? mode->refresh_hz : FALLBACK_REFRESH_HZ);
}

static void choose_clock(PhysicalDisplay *self)
{
    VsyncCalibration *vsync = &self->device.info.vsync;
    FlipClock *clocks[BACKEND_MAX_CLOCKS] = {};
    self->ops->create_clocks(self->backend, clocks);
    int chosen = vsync_choose_clock(clocks, BACKEND_MAX_CLOCKS, show_test_frame, self, vsync);
    for (int i = 0; i < BACKEND_MAX_CLOCKS; i++)
        if (clocks[i] && i != chosen)
            clocks[i]->destroy(clocks[i]);
    if (chosen >= 0) {
        self->clock = clocks[chosen];
    } else {
        self->clock = flip_clock_new_swap(SOURCE_TIMER);
        vsync->source = SOURCE_TIMER;
        vsync->period_ns = llround(get_nominal_period_ns(&self->device.info.mode));
        vsync->grid_ns = clock_now_ns() / vsync->period_ns * vsync->period_ns;
    }
    self->tracker = (RefreshTracker){.source = vsync->source,
                                     .present_mode = vsync->present_mode,
                                     .period_ns = (double)vsync->period_ns,
                                     .grid_ns = vsync->grid_ns};
}

/* Glasses that alternate by themselves follow the monitor's refreshes. With the parity of the
 * hardware's counter, `swap` holds from one run to the next. */
static void align_refresh_parity(PhysicalDisplay *self)
{
    PresentFeedback feedback;
    for (int i = 0; i < MAX_ALIGNMENT_FLIPS && !self->tracker.has_counter; i++) {
        show_test_frame(self, self->clock, 0, &feedback);
        refresh_tracker_update(&self->tracker, &feedback);
    }
    if (self->tracker.counter_offset % 2 != 0) {
        self->tracker.refresh++;
        self->tracker.counter_offset--;
    }
}

static void calibrate_timing(PhysicalDisplay *self)
{
    DisplayInfo *info = &self->device.info;
    double scan_fraction = self->backend->scan_fraction;
    double blanking_fraction = scan_fraction > 0 ? 1 - scan_fraction : 0;
    if (info->scan_is_assumed) {
        scan_fraction = ASSUMED_SCAN_FRACTION;
        blanking_fraction = MAX_BLANKING_FRACTION;
    }
    self->blanking_ns = llround(blanking_fraction * get_nominal_period_ns(&info->mode));
    choose_clock(self);
    if (is_frame_sequential(self))
        align_refresh_parity(self);
    double period_ns = (double)info->vsync.period_ns;
    info->scan_ns = self->config.instant_scan ? 0 : llround(scan_fraction * period_ns);
    if (info->mode.refresh_hz == 0) {
        info->mode.refresh_hz = NS_PER_S / period_ns;
        info->mode.rate_is_measured = true;
    }
}

static void set_names(PhysicalDisplay *self)
{
    DisplayInfo *info = &self->device.info;
    g_autofree char *mode_name = display_mode_format(&info->mode);
    g_autofree char *default_monitor = g_strdup_printf("the monitor on %s", info->output);
    info->mode_name = g_string_chunk_insert(self->strings, mode_name);
    info->renderer = g_string_chunk_insert(self->strings, (const char *)glGetString(GL_RENDERER));
    if (self->config.monitor)
        info->monitor = self->config.monitor;
    if (!info->monitor)
        info->monitor = g_string_chunk_insert(self->strings, default_monitor);
}

static bool check_geometry(const DisplayConfig *config, const DisplayInfo *info, GError **error)
{
    if (!mode_request_accepts(&config->mode, &info->mode)) {
        g_autofree char *name = display_mode_format(&info->mode);
        return fail_with_code(error, ERROR_CONFLICT,
                              "the rig file's mode differs from the desktop's, %s; set the mode "
                              "in the desktop, or use 'backend: kms'",
                              name);
    }
    const PhotodiodePatch *patch = &config->patch;
    if (patch->is_enabled && (patch->left_px + patch->size_px > info->width_px ||
                              patch->top_px + patch->size_px > info->height_px))
        return fail(error,
                    "the rig file's photodiode patch (left %d px, top %d px, size %d px) extends "
                    "beyond the %dx%d screen",
                    patch->left_px, patch->top_px, patch->size_px, info->width_px, info->height_px);
    return true;
}

static bool open_backend(PhysicalDisplay *self, GError **error)
{
    DisplayInfo *info = &self->device.info;
    watchdog_arm(self->watchdog, "it was being opened");
    /* Before the context exists, so that the driver's threads inherit the priority. */
    info->real_time = realtime_set_priority(PRIORITY_DISPLAY);
    if (!self->ops->open(self->backend, &self->config, info, error))
        return false;
    info->backend = self->ops->name;
    info->output_format = self->config.output_format;
    info->mode.width_px = info->width_px;
    info->mode.height_px = info->height_px;
    return check_geometry(&self->config, info, error);
}

/* The focus may come and go while a window manager places the window. A fault that still holds is
 * found again by inspect and recover. */
static void discard_startup_events(PhysicalDisplay *self)
{
    self->suspended_ns = clock_get_suspended_ns();
    poll_system(self);
    InputEvent event;
    while (input_thread_pop_event(self->input, &event)) {
        input_state_update(&self->device.input_state, &event);
        report_fault(self, event.fault);
    }
    if (self->pending_fault != FAULT_STOPPED)
        self->pending_fault = FAULT_NONE;
}

static bool open_components(PhysicalDisplay *self, GError **error)
{
    DisplayInfo *info = &self->device.info;
    if (!open_trigger(self, error) || !open_backend(self, error))
        return false;
    self->input = self->ops->start_input(self->backend, self->config.button_box_paths, error);
    if (!self->input)
        return false;
    input_thread_set_screen(self->input,
                            (ViewSize){.width_px = info->width_px, .height_px = info->height_px},
                            display_get_view_size(info));
    info->kernel_key_devices = input_thread_get_device_count(self->input);
    info->supported_keys = input_thread_get_supported_keys(self->input);

    watchdog_arm(self->watchdog, "the shaders were being compiled");
    self->renderer = renderer_new(&(FramebufferConfig){.width_px = info->width_px,
                                                       .height_px = info->height_px,
                                                       .bits = info->bits,
                                                       .format = info->output_format},
                                  error);
    if (!self->renderer)
        return false;
    renderer_warm_up(self->renderer);
    info->memory_locked = realtime_lock_memory();
    calibrate_timing(self);
    set_names(self);
    discard_startup_events(self);
    watchdog_arm(self->watchdog, NULL);
    return true;
}

static bool has_variable(const char *name)
{
    const char *value = g_getenv(name);
    return value && *value;
}

/* Wayland comes first, because a Wayland desktop's DISPLAY is Xwayland. */
static BackendId detect_backend(void)
{
    if (has_variable("WAYLAND_DISPLAY") && g_strcmp0(g_getenv("SDL_VIDEODRIVER"), "x11") != 0)
        return BACKEND_WAYLAND;
    return has_variable("DISPLAY") ? BACKEND_X11 : BACKEND_KMS;
}

DisplayDevice *display_open(const DisplayConfig *config, GError **error)
{
    const BackendOps *ops =
        BACKENDS[config->backend == BACKEND_AUTO ? detect_backend() : config->backend];
    PhysicalDisplay *self = g_new(PhysicalDisplay, 1);
    *self = (PhysicalDisplay){
        .device = {.set_profiles = set_profiles,
                   .load_image = load_image,
                   .present = present_scene,
                   .time_drawing = time_drawing,
                   .next_input = get_next_input,
                   .get_undelivered_press = get_undelivered_press,
                   .center_pointer = center_pointer,
                   .inspect = inspect_display,
                   .recover = recover_display,
                   .destroy = destroy_display},
        .config = *config,
        .ops = ops,
        .backend = g_malloc0(ops->state_size),
        .watchdog = watchdog_start(),
        .strings = g_string_chunk_new(256),
    };
    if (open_components(self, error))
        return &self->device;
    destroy_display(&self->device);
    return NULL;
}

GPtrArray *display_list_outputs(GError **error)
{
    g_autoptr(GPtrArray) outputs = output_list_new();
    BackendId session_backend = detect_backend();
    if (!BACKENDS[session_backend]->list_outputs(outputs, error))
        return NULL;
    if (session_backend != BACKEND_KMS)
        KMS_BACKEND.list_outputs(outputs, NULL);
    return g_steal_pointer(&outputs);
}
