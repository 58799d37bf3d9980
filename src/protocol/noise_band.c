#include "protocol/noise_band.h"

#include "protocol/parse_common.h"

#include <math.h>

static constexpr double MAX_EXPONENT = 4;

static const QuantityRule FREQUENCY = {.name = "noise.band", .max = 1000};
static const QuantityRule WAVELENGTH = POSITIVE_LENGTH_RULE("noise.band");
static const QuantityRule OCTAVES = {.name = "noise.octaves", .max = 20, .excludes_min = true};
static const QuantityRule EXPONENT = {
    .name = "noise.exponent", .min = -MAX_EXPONENT, .max = MAX_EXPONENT};

/* Of "white", "pink", "1/f" or "1/f^N"; NAN for any other text. */
static double parse_named_exponent(const char *text)
{
    if (g_ascii_strcasecmp(text, "white") == 0)
        return 0;
    if (g_ascii_strcasecmp(text, "pink") == 0 || g_ascii_strcasecmp(text, "1/f") == 0)
        return 1;
    if (g_ascii_strncasecmp(text, "1/f^", 4) != 0)
        return NAN;
    char *end = NULL;
    double exponent = g_ascii_strtod(text + 4, &end);
    return end > text + 4 && !*end && fabs(exponent) <= MAX_EXPONENT ? exponent : NAN;
}

/* A unit follows a digit, a space or an expression, and so differs from the end of a field's name.
 */
static NumberSetting compile_frequency(SettingCompiler *compiler, ConfigNode node)
{
    bool has_unit = g_regex_match_simple("[\\d\\s}](px|mm|cm|deg|°|arcmin|arcsec)$",
                                         config_get_text(node, ""), G_REGEX_CASELESS, 0);
    return number_setting_compile(compiler, node, has_unit ? &WAVELENGTH : &FREQUENCY, 0);
}

NoiseBandSettings noise_band_compile(SettingCompiler *compiler, ConfigNode noise)
{
    ConfigNode band = config_get_member(noise, "band");
    ConfigNode octaves = config_get_member(noise, "octaves");
    ConfigNode exponent = config_get_member(noise, "exponent");
    int count = config_count_limited(band, 2, "frequencies");
    double named_exponent =
        count == 1 ? parse_named_exponent(config_get_text(config_get_item(band, 0), "")) : NAN;
    bool is_named = !isnan(named_exponent);
    NoiseBandSettings settings = {
        .is_given = band.node || exponent.node,
        .frequency_count = is_named ? 0 : count,
        .octaves = number_setting_compile(compiler, octaves, &OCTAVES, 1),
        .exponent =
            number_setting_compile(compiler, exponent, &EXPONENT, is_named ? named_exponent : 0),
    };
    for (int i = 0; i < settings.frequency_count; i++)
        settings.frequencies[i] = compile_frequency(compiler, config_get_item(band, i));
    if (octaves.node && settings.frequency_count != 1)
        config_reject(octaves, "noise.octaves needs a 'band' of one frequency, its center");
    if (exponent.node && is_named)
        config_reject(exponent, "noise.exponent is already given by the name in 'band'");
    return settings;
}

/* In cycles per pixel; NAN if the rig file lacks a dimension. */
static double evaluate_frequency(const NumberSetting *setting, const DisplayGeometry *geometry,
                                 GError **error)
{
    Quantity value = number_setting_evaluate(setting, error);
    if (setting->rule == &WAVELENGTH)
        return 1 /
               geometry_convert_size(
                   geometry, (Length){.amount = value.amount, .unit = value.length_unit}, AXIS_X);
    return value.amount /
           geometry_convert_size(geometry, (Length){.amount = 1, .unit = LENGTH_DEGREES}, AXIS_X);
}

bool noise_band_evaluate(const NoiseBandSettings *settings, const DisplayGeometry *geometry,
                         int grain_px, NoiseSpectrum *spectrum, GError **error)
{
    spectrum->exponent = number_setting_evaluate(&settings->exponent, error).amount;
    spectrum->low_frequency = 0;
    spectrum->high_frequency = INFINITY;
    int count = settings->frequency_count;
    if (count == 0 || *error)
        return !*error;
    double first = grain_px * evaluate_frequency(&settings->frequencies[0], geometry, error);
    double last = grain_px * evaluate_frequency(&settings->frequencies[count - 1], geometry, error);
    double half_width =
        count == 1 ? exp2(number_setting_evaluate(&settings->octaves, error).amount / 2) : 1;
    if (*error)
        return false;
    if (isnan(first) || isnan(last))
        return fail(error, "noise.band needs the rig file's width, height and distance, unless it "
                           "is given as wavelengths in px");
    spectrum->low_frequency = fmin(first, last) / half_width;
    spectrum->high_frequency = fmax(first, last) * half_width;
    return spectrum->high_frequency <= 0.5 ||
           fail(error,
                "noise.band reaches a wavelength of %.3g px, below the Nyquist limit of %d px",
                grain_px / spectrum->high_frequency, 2 * grain_px);
}
