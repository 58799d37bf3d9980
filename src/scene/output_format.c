#include "scene/output_format.h"

#include <stdlib.h>

const char *const STEREO_MODE_NAMES[] = {[STEREO_NONE] = "none",
                                         [STEREO_SIDE_BY_SIDE] = "side-by-side",
                                         [STEREO_TOP_BOTTOM] = "top-bottom",
                                         [STEREO_ROWS] = "rows",
                                         [STEREO_ANAGLYPH] = "anaglyph",
                                         [STEREO_FRAME_SEQUENTIAL] = "frame-sequential",
                                         NULL};

const char *const OUTPUT_ENCODING_NAMES[] = {[OUTPUT_NATIVE] = "native",
                                             [OUTPUT_PSEUDO_GRAY] = "pseudo-gray",
                                             [OUTPUT_MONO_PLUS] = "mono++",
                                             [OUTPUT_COLOR_PLUS] = "color++",
                                             NULL};

ViewSize output_format_get_view_size(const OutputFormat *format, int width_px, int height_px)
{
    int column_count = format->stereo == STEREO_SIDE_BY_SIDE ? 2 : 1;
    int row_count = format->stereo == STEREO_TOP_BOTTOM ? 2 : 1;
    const ViewSettings *views = format->views;
    int margin_x = MAX(abs(views[VIEW_LEFT].offset_x_px), abs(views[VIEW_RIGHT].offset_x_px));
    int margin_y = MAX(abs(views[VIEW_LEFT].offset_y_px), abs(views[VIEW_RIGHT].offset_y_px));
    return (ViewSize){.width_px = MAX(width_px / column_count - 2 * margin_x, 1),
                      .height_px = MAX(height_px / row_count - 2 * margin_y, 1),
                      .stretch_x = format->is_stretched ? column_count : 1,
                      .stretch_y = format->is_stretched ? row_count : 1};
}

int output_format_get_drive_bits(const OutputFormat *format, int framebuffer_bits)
{
    switch (format->encoding) {
    case OUTPUT_NATIVE:
        return framebuffer_bits;
    case OUTPUT_PSEUDO_GRAY:
        return framebuffer_bits + 2; /* seven uneven steps to a code */
    default:
        return 16;
    }
}

bool output_format_is_monochrome(const OutputFormat *format)
{
    return format->stereo == STEREO_ANAGLYPH || format->encoding == OUTPUT_PSEUDO_GRAY ||
           format->encoding == OUTPUT_MONO_PLUS;
}

bool output_format_has_crosstalk(const OutputFormat *format)
{
    return format->views[VIEW_LEFT].crosstalk > 0 || format->views[VIEW_RIGHT].crosstalk > 0;
}

/* A row of the inverse of [[1, k_left], [k_right, 1]], the matrix from views to eyes. */
CrosstalkWeights output_format_get_crosstalk_weights(const OutputFormat *format, int view)
{
    const ViewSettings *views = format->views;
    double determinant = 1 - views[VIEW_LEFT].crosstalk * views[VIEW_RIGHT].crosstalk;
    return (CrosstalkWeights){.own = 1 / determinant,
                              .other = -views[view].crosstalk / determinant};
}

json_t *output_format_to_json(const OutputFormat *format)
{
    json_t *object =
        json_pack("{ss ss sb}", "stereo", STEREO_MODE_NAMES[format->stereo], "encoding",
                  OUTPUT_ENCODING_NAMES[format->encoding], "pixel_mode", format->has_pixel_mode);
    if (format->stereo == STEREO_NONE)
        return object;
    json_object_update_new(object,
                           json_pack("{sb sb sb}", "swap", format->swaps_eyes, "stretched",
                                     format->is_stretched, "blue_line", format->has_blue_line));
    for (int i = 0; i < VIEW_COUNT; i++) {
        const ViewSettings *view = &format->views[i];
        const double *gains = view->anaglyph_gains;
        json_object_set_new(object, eye_get_name(view_get_eye(i)),
                            json_pack("{sb s[ii] sf s[fff]}", "mirror", view->is_mirrored,
                                      "offset_px", view->offset_x_px, view->offset_y_px,
                                      "crosstalk", view->crosstalk, "gains", gains[0], gains[1],
                                      gains[2]));
    }
    return object;
}

/* 0 for an unknown or missing name. */
static int find_name(const char *const *names, const char *name)
{
    for (int i = 0; names[i]; i++)
        if (g_strcmp0(names[i], name) == 0)
            return i;
    return 0;
}

OutputFormat output_format_from_json(const json_t *object)
{
    OutputFormat format = {
        .stereo = (StereoMode)find_name(STEREO_MODE_NAMES, json_get_string(object, "stereo")),
        .swaps_eyes = json_get_boolean(object, "swap"),
        .is_stretched = json_get_boolean(object, "stretched"),
        .has_blue_line = json_get_boolean(object, "blue_line"),
        .encoding =
            (OutputEncoding)find_name(OUTPUT_ENCODING_NAMES, json_get_string(object, "encoding")),
        .has_pixel_mode = json_get_boolean(object, "pixel_mode"),
    };
    for (int i = 0; i < VIEW_COUNT; i++) {
        json_t *stored = json_object_get(object, eye_get_name(view_get_eye(i)));
        ViewSettings *view = &format.views[i];
        double *gains = view->anaglyph_gains;
        view->is_mirrored = json_get_boolean(stored, "mirror");
        json_unpack(stored, "{s[ii] sF s[FFF]}", "offset_px", &view->offset_x_px,
                    &view->offset_y_px, "crosstalk", &view->crosstalk, "gains", &gains[0],
                    &gains[1], &gains[2]);
    }
    return format;
}
