#include "protocol/color_setting.h"

#include "protocol/color_text.h"
#include "protocol/schema/values.h"

#include <math.h>
#include <string.h>

static constexpr double MAX_COORDINATE = 1e6;

#define UNBOUNDED(text) {.name = (text), .min = -MAX_COORDINATE, .max = MAX_COORDINATE}
#define FROM_ZERO(text, limit) {.name = (text), .max = (limit)}

/* A pattern's direction may have any sign and length, so the gamut is checked later. */
static const QuantityRule RULES[COLOR_SPACE_COUNT][3] = {
    [COLOR_RGB] = {UNBOUNDED("red"), UNBOUNDED("green"), UNBOUNDED("blue")},
    [COLOR_SRGB] = {FROM_ZERO("srgb red", 255), FROM_ZERO("srgb green", 255),
                    FROM_ZERO("srgb blue", 255)},
    [COLOR_HSV] = {UNBOUNDED("hsv hue"), FROM_ZERO("hsv saturation", 1), FROM_ZERO("hsv value", 1)},
    [COLOR_HUE] = {UNBOUNDED("hue"), UNBOUNDED("hue"), UNBOUNDED("hue")},
    [COLOR_LAB] = {FROM_ZERO("lab lightness", 100), UNBOUNDED("lab a"), UNBOUNDED("lab b")},
    [COLOR_LCH] = {FROM_ZERO("lch lightness", 100), FROM_ZERO("lch chroma", 1000),
                   UNBOUNDED("lch hue")},
    [COLOR_XYY] = {FROM_ZERO("xyY x", 1),
                   {.name = "xyY y", .max = 1, .excludes_min = true},
                   FROM_ZERO("xyY luminance", MAX_COORDINATE)},
    [COLOR_LMS] = {FROM_ZERO("lms L", MAX_COORDINATE), FROM_ZERO("lms M", MAX_COORDINATE),
                   FROM_ZERO("lms S", MAX_COORDINATE)},
    [COLOR_CONE_CONTRAST] = {UNBOUNDED("cone_contrast L"), UNBOUNDED("cone_contrast M"),
                             UNBOUNDED("cone_contrast S")},
    [COLOR_DKL] = {UNBOUNDED("dkl luminance"), UNBOUNDED("dkl L-M"), UNBOUNDED("dkl S")},
    [COLOR_DKL_POLAR] = {UNBOUNDED("dkl_polar elevation"), UNBOUNDED("dkl_polar azimuth"),
                         UNBOUNDED("dkl_polar radius")},
};

static const QuantityRule LUMINANCE = {.name = "luminance", .max = 1};

static ConfigNode find_member(ConfigNode mapping, const char *key)
{
    ConfigNode node = config_get_member(mapping, key);
    if (!g_str_has_suffix(key, "color"))
        return node;
    g_autofree char *british_key = g_strdup_printf("%.*sur", (int)strlen(key) - 1, key);
    ConfigNode british = config_get_member(mapping, british_key);
    if (node.node && british.node)
        config_reject(british, "'%s' and '%s' are one setting, which is given twice", key,
                      british_key);
    return node.node ? node : british;
}

static bool parse_text(const char *text, ColorValue *color, GError **error)
{
    if (!color_text_parse(text, color, error))
        return false;
    for (int i = 0; i < 3; i++) {
        const QuantityRule *rule = &RULES[color->space][i];
        if (color->coordinates.v[i] < rule->min || color->coordinates.v[i] > rule->max)
            return fail(error, "%s is %g, outside its range of %g to %g", rule->name,
                        color->coordinates.v[i], rule->min, rule->max);
    }
    return true;
}

static void set_constant(ColorSetting *setting, ColorValue color)
{
    setting->space = color.space;
    for (int i = 0; i < 3; i++)
        setting->coordinates[i] = (NumberSetting){.rule = &RULES[color.space][i],
                                                  .value = {.amount = color.coordinates.v[i]}};
}

static void compile_coordinates(SettingCompiler *compiler, ColorSetting *setting, ConfigNode list)
{
    int count = color_space_count_coordinates(setting->space);
    if (config_count_items(list) != count)
        config_reject(list, "a color in %s has %s", color_space_get_name(setting->space),
                      count == 1 ? "one number" : "three numbers, as in [0.5, 0.2, 0]");
    for (int i = 0; i < count; i++)
        setting->coordinates[i] = number_setting_compile(compiler, config_get_item(list, i),
                                                         &RULES[setting->space][i], 0);
}

