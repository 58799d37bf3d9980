#include "rig/luminance_sampler.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/realtime.h"
#include "base/text.h"
#include "color/luminance.h"
#include "display/physical_display.h"
#include "rig/manual_entry.h"
#include "rig/message_screen.h"

#include <linux/input-event-codes.h>
#include <stdatomic.h>

/* One photometer reading, on a thread of its own. */
typedef struct {
    const LuminanceSampler *sampler;
    bool with_color;
    Measurement measurement;
    GError *error;
    atomic_bool done;
} MeasurementTask;

const char *luminance_sampler_get_instrument(const LuminanceSampler *sampler)
{
    return sampler->photometer ? photometer_get_name(sampler->photometer) : "typed readings";
}

bool luminance_sampler_measures_color(const LuminanceSampler *sampler)
{
    return sampler->photometer && photometer_measures_color(sampler->photometer);
}

static bool fail_canceled(GError **error)
{
    return fail_with_code(error, ERROR_CANCELED, "the measurement was canceled");
}

static void load_grating(DisplayDevice *display, bool is_vertical, int size)
{
    g_autoptr(Image) image = image_new(size, size);
    for (int y = 0; y < size; y++) {
        for (int x = 0; x < size; x++) {
            int stripe = is_vertical ? x : y;
            image->pixels[y * size + x] = stripe % 2 ? IMAGE_WHITE : 0;
        }
    }
    display->load_image(display, SCREEN_IMAGE_SLOT, image);
}

static Scene build_scene(DisplayDevice *display, const TestPatch *patch)
{
    ViewSize view = display_get_view_size(&display->info);
    int size = MIN(view.height_px / 3, view.width_px / 3);
    int left = (view.width_px - size) / 2 + patch->column * view.width_px / 3;
    int top = (view.height_px - size) / 2 + patch->row * (view.height_px / 3);
    Shape square = {
        .kind = patch->kind == PATCH_DRIVE_LEVEL ? SHAPE_DRIVE : SHAPE_BOX,
        .box = rect_from_pixels(left, top, size, size),
        .eye = patch->eye,
        .color = vector3_to_rgb(patch->levels),
    };
    if (patch->kind == PATCH_HORIZONTAL_GRATING || patch->kind == PATCH_VERTICAL_GRATING) {
        load_grating(display, patch->kind == PATCH_VERTICAL_GRATING, size);
        square.kind = SHAPE_IMAGE;
        square.slot = SCREEN_IMAGE_SLOT;
    }
    Scene scene = {.background = rgb_from_gray(0.5), .dither = patch->dither};
    if (patch->eye != EYE_BOTH)
        scene_add_shape(&scene, (Shape){.kind = SHAPE_BOX, .box = square.box});
    scene_add_shape(&scene, square);
    return scene;
}

/* The top of a band for text that does not overlap the patch, as a fraction of the height. */
static double get_text_top(const TestPatch *patch)
{
    return patch->row > 0 ? 0.02 : 0.78;
}

bool luminance_sampler_prompt(LuminanceSampler *sampler, const TestPatch *patch,
                              const char *instruction, GError **error)
{
    g_auto(Scene) scene = build_scene(sampler->display, patch);
    g_autofree char *text =
        g_strconcat(instruction, "\nSpace: continue        Escape: cancel", NULL);
    double top = get_text_top(patch);
    message_screen_add_text(sampler->display, &scene, text, top, top + PROMPT_HEIGHT_FRACTION);
    log_info("%s Then press Space in the window.", instruction);
    return message_screen_wait_for_space(sampler->display, &scene) || fail_canceled(error);
}

static void *run_measurement_task(void *data)
{
    MeasurementTask *task = data;
    const LuminanceSampler *sampler = task->sampler;
    realtime_set_priority(PRIORITY_NORMAL);
    double refresh_hz = 1e9 / (double)sampler->display->info.vsync.period_ns;
    photometer_measure(sampler->photometer, refresh_hz, task->with_color, &task->measurement,
                       &task->error);
    task->done = true;
    return NULL;
}

/* Returns false if the user cancels. */
static bool present_frame(LuminanceSampler *sampler, Scene *scene)
{
    int key = message_screen_show_frame(sampler->display, scene);
    return key != KEY_ESC && key != SCREEN_STOPPED;
}

static bool wait_for_settling(LuminanceSampler *sampler, Scene *scene, GError **error)
{
    /* The delay starts at the first flip, when the patch appears. */
    bool is_running = present_frame(sampler, scene);
    int64_t deadline_ns = clock_now_ns() + (int64_t)(sampler->config.settle_s * 1e9);
    while (is_running && clock_now_ns() < deadline_ns)
        is_running = present_frame(sampler, scene);
    return is_running || fail_canceled(error);
}

