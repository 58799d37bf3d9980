#include "session/display_model.h"

#include "base/log.h"

#include <math.h>

enum { VIRTUAL_WIDTH_PX = 1920, VIRTUAL_HEIGHT_PX = 1440, VIRTUAL_REFRESH_HZ = 60 };
enum { EXAMPLE_WIDTH_MM = 400, EXAMPLE_HEIGHT_MM = 300, EXAMPLE_DISTANCE_MM = 570 };

static DisplayGeometry compute_view_geometry(DisplayGeometry screen, const OutputFormat *format)
{
    ViewSize size = output_format_get_view_size(format, screen.width_px, screen.height_px);
    DisplayGeometry view = screen;
    view.width_px = size.width_px;
    view.height_px = size.height_px;
    view.width_mm *= (double)(size.width_px * size.stretch_x) / screen.width_px;
    view.height_mm *= (double)(size.height_px * size.stretch_y) / screen.height_px;
    /* Of two views above each other, onsets are those of the upper one. */
    view.scan_ns = screen.scan_ns * size.height_px / screen.height_px;
    return view;
}

void display_model_set_screen(DisplayModel *model, DisplayGeometry screen, int framebuffer_bits,
                              const OutputFormat *output_format)
{
    model->geometry = compute_view_geometry(screen, output_format);
    model->screen = screen;
    model->output_format = *output_format;
    model->bits = output_format_get_drive_bits(output_format, framebuffer_bits);
    model->framebuffer_bits = framebuffer_bits;
}

void display_model_set_calibrations(DisplayModel *model, const CalibrationPair *calibrations)
{
    calibration_pair_get_profiles(calibrations, &model->profile, &model->right_profile);
}

/* After display_model_set_screen. */
static void set_markers(DisplayModel *model, const MarkerConfig *markers)
{
    int64_t period_ns = model->geometry.period_ns;
    int port_frames =
        markers->port ? marker_count_pixel_frames(2 * markers->pulse_width_ns, period_ns) : 0;
    int pixel_frames = model->output_format.has_pixel_mode
                           ? marker_count_pixel_frames(markers->pulse_width_ns, period_ns) + 1
                           : 0;
    model->min_marker_frames = MAX(port_frames, pixel_frames);
}

DisplayModel display_model_create_virtual(const Rig *rig, double refresh_hz)
{
    DisplayGeometry screen = {.width_px = VIRTUAL_WIDTH_PX,
                              .height_px = VIRTUAL_HEIGHT_PX,
                              .width_mm = rig->width_mm,
                              .height_mm = rig->height_mm,
                              .distance_mm = rig->distance_mm,
                              .period_ns = llround(1e9 / refresh_hz)};
    if (rig->width_mm > 0 && rig->height_mm > 0) {
        double pixel_mm = rig->width_mm / VIRTUAL_WIDTH_PX;
        double row_pairs = CLAMP(round(rig->height_mm / pixel_mm / 2), 1, IMAGE_MAX_SIZE / 2.0);
        screen.height_px = 2 * (int)row_pairs;
        screen.height_mm = screen.height_px * pixel_mm;
    }
    DisplayModel model = {};
    display_model_set_screen(&model, screen, rig->bits ? rig->bits : 8, &rig->output_format);
    set_markers(&model, &rig->markers);
    display_model_set_calibrations(&model, &(CalibrationPair){});
    return model;
}

static bool needs_stereo(const Protocol *protocol)
{
    for (const Item *item = protocol->items; item < protocol->items + protocol->item_count; item++)
        if (item->eye.source.template || item->eye.value != EYE_BOTH ||
            item->disparity.source.location || item->dot_field.center_disparity.source.location)
            return true;
    return false;
}

void display_assume_example_rig(Rig *rig, const Protocol *protocol)
{
    if (rig->text)
        return;
    rig->width_mm = EXAMPLE_WIDTH_MM;
    rig->height_mm = EXAMPLE_HEIGHT_MM;
    rig->distance_mm = EXAMPLE_DISTANCE_MM;
    if (needs_stereo(protocol))
        rig->output_format.stereo = STEREO_SIDE_BY_SIDE;
    log_info("Without a rig file, the screen is assumed to be %d x %d mm at %d mm%s.",
             EXAMPLE_WIDTH_MM, EXAMPLE_HEIGHT_MM, EXAMPLE_DISTANCE_MM,
             needs_stereo(protocol) ? ", with side-by-side stereo" : "");
}

double display_choose_virtual_rate(const Rig *rig, double requested_hz)
{
    if (!isnan(requested_hz))
        return requested_hz;
    return rig->refresh_hz > 0 ? rig->refresh_hz : VIRTUAL_REFRESH_HZ;
}

DisplayModel display_model_create_physical(const DisplayInfo *info, const Rig *rig,
                                           const CalibrationPair *calibrations)
{
    DisplayGeometry screen = {.width_px = info->width_px,
                              .height_px = info->height_px,
                              .width_mm = rig->width_mm,
                              .height_mm = rig->height_mm,
                              .distance_mm = rig->distance_mm,
                              .period_ns = info->vsync.period_ns,
                              .scan_ns = info->scan_ns};
    DisplayModel model = {};
    display_model_set_calibrations(&model, calibrations);
    display_model_set_screen(&model, screen, info->bits, &info->output_format);
    set_markers(&model, &rig->markers);
    return model;
}