static void compile_mapping(SettingCompiler *compiler, ColorSetting *setting, ConfigNode mapping)
{
    if (config_check_settings(mapping, &COLOR_SCHEMA, NULL) != 1) {
        config_reject(mapping, "expected one color space, as in {dkl: [0, 0.1, 0]}");
        return;
    }
    const char *name = config_get_text(config_get_key_at(mapping, 0), "");
    setting->space = (ColorSpace)color_text_find_space(name);
    compile_coordinates(compiler, setting, config_get_value_at(mapping, 0));
}

/* Whether it is one number whatever the trial's fields: an expression, `$level` or `$value`. */
static bool is_luminance(const Template *template)
{
    const char *suffix = template ? template_get_suffix(template) : NULL;
    if (!suffix || *suffix)
        return false;
    const Field *field = template_get_sole_field(template);
    return !field || field->depends_on_level || field->frame_variable != FRAME_VARIABLE_NONE;
}

static void compile_text(SettingCompiler *compiler, ColorSetting *setting, ConfigNode node)
{
    if (config_is_empty(node))
        config_reject(node, "the color is missing. In YAML, # starts a comment, so quote a "
                            "hexadecimal color: \"#ff8000\"");
    setting->text = text_setting_compile(compiler, node);
    if (is_luminance(setting->text.source.template)) {
        setting->text = (TextSetting){};
        for (int i = 0; i < 3; i++)
            setting->coordinates[i] = number_setting_compile(compiler, node, &LUMINANCE, 0);
    }
    if (!setting->text.value)
        return;
    ColorValue color = {};
    g_autoptr(GError) error = NULL;
    if (parse_text(setting->text.value, &color, &error))
        set_constant(setting, color);
    else
        config_reject(node, "%s", error->message);
}

ColorSetting color_setting_compile(SettingCompiler *compiler, ConfigNode mapping, const char *key)
{
    ConfigNode node = find_member(mapping, key);
    ColorSetting setting = {};
    set_constant(&setting, (ColorValue){});
    if (!node.node)
        return setting;
    setting.location = config_get_location(node);
    if (config_is_mapping(node))
        compile_mapping(compiler, &setting, node);
    else if (config_get_item(node, 0).node != node.node)
        compile_coordinates(compiler, &setting, node);
    else
        compile_text(compiler, &setting, node);
    return setting;
}

static bool evaluate_template(const Template *template, ColorValue *color, GError **error)
{
    const char *suffix = template_get_suffix(template);
    double luminance = NAN;
    if (suffix && !*suffix && !template_evaluate_number(template, &luminance, error))
        return false;
    if (!isnan(luminance)) {
        *color = (ColorValue){.coordinates = {{luminance, luminance, luminance}}};
        return true;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    return template_evaluate_text(template, false, text, error) &&
           parse_text(text->str, color, error);
}

ColorValue color_setting_evaluate(const ColorSetting *setting, GError **error)
{
    ColorValue color = {.space = setting->space};
    if (!setting->text.source.template) {
        for (int i = 0; i < 3; i++)
            color.coordinates.v[i] =
                number_setting_evaluate(&setting->coordinates[i], error).amount;
        return color;
    }
    g_autoptr(GError) cause = NULL;
    if (evaluate_template(setting->text.source.template, &color, &cause))
        return color;
    if (!*error)
        g_propagate_prefixed_error(error, g_steal_pointer(&cause), "%s: ", setting->location);
    return (ColorValue){};
}

static bool has_variable_coordinate(const ColorSetting *setting)
{
    for (int i = 0; i < 3; i++)
        if (setting->coordinates[i].source.template)
            return true;
    return false;
}

bool color_setting_is_constant(const ColorSetting *setting)
{
    return !setting->text.source.template && !has_variable_coordinate(setting);
}

bool color_setting_depends_on_level(const ColorSetting *setting)
{
    for (int i = 0; i < 3; i++)
        if (setting_depends_on_level(setting->coordinates[i].source))
            return true;
    return setting_depends_on_level(setting->text.source);
}

static bool are_equal(const NumberSetting *first, const NumberSetting *second)
{
    return first->source.template == second->source.template &&
           first->value.amount == second->value.amount;
}

bool color_setting_is_gray(const ColorSetting *setting)
{
    const NumberSetting *coordinates = setting->coordinates;
    return !setting->text.source.template &&
           (setting->space == COLOR_RGB || setting->space == COLOR_SRGB) &&
           are_equal(&coordinates[0], &coordinates[1]) &&
           are_equal(&coordinates[1], &coordinates[2]);
}

bool color_setting_needs_dither(const ColorSetting *setting)
{
    return color_space_needs_calibration(setting->space) || has_variable_coordinate(setting);
}
