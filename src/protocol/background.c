#include "protocol/background.h"

static constexpr double MEAN_GRAY = 0.5;

ColorSetting background_compile(SettingCompiler *compiler, ConfigNode mapping)
{
    ColorSetting setting = color_setting_compile(compiler, mapping, "background");
    for (int i = 0; i < 3 && !setting.location; i++)
        setting.coordinates[i].value.amount = MEAN_GRAY;
    return setting;
}

void background_load(Background *background, const ColorSetting *setting, GError **error)
{
    *background = (Background){.setting = setting, .space = setting->space};
    if (setting->text.source.template) {
        ColorValue color = color_setting_evaluate(setting, error);
        background->space = color.space;
        for (int i = 0; i < 3; i++)
            background->coordinates[i].amount = color.coordinates.v[i];
        return;
    }
    for (int i = 0; i < 3; i++) {
        const NumberSetting *coordinate = &setting->coordinates[i];
        unsigned variable_mask = number_setting_get_frame_variables(coordinate);
        background->variable_mask |= variable_mask;
        if (variable_mask)
            background->dynamic_values[i] =
                dynamic_value_new(coordinate, &background->coordinates[i], error);
        else
            background->coordinates[i] = number_setting_evaluate(coordinate, error);
    }
}

void background_clear(Background *background)
{
    for (int i = 0; i < 3; i++)
        g_clear_pointer(&background->dynamic_values[i], g_free);
}

/* A color in cone contrast or DKL is relative to mean gray. */
static bool convert_color(const ColorValue *color, const Colorimetry *colorimetry, Rgb *rgb,
                          GError **error)
{
    ColorContext context = {.colorimetry = colorimetry, .background = rgb_from_gray(MEAN_GRAY)};
    return color_resolve_ink(color, &context, rgb, error);
}

bool background_resolve(Background *background, const Colorimetry *colorimetry,
                        const FrameVariables *variables, Rgb *rgb, GError **error)
{
    ColorValue color = {.space = background->space};
    bool is_exact = true;
    for (int i = 0; i < 3; i++) {
        if (background->dynamic_values[i])
            is_exact &= dynamic_value_update(background->dynamic_values[i], variables,
                                             is_exact ? error : NULL);
        color.coordinates.v[i] = background->coordinates[i].amount;
    }
    is_exact &= convert_color(&color, colorimetry, rgb, is_exact ? error : NULL);
    if (!is_exact)
        g_prefix_error(error, "%s: background: ", background->setting->location);
    return is_exact;
}

Rgb background_get_resting(const ColorSetting *setting, const Colorimetry *colorimetry)
{
    Rgb rgb = rgb_from_gray(MEAN_GRAY);
    if (color_setting_is_constant(setting)) {
        g_autoptr(GError) error = NULL;
        ColorValue color = color_setting_evaluate(setting, &error);
        convert_color(&color, colorimetry, &rgb, NULL);
    }
    return rgb;
}
