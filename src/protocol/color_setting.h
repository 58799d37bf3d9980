/* The `color` setting of an item, and the protocol's `background` (docs/color.md). Its value goes
 * to color_resolve_ink or color_resolve_direction. Errors are reported as in protocol/setting.h. */
#pragma once

#include "color/color_space.h"
#include "protocol/setting.h"

typedef struct {
    const char *location; /* NULL if the file omits the setting */
    TextSetting text;     /* has a template if the whole color comes from a field */

    /* Otherwise: */
    ColorSpace space;
    NumberSetting coordinates[3];
} ColorSetting;

/* Compiles the member `key` of `mapping`. A key that ends in "color" may also be spelled "colour";
 * the caller's config_check_mapping must allow both. */
ColorSetting color_setting_compile(SettingCompiler *compiler, ConfigNode mapping, const char *key);

/* Black if the setting is omitted. Does not allocate if the fields that it uses are numbers. */
ColorValue color_setting_evaluate(const ColorSetting *setting, GError **error);

bool color_setting_is_constant(const ColorSetting *setting);
bool color_setting_depends_on_level(const ColorSetting *setting);

/* Whether it is a gray in every trial, on every display. */
bool color_setting_is_gray(const ColorSetting *setting);

/* Whether it may lie between two codes of the framebuffer by design, so that dither is the default.
 */
bool color_setting_needs_dither(const ColorSetting *setting);
