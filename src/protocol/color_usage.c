#include "protocol/color_usage.h"

#include "protocol/color_text.h"

static ColorUsage classify_space(ColorSpace space)
{
    return color_space_needs_calibration(space) ? COLOR_USAGE_CALIBRATED : COLOR_USAGE_DEVICE;
}

static bool has_calibrated_cell(const Conditions *conditions, const char *column)
{
    for (int row = 0; conditions && row < conditions_get_row_count(conditions); row++) {
        const char *cell = conditions_get_value(conditions, row, column);
        ColorValue color = {};
        if (!cell)
            return false;
        if (color_text_parse(cell, &color, NULL) && color_space_needs_calibration(color.space))
            return true;
    }
    return false;
}

static ColorUsage classify_setting(const Protocol *protocol, const ColorSetting *setting)
{
    const Template *template = setting->text.source.template;
    if (!template)
        return color_setting_is_gray(setting) ? COLOR_USAGE_GRAY : classify_space(setting->space);
    const Field *field = template_get_sole_field(template);
    for (int i = 0; field && i < protocol->session_count; i++) {
        const Conditions *conditions = protocol->sessions[i].conditions;
        bool is_repeated = i > 0 && conditions == protocol->sessions[i - 1].conditions;
        if (!is_repeated && has_calibrated_cell(conditions, field->name))
            return COLOR_USAGE_CALIBRATED;
    }
    return COLOR_USAGE_DEVICE;
}

static void include_setting(ColorUsage *usage, const Protocol *protocol,
                            const ColorSetting *setting)
{
    if (!setting || !setting->location || *usage == COLOR_USAGE_CALIBRATED)
        return;
    ColorUsage own = classify_setting(protocol, setting);
    *usage = MAX(*usage, own);
}

ColorUsage protocol_get_color_usage(const Protocol *protocol)
{
    ColorUsage usage = COLOR_USAGE_GRAY;
    include_setting(&usage, protocol, &protocol->background);
    for (int i = 0; i < protocol->item_count; i++) {
        include_setting(&usage, protocol, &protocol->items[i].color);
        include_setting(&usage, protocol, &protocol->items[i].outline_color);
    }
    for (int i = 0; i < protocol->trial_kind_count; i++)
        for (int j = 0; j < protocol->trial_kinds[i].phase_count; j++)
            include_setting(&usage, protocol, protocol->trial_kinds[i].phases[j].background);
    for (int i = 0; i < OUTCOME_COUNT; i++)
        include_setting(&usage, protocol, protocol->feedback[i].background);
    return usage;
}
