#include "display/wayland/backend_wayland.h"

#include "display/kms/scanout_probe.h"
#include "display/output_list.h"
#include "display/sdl_window.h"
#include "display/timing/clock_wayland.h"
#include "input/source_wayland.h"

typedef struct {
    SdlWindow window;
    int display_index;
    char *output_name;
    DisplayMode initial_mode;
    ScanoutProbe *probe; /* NULL if the kernel's state of this output cannot be read */
    OutputProperties initial_properties;
} WaylandBackend;

static const char *get_display_name(int index)
{
    const char *name = SDL_GetDisplayName(index);
    return name ? name : "unnamed";
}

/* All zero if the output has been removed. */
static DisplayMode get_desktop_mode(int index)
{
    SDL_DisplayMode mode = {};
    SDL_GetDesktopDisplayMode(index, &mode);
    return (DisplayMode){.width_px = mode.w, .height_px = mode.h, .refresh_hz = mode.refresh_rate};
}

static bool list_outputs(GPtrArray *outputs, GError **error)
{
    bool ok = sdl_init_video("wayland", error);
    for (int i = 0; ok && i < SDL_GetNumVideoDisplays(); i++) {
        ListedOutput *output =
            output_list_append(outputs, WAYLAND_BACKEND.name, get_display_name(i));
        output->is_connected = true;
        ListedMode mode = {.mode = get_desktop_mode(i), .is_current = true};
        g_array_append_val(output->modes, mode);
    }
    SDL_Quit();
    return ok;
}

/* `name` is any part of the compositor's name for the output, or NULL for the first. */
static bool find_output(WaylandBackend *self, const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (int i = 0; i < SDL_GetNumVideoDisplays(); i++) {
        if (!name || strstr(get_display_name(i), name)) {
            self->display_index = i;
            self->output_name = g_utf8_make_valid(get_display_name(i), -1);
            return true;
        }
        g_string_append_printf(names, " '%s'", get_display_name(i));
    }
    return output_fail_not_found(name, names->str, error);
}

/* Wayland hides the mode's timings and the output's properties, but the kernel has them. */
static void probe_scanout(WaylandBackend *self, DisplayInfo *info)
{
    const DisplayMode mode = {.width_px = info->width_px,
                              .height_px = info->height_px,
                              .refresh_hz = info->mode.refresh_hz};
    self->probe = scanout_probe_open(0, &mode);
    info->scan_is_assumed = !self->probe;
    if (!self->probe)
        return;
    self->window.backend.scan_fraction =
        mode_timings_get_scan_fraction(scanout_probe_get_timings(self->probe));
    scanout_probe_read_properties(self->probe, &self->initial_properties);
    info->properties = self->initial_properties;
}

static bool open_backend(Backend *backend, const DisplayConfig *config, DisplayInfo *info,
                         GError **error)
{
    WaylandBackend *self = (WaylandBackend *)backend;
    if (!sdl_init_video("wayland", error) || !find_output(self, config->output, error))
        return false;
    self->initial_mode = get_desktop_mode(self->display_index);
    info->output = self->output_name;
    info->mode = self->initial_mode;
    info->gamma_entries = -1;
    /* A compositor offers 10 bits whether or not the monitor receives them. */
    info->bits = config->bits ? config->bits : 8;
    /* No swap interval: waiting for the feedback paces the swaps, and they cannot tear. */
    if (!sdl_window_open(&self->window, self->display_index, 0, info, error))
        return false;
    probe_scanout(self, info);
    return true;
}

static void close_backend(Backend *backend)
{
    WaylandBackend *self = (WaylandBackend *)backend;
    sdl_window_close(&self->window);
    scanout_probe_close(self->probe);
    g_free(self->output_name);
}

/* The end of a swap says nothing about the flip here, so there is no estimate. */
static void create_clocks(Backend *backend, FlipClock *clocks[BACKEND_MAX_CLOCKS])
{
    const SDL_SysWMinfo *native = &((SdlWindow *)backend)->native;
    clocks[0] = flip_clock_new_wayland(native->info.wl.display, native->info.wl.surface);
}

static InputThread *start_input(Backend *backend, const char *const *button_box_paths,
                                GError **error)
{
    const SDL_SysWMinfo *native = &((SdlWindow *)backend)->native;
    const SdlWindow *window = (SdlWindow *)backend;
    int surface_width = 0;
    SDL_GetWindowSize(window->window, &surface_width, NULL);
    InputSource *source = input_source_new_wayland(
        native->info.wl.display, (float)window->width_px / (float)surface_width, error);
    return source ? input_thread_start(source, INPUT_ACCESS_SHARED, button_box_paths, error) : NULL;
}

static Fault poll_events(Backend *)
{
    return sdl_poll_events();
}

static Fault inspect_output(Backend *backend)
{
    WaylandBackend *self = (WaylandBackend *)backend;
    DisplayMode mode = get_desktop_mode(self->display_index);
    if (mode.width_px != self->initial_mode.width_px ||
        mode.height_px != self->initial_mode.height_px ||
        mode.refresh_hz != self->initial_mode.refresh_hz || sdl_window_has_resized(&self->window))
        return FAULT_MODE_CHANGED;
    if (!self->probe)
        return FAULT_NONE;
    OutputProperties properties = {};
    if (!scanout_probe_read_properties(self->probe, &properties))
        return FAULT_DISPLAY_OFF;
    bool is_unchanged = output_properties_are_equal(&properties, &self->initial_properties);
    return is_unchanged ? FAULT_NONE : FAULT_OUTPUT_CHANGED;
}

const BackendOps WAYLAND_BACKEND = {
    .name = "wayland",
    .state_size = sizeof(WaylandBackend),
    .list_outputs = list_outputs,
    .open = open_backend,
    .close = close_backend,
    .create_clocks = create_clocks,
    .start_input = start_input,
    .swap_buffers = sdl_window_swap_buffers,
    .poll_events = poll_events,
    .inspect = inspect_output,
    .recover = inspect_output,
};
