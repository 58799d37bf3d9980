/* The background of a phase, which may change from one refresh to the next. */
#pragma once

#include "protocol/color_setting.h"
#include "protocol/dynamic_value.h"

/* A setting, with the fields of one trial. It must not be moved once it is loaded. */
typedef struct {
    const ColorSetting *setting;
    ColorSpace space;
    Quantity coordinates[3];
    DynamicValue *dynamic_values[3]; /* NULL for a coordinate that is constant */
    unsigned variable_mask;          /* the frame variables on which it depends */
} Background;

/* The `background` of `mapping`, the protocol or a phase. */
ColorSetting background_compile(SettingCompiler *compiler, ConfigNode mapping);

/* If *error is already set, it is kept. */
void background_load(Background *background, const ColorSetting *setting, GError **error);
void background_clear(Background *background);

/* Allocates only to set *error. After a failure *rgb can still be drawn. */
bool background_resolve(Background *background, const Colorimetry *colorimetry,
                        const FrameVariables *variables, Rgb *rgb, GError **error);

/* For screens between trials: a setting that is constant, or else mean gray. */
Rgb background_get_resting(const ColorSetting *setting, const Colorimetry *colorimetry);
