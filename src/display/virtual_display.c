#include "display/virtual_display.h"

#include "display/timing/refresh_tracker.h"

typedef struct {
    DisplayDevice device;
    VirtualDisplayConfig config;
    RefreshTracker tracker;
    int64_t now_ns;
    GArray *inputs; /* in order of time */
} VirtualDisplay;

static void set_profiles([[maybe_unused]] DisplayDevice *device,
                         [[maybe_unused]] const DisplayProfile *left,
                         [[maybe_unused]] const DisplayProfile *right)
{
}

static void load_image([[maybe_unused]] DisplayDevice *device, [[maybe_unused]] int slot,
                       [[maybe_unused]] const Image *image)
{
}

static void present(DisplayDevice *device, const Scene *scene, Flip *flip)
{
    VirtualDisplay *self = (VirtualDisplay *)device;
    int64_t refresh = self->now_ns / self->config.period_ns + 1;
    PresentFeedback feedback = {.swap_ns = self->now_ns,
                                .time_ns = refresh * self->config.period_ns,
                                .counter = (uint32_t)refresh,
                                .has_counter = true};
    if (self->config.on_frame)
        self->config.on_frame(self->config.context, device, scene, &feedback);
    self->now_ns = feedback.received_ns = MAX(self->now_ns, feedback.time_ns);
    *flip = refresh_tracker_update(&self->tracker, &feedback);
}

static bool next_input(DisplayDevice *device, InputEvent *input)
{
    VirtualDisplay *self = (VirtualDisplay *)device;
    if (self->inputs->len == 0 || g_array_index(self->inputs, InputEvent, 0).time_ns > self->now_ns)
        return false;
    *input = g_array_index(self->inputs, InputEvent, 0);
    g_array_remove_index(self->inputs, 0);
    return true;
}

static Fault find_no_fault([[maybe_unused]] DisplayDevice *device)
{
    return FAULT_NONE;
}

static void destroy(DisplayDevice *device)
{
    g_array_unref(((VirtualDisplay *)device)->inputs);
    g_free(device);
}

DisplayDevice *virtual_display_new(const VirtualDisplayConfig *config)
{
    VirtualDisplay *self = g_new0(VirtualDisplay, 1);
    self->now_ns = config->last_refresh * config->period_ns;
    self->tracker = (RefreshTracker){.source = SOURCE_VIRTUAL,
                                     .period_ns = (double)config->period_ns,
                                     .grid_ns = self->now_ns,
                                     .refresh = config->last_refresh};
    DisplayInfo info = {.backend = "virtual",
                        .output = "virtual",
                        .monitor = "virtual",
                        .mode_name = "virtual",
                        .renderer = "none",
                        .width_px = config->width_px,
                        .height_px = config->height_px,
                        .bits = config->bits,
                        .output_format = config->output_format,
                        .vsync = {.source = SOURCE_VIRTUAL, .period_ns = config->period_ns}};
    self->device = (DisplayDevice){.info = info,
                                   .set_profiles = set_profiles,
                                   .load_image = load_image,
                                   .present = present,
                                   .next_input = next_input,
                                   .inspect = find_no_fault,
                                   .recover = find_no_fault,
                                   .destroy = destroy};
    self->config = *config;
    self->inputs = g_array_new(false, false, sizeof(InputEvent));
    return &self->device;
}

void virtual_display_discard_input(DisplayDevice *device)
{
    g_array_set_size(((VirtualDisplay *)device)->inputs, 0);
}

void virtual_display_push_input(DisplayDevice *device, const InputEvent *input)
{
    GArray *inputs = ((VirtualDisplay *)device)->inputs;
    unsigned index = inputs->len;
    while (index > 0 && g_array_index(inputs, InputEvent, index - 1).time_ns > input->time_ns)
        index--;
    g_array_insert_vals(inputs, index, input, 1);
}
