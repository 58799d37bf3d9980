#include "protocol/output_checks.h"

#include <math.h>

static bool fail_for_color(const OutputFormat *format, const char *subject, GError **error)
{
    bool is_anaglyph = format->stereo == STEREO_ANAGLYPH;
    return fail(error,
                "%s is in colour, but the rig file's '%s: %s' shows only grey. Make it grey, or "
                "change that setting",
                subject, is_anaglyph ? "stereo" : "encoding",
                is_anaglyph ? STEREO_MODE_NAMES[format->stereo]
                            : OUTPUT_ENCODING_NAMES[format->encoding]);
}

static bool shows_stimulus(const Protocol *protocol, const Scene *scene)
{
    for (int i = 0; i < scene->count; i++)
        if (item_is_stimulus(&protocol->items[scene->shapes[i].item]))
            return true;
    return false;
}

bool output_check_phase(const ResolverConfig *config, const Phase *phase, GError **error)
{
    const OutputFormat *format = &config->display->output_format;
    if (phase->alternates_eyes && phase->min_frames == 1 &&
        shows_stimulus(config->protocol, &phase->scene))
        return fail(error, "it lasts one refresh, so in the rig file's 'stereo: frame-sequential' "
                           "only one eye would see it. Make it at least 2 frames");
    return !output_format_is_monochrome(format) || rgb_is_gray(phase->scene.background) ||
           fail_for_color(format, "the background", error);
}

/* The name of a setting that needs stereo, or NULL. */
static const char *find_stereo_setting(const Element *element)
{
    if (element->shape.eye != EYE_BOTH)
        return "eye";
    if (element->item->disparity.source.location)
        return "disparity";
    return element->item->dot_field.center_size.source.location ? "dot_field.center_size" : NULL;
}

static bool has_color(const Shape *shape, const Image *image)
{
    if (image)
        return image_has_color(image);
    return !rgb_is_gray(shape->color) || !rgb_is_gray(shape->outline_color);
}

/* In radians per pixel. */
static double get_max_wave_number(const Shape *shape, ScreenAxis axis)
{
    const ShapePattern *pattern = &shape->pattern;
    if (shape->rotation != 0 || pattern->carrier > CARRIER_SQUARE)
        return hypotf(pattern->wave_x, pattern->wave_y);
    return fabsf(axis == AXIS_X ? pattern->wave_x : pattern->wave_y);
}

/* The least thickness of its ink along the axis; a rotated box may turn either side to it. */
static double get_thickness_px(const Shape *shape, ScreenAxis axis)
{
    bool is_dots = shape->kind == SHAPE_DOTS;
    double width = is_dots ? shape->dot.width : shape->box.width;
    double height = is_dots ? shape->dot.height : shape->box.height;
    if (shape->kind == SHAPE_CROSS || shape->kind == SHAPE_ARROW)
        return shape->stroke_px;
    if (shape->is_hollow)
        return shape->outline_px;
    if (fabsf(sinf(shape->rotation)) > 0.99F)
        return axis == AXIS_X ? height : width;
    return axis == AXIS_X ? width : height;
}

/* For an output that shows an eye every second pixel on that axis. */
static bool check_half_resolution(const Element *element, ScreenAxis axis, GError **error)
{
    const Shape *shape = &element->shape;
    const char *cause = axis == AXIS_X ? "'encoding: color++' shows every second column"
                                       : "'stereo: rows' shows each eye every second row";
    double wavelength_px = 2 * M_PI / get_max_wave_number(shape, axis);
    if (wavelength_px < 4 - 1e-3)
        return fail(
            error,
            "the rig file's %s, so a wavelength of %.3g px is below the Nyquist limit of 4 px",
            cause, wavelength_px);
    if (axis == AXIS_Y && shape->pattern.noise_contrast != 0 && shape->pattern.grain_px < 2 &&
        shape->eye == EYE_BOTH && element->item->pattern.band.frequency_count == 0)
        return fail(error,
                    "the rig file's %s, so the eyes would see different noise. Set 'grain: 2 px'",
                    cause);
    double thickness_px = get_thickness_px(shape, axis);
    return thickness_px >= 2 - 1e-3 || element->geometry_variable_mask ||
           shape->kind == SHAPE_TEXT ||
           fail(error,
                "the rig file's %s, so it would miss a thickness of %.3g px. Make it at least 2 px",
                cause, thickness_px);
}

bool output_check_element(const Element *element, const Image *image, GError **error)
{
    const OutputFormat *format = &element->context->display->output_format;
    const char *stereo_setting = find_stereo_setting(element);
    if (stereo_setting && format->stereo == STEREO_NONE)
        return fail(error,
                    "'%s' needs a stereo display. In the rig file, set 'stereo' to side-by-side, "
                    "top-bottom, rows, anaglyph or frame-sequential",
                    stereo_setting);
    if (output_format_is_monochrome(format) && has_color(&element->shape, image))
        return fail_for_color(format, "it", error);
    return (format->stereo != STEREO_ROWS || check_half_resolution(element, AXIS_Y, error)) &&
           (format->encoding != OUTPUT_COLOR_PLUS || check_half_resolution(element, AXIS_X, error));
}
