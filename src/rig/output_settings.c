#include "rig/output_settings.h"

#include "formats/cell.h"
#include "image/image.h"
#include "rig/rig_schema.h"

#include <math.h>
#include <string.h>

static constexpr double MAX_CROSSTALK = 0.5;

/* The value for one eye, from {left: ..., right: ...} or from one value for both. */
static ConfigNode get_eye_setting(ConfigNode setting, int view)
{
    if (!config_is_mapping(setting))
        return setting;
    config_check_settings(setting, &EYE_PAIR_SCHEMA, NULL);
    return config_get_member(setting, view == VIEW_LEFT ? "left" : "right");
}

/* Names the eyes, or is a truth value for both or for each. */
static bool parse_mirror(ConfigNode setting, int view)
{
    ConfigNode value = get_eye_setting(setting, view);
    bool is_mirrored = false;
    if (cell_parse_boolean(config_get_text(value, "false"), &is_mirrored, NULL))
        return is_mirrored;
    int eye = config_get_choice(value, MIRROR_NAMES);
    return eye == EYE_BOTH || eye == (int)view_get_eye(view);
}

static int parse_offset_px(ConfigNode setting)
{
    Length length = config_get_length(setting, (Length){.unit = LENGTH_PIXELS});
    if (length.unit == LENGTH_PIXELS && length.amount == round(length.amount) &&
        fabs(length.amount) <= IMAGE_MAX_SIZE)
        return (int)length.amount;
    config_reject(setting, "stereo.offset must be a whole number of px, of at most %d",
                  IMAGE_MAX_SIZE);
    return 0;
}

/* One value for both eyes moves them in opposite directions. */
static void parse_offset(ViewSettings *settings, ConfigNode setting, int view)
{
    ConfigNode offset = get_eye_setting(setting, view);
    int sign = view == VIEW_LEFT && !config_is_mapping(setting) ? -1 : 1;
    config_count_limited(offset, 2, "coordinates");
    settings->offset_x_px = sign * parse_offset_px(config_get_item(offset, 0));
    settings->offset_y_px = sign * parse_offset_px(config_get_item(offset, 1));
}

static void parse_anaglyph_gains(OutputFormat *format, ConfigNode colors)
{
    static const double named_gains[][VIEW_COUNT][3] = {
        {{1, 0, 0}, {0, 1, 1}},
        {{1, 0, 0}, {0, 1, 0}},
        {{1, 0, 0}, {0, 0, 1}},
        {{0, 1, 0}, {1, 0, 1}},
    };
    if (!config_is_mapping(colors)) {
        int index = config_get_choice(colors, ANAGLYPH_NAMES);
        for (int view = 0; view < VIEW_COUNT; view++)
            memcpy(format->views[view].anaglyph_gains, named_gains[index][view], sizeof(double[3]));
        return;
    }
    for (int view = 0; view < VIEW_COUNT; view++) {
        ConfigNode list = get_eye_setting(colors, view);
        double *gains = format->views[view].anaglyph_gains;
        for (int gun = 0; gun < 3; gun++)
            gains[gun] = config_get_number(config_get_item(list, gun), 0, 1, 0);
        if (config_count_items(list) != 3 || gains[0] + gains[1] + gains[2] == 0)
            config_reject(colors, "stereo.colors needs 'left' and 'right', each with the gains "
                                  "[red, green, blue], of which one is above 0");
    }
    for (int gun = 0; gun < 3; gun++)
        if (format->views[VIEW_LEFT].anaglyph_gains[gun] > 0 &&
            format->views[VIEW_RIGHT].anaglyph_gains[gun] > 0)
            config_reject(colors, "stereo.colors gives one gun to both eyes");
}

static bool are_views_aligned(const OutputFormat *format)
{
    const ViewSettings *left = &format->views[VIEW_LEFT];
    const ViewSettings *right = &format->views[VIEW_RIGHT];
    return left->is_mirrored == right->is_mirrored && left->offset_x_px == right->offset_x_px &&
           left->offset_y_px == right->offset_y_px;
}

static void parse_stereo(OutputFormat *format, ConfigNode stereo)
{
    bool has_options = config_is_mapping(stereo);
    ConfigNode options = has_options ? stereo : (ConfigNode){.document = stereo.document};
    config_check_settings(options, &STEREO_SCHEMA, NULL);
    format->stereo = (StereoMode)config_get_choice(
        has_options ? config_get_member(stereo, "mode") : stereo, STEREO_MODE_NAMES);
    config_check_settings(options, &STEREO_SCHEMA, STEREO_MODE_NAMES[format->stereo]);
    format->swaps_eyes = config_get_boolean(config_get_member(options, "swap"), false);
    format->is_stretched = config_get_boolean(config_get_member(options, "stretched"), false);
    format->has_blue_line = config_get_boolean(config_get_member(options, "blue_line"), false);
    for (int view = 0; view < VIEW_COUNT; view++) {
        ViewSettings *settings = &format->views[view];
        settings->is_mirrored = parse_mirror(config_get_member(options, "mirror"), view);
        parse_offset(settings, config_get_member(options, "offset"), view);
        settings->crosstalk = config_get_number(
            get_eye_setting(config_get_member(options, "crosstalk"), view), 0, MAX_CROSSTALK, 0);
    }
    ConfigNode crosstalk = config_get_member(options, "crosstalk");
    if (crosstalk.node && !are_views_aligned(format))
        config_reject(crosstalk, "stereo.crosstalk needs the same mirror and offset for both eyes");
    if (format->stereo == STEREO_ANAGLYPH) {
        ConfigNode colors = config_get_member(options, "colors");
        parse_anaglyph_gains(format, colors.node ? colors : config_get_member(options, "colours"));
    }
}

static OutputEncoding parse_encoding(ConfigNode setting)
{
    const char *text = config_get_text(setting, "");
    if (g_ascii_strcasecmp(text, "pseudo-grey") == 0)
        return OUTPUT_PSEUDO_GRAY;
    if (g_ascii_strcasecmp(text, "colour++") == 0)
        return OUTPUT_COLOR_PLUS;
    return (OutputEncoding)config_get_choice(setting, OUTPUT_ENCODING_NAMES);
}

OutputFormat output_settings_parse(ConfigNode root, int bits)
{
    ConfigNode encoding = config_get_member(root, "encoding");
    ConfigNode pixel_mode = config_get_member(root, "pixel_mode");
    OutputFormat format = {.encoding = parse_encoding(encoding),
                           .has_pixel_mode = config_get_boolean(pixel_mode, false)};
    parse_stereo(&format, config_get_member(root, "stereo"));
    if (format.stereo == STEREO_ANAGLYPH &&
        (format.encoding == OUTPUT_PSEUDO_GRAY || format.encoding == OUTPUT_MONO_PLUS))
        config_reject(encoding,
                      "'encoding: %s' shows only gray, but 'stereo: anaglyph' needs color",
                      OUTPUT_ENCODING_NAMES[format.encoding]);
    if (bits > 8 && format.encoding != OUTPUT_NATIVE)
        config_reject(encoding, "'encoding: %s' needs 'bits: 8', not %d",
                      OUTPUT_ENCODING_NAMES[format.encoding], bits);
    if (bits > 8 && format.has_pixel_mode)
        config_reject(pixel_mode, "pixel_mode needs 'bits: 8', not %d", bits);
    return format;
}
