#include "protocol/quantize.h"

#include "base/clock.h"
#include "base/plural.h"

#include <math.h>

static constexpr double MAX_DURATION_ROUNDING = 0.10;

static double measure_codes(double luminance, const DisplayModel *display)
{
    return gamma_table_get_drive(&display->profile.gray, luminance) * ((1 << display->bits) - 1);
}

double quantity_measure(Quantity quantity, Measure measure, const DisplayModel *display)
{
    const DisplayGeometry *geometry = &display->geometry;
    Length length = {.amount = quantity.amount, .unit = quantity.length_unit};
    if (isnan(quantity.amount))
        return NAN;
    switch (measure) {
    case MEASURE_FRAMES:
        return geometry_convert_duration(
            geometry, (Duration){.amount = quantity.amount, .in_frames = quantity.in_frames});
    case MEASURE_WIDTH_PX:
        return geometry_convert_size(geometry, length, AXIS_X);
    case MEASURE_HEIGHT_PX:
        return geometry_convert_size(geometry, length, AXIS_Y);
    case MEASURE_OFFSET_X_PX:
        return geometry_convert_offset(geometry, length, AXIS_X);
    case MEASURE_OFFSET_Y_PX:
        return geometry_convert_offset(geometry, length, AXIS_Y);
    case MEASURE_NUMBER:
        return quantity.amount;
    case MEASURE_CODES:
        return measure_codes(quantity.amount, display);
    }
    return NAN;
}

double resolver_measure(Resolver *resolver, const NumberSetting *setting, Measure measure,
                        double factor)
{
    Quantity quantity = number_setting_evaluate(setting, &resolver->error);
    quantity.amount *= factor;
    return resolver_measure_quantity(resolver, setting, quantity, measure);
}

double resolver_measure_quantity(Resolver *resolver, const NumberSetting *setting,
                                 Quantity quantity, Measure measure)
{
    double measured = quantity_measure(quantity, measure, resolver->config.display);
    if (!isnan(measured))
        return measured;
    resolver_reject(resolver,
                    "%s: %s is given in degrees or millimeters, so the rig file must state the "
                    "screen's width and height, and the viewing distance",
                    setting->source.location, setting->rule->name);
    return 1;
}

double quantized_value_round(const QuantizedValue *value, double requested)
{
    if (value->measure == MEASURE_FRAMES)
        return geometry_round_frames(requested);
    /* Rows count downward, so this sends a half to the same side on both axes. */
    if (value->measure == MEASURE_OFFSET_Y_PX)
        return ceil(requested - 0.5);
    return fmax(floor(requested + 0.5), value->min_shown);
}

bool quantized_value_is_exact(const QuantizedValue *value, double requested)
{
    return fabs(requested - quantized_value_round(value, requested)) <=
           1e-3 + 1e-5 * fabs(requested);
}

int64_t resolver_measure_time_ns(Resolver *resolver, const NumberSetting *setting)
{
    double period_ns = (double)resolver->config.display->geometry.period_ns;
    return llround(resolver_measure(resolver, setting, MEASURE_FRAMES, 1) * period_ns);
}

double resolver_quantize(Resolver *resolver, QuantizedValue value)
{
    value.requested = resolver_measure(resolver, value.setting, value.measure, 1);
    value.shown = quantized_value_round(&value, value.requested);
    /* An item that several phases show is recorded once. */
    bool is_recorded = false;
    for (unsigned i = 0; i < resolver->quantized->len; i++)
        is_recorded |=
            g_array_index(resolver->quantized, QuantizedValue, i).setting == value.setting;
    const Template *template = value.setting->source.template;
    if (!is_recorded && value.setting->source.location &&
        !(template && template_is_per_element(template)))
        g_array_append_val(resolver->quantized, value);
    return value.shown;
}

void resolver_check_rounding(Resolver *resolver, const NumberSetting *duration,
                             const char *location, const char *name)
{
    if (resolver->mode != RESOLVE_CHECKED)
        return;
    double period_ms = ns_to_ms(resolver->config.display->geometry.period_ns);
    double requested = resolver_measure(resolver, duration, MEASURE_FRAMES, 1);
    int frames = geometry_round_frames(requested);
    if (fabs(frames - requested) > MAX_DURATION_ROUNDING * requested)
        resolver_reject(resolver,
                        "%s: '%s' cannot last %g ms at %.2f Hz: the nearest is %d frame%s, %.1f "
                        "ms, which is over 10%% away. Change the duration, or give it in frames",
                        location, name, requested * period_ms, 1e3 / period_ms, frames,
                        plural_suffix(frames), frames * period_ms);
}

double quantized_value_get_shown(const QuantizedValue *value, const DisplayModel *display)
{
    if (value->measure == MEASURE_FRAMES)
        return value->shown * ns_to_ms(display->geometry.period_ns);
    if (value->measure != MEASURE_CODES)
        return value->shown;
    /* Bisection, since the gamma table is monotonic. */
    double low = 0;
    double high = 1;
    while (high - low > 1e-9) {
        double middle = (low + high) / 2;
        if (measure_codes(middle, display) < value->shown)
            low = middle;
        else
            high = middle;
    }
    return low;
}