static bool measure_scene(LuminanceSampler *sampler, Scene *scene, bool with_color,
                          Measurement *measurement, GError **error)
{
    MeasurementTask task = {.sampler = sampler, .with_color = with_color};
    GThread *thread = g_thread_new("photometer", run_measurement_task, &task);
    bool is_running = true;
    while (!task.done)
        is_running &= present_frame(sampler, scene);
    g_thread_join(thread);
    *measurement = task.measurement;
    if (task.error) {
        g_propagate_error(error, task.error);
        return false;
    }
    return is_running || fail_canceled(error);
}

static SampleStatus read_photometer(LuminanceSampler *sampler, const TestPatch *patch,
                                    Measurement *measurement, GError **error)
{
    g_auto(Scene) scene = build_scene(sampler->display, patch);
    for (;;) {
        if (!wait_for_settling(sampler, &scene, error) ||
            !measure_scene(sampler, &scene, patch->with_color, measurement, error))
            return SAMPLE_FAILED;
        if (measurement->outcome != MEASURE_NEEDS_USER)
            return SAMPLE_TAKEN;
        if (!luminance_sampler_prompt(sampler, patch, measurement->request, error))
            return SAMPLE_FAILED;
    }
}

static SampleStatus read_typed(LuminanceSampler *sampler, const TestPatch *patch, const char *label,
                               Measurement *measurement, GError **error)
{
    g_auto(Scene) scene = build_scene(sampler->display, patch);
    if (!wait_for_settling(sampler, &scene, error))
        return SAMPLE_FAILED;
    bool foot_lamberts = sampler->config.foot_lamberts;
    for (const char *notice = "";; notice = "Invalid luminance. ") {
        g_autofree char *prompt = g_strdup_printf("%s%s, in %s:", notice, label,
                                                  foot_lamberts ? "foot-lamberts" : "cd/m²");
        log_info("%s", prompt);
        g_autofree char *entry = manual_entry_read_line(
            sampler->display, &scene, prompt, get_text_top(patch), &sampler->stdin_closed);
        if (!entry) {
            fail_canceled(error);
            return SAMPLE_FAILED;
        }
        if (g_str_equal(entry, "u") || g_str_equal(entry, "undo"))
            return SAMPLE_UNDO;
        double value = 0;
        if (text_parse_number(entry, &value) && value >= 0) {
            double cd_m2 = foot_lamberts ? value * CD_M2_PER_FOOT_LAMBERT : value;
            *measurement = (Measurement){.outcome = MEASURED, .light = light_from_luminance(cd_m2)};
            return SAMPLE_TAKEN;
        }
    }
}

SampleStatus luminance_sampler_read(LuminanceSampler *sampler, const TestPatch *patch,
                                    const char *label, Measurement *measurement, GError **error)
{
    SampleStatus status = sampler->photometer
                              ? read_photometer(sampler, patch, measurement, error)
                              : read_typed(sampler, patch, label, measurement, error);
    /* Typing in a terminal on another monitor takes the focus, which is harmless. */
    Fault fault = sampler->display->inspect(sampler->display);
    if (status == SAMPLE_TAKEN && fault && fault != FAULT_FOCUS_LOST) {
        fail_with_code(error, ERROR_DEVICE, "%s", fault_get_explanation(fault));
        return SAMPLE_FAILED;
    }
    return status;
}

LuminanceSampler *luminance_sampler_open(const LuminanceSamplerConfig *config, const Rig *rig,
                                         GError **error)
{
    g_autoptr(LuminanceSampler) sampler = g_new0(LuminanceSampler, 1);
    sampler->config = *config;
    if (g_ascii_strcasecmp(config->model, "typed") != 0) {
        sampler->photometer = photometer_open(config->model, config->port, error);
        if (!sampler->photometer)
            return NULL;
    }
    sampler->display = rig_open_display(rig, error);
    if (!sampler->display)
        return NULL;
    TestPatch white = {.kind = PATCH_DRIVE_LEVEL, .levels = {{1, 1, 1}}};
    const char *instruction = "Aim the photometer at the white square.";
    if (!config->skip_intro && !luminance_sampler_prompt(sampler, &white, instruction, error))
        return NULL;
    Measurement discarded;
    if (sampler->photometer &&
        luminance_sampler_read(sampler, &white, "", &discarded, error) == SAMPLE_FAILED)
        return NULL;
    return g_steal_pointer(&sampler);
}

void luminance_sampler_close(LuminanceSampler *sampler)
{
    if (!sampler)
        return;
    display_free(sampler->display);
    photometer_close(sampler->photometer);
    g_free(sampler);
}
