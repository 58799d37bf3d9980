#include "protocol/parse_patterns.h"

#include "protocol/noise_band.h"
#include "protocol/parse_common.h"
#include "protocol/schema/items.h"
#include "scene/dot_field.h"

static const QuantityRule CONTRAST = {.name = "gabor.contrast", .min = -1, .max = 1};
static const QuantityRule WAVELENGTH = POSITIVE_LENGTH_RULE("gabor.wavelength");
static const QuantityRule FREQUENCY = {.name = "gabor.frequency", .min = 0.02, .max = 1000};
static const QuantityRule SIGMA = LENGTH_RULE("gabor.sigma");
static const QuantityRule ORIENTATION = ANGLE_RULE("gabor.orientation");
static const QuantityRule PHASE = ANGLE_RULE("gabor.phase");
static const QuantityRule CROSS_PHASE = ANGLE_RULE("gabor.cross_phase");
static const QuantityRule ANGULAR_CYCLES = {.name = "gabor.angular_cycles", .max = 1000};
static const QuantityRule NOISE_CONTRAST = {.name = "noise.contrast", .max = 0.5};
static const QuantityRule GRAIN = {.name = "noise.grain", .kind = QUANTITY_LENGTH, .max = 1e6};

static const QuantityRule DOT_COUNT = {
    .name = "dot_field.count", .min = 1, .max = DOT_FIELD_MAX_COUNT};
static const QuantityRule COHERENCE = {.name = "dot_field.coherence", .min = -1, .max = 1};
static const QuantityRule DIRECTION = ANGLE_RULE("dot_field.direction");
static const QuantityRule SPEED = {
    .name = "dot_field.speed", .kind = QUANTITY_LENGTH, .max = MAX_LENGTH, .is_rate = true};
static const QuantityRule DOT_SIZE = POSITIVE_LENGTH_RULE("dot_field.dot_size");
static const QuantityRule LIFETIME = DURATION_RULE("dot_field.lifetime");
static const QuantityRule CENTER_SIZE = LENGTH_RULE("dot_field.center_size");
static const QuantityRule CENTER_DISPARITY = OFFSET_RULE("dot_field.center_disparity");

static void parse_gabor(Protocol *protocol, Item *item, ConfigNode gabor)
{
    config_check_settings(gabor, &GABOR_SCHEMA, NULL);
    int period_count =
        config_has_member(gabor, "wavelength") + config_has_member(gabor, "frequency");
    if (period_count > 1 || (period_count == 0 && !config_has_member(gabor, "angular_cycles")))
        config_reject(gabor, "expected either 'wavelength', or 'frequency' in cycles per degree");
    if (!item->color.location && !item->contrast.source.location)
        config_require_member(gabor, "contrast");
    PatternSettings *pattern = &item->pattern;
    pattern->has_gabor = true;
    pattern->carrier = parse_choice_member(protocol, gabor, "carrier", CARRIER_NAMES, CARRIER_SINE);
    pattern->contrast = parse_number_member(protocol, gabor, "contrast", &CONTRAST, 1);
    pattern->wavelength = parse_number_member(protocol, gabor, "wavelength", &WAVELENGTH, 0);
    pattern->frequency = parse_number_member(protocol, gabor, "frequency", &FREQUENCY, 0);
    pattern->sigma = parse_number_member(protocol, gabor, "sigma", &SIGMA, 0);
    pattern->orientation = parse_number_member(protocol, gabor, "orientation", &ORIENTATION, 0);
    pattern->phase = parse_number_member(protocol, gabor, "phase", &PHASE, 0);
    pattern->cross_phase = parse_number_member(protocol, gabor, "cross_phase", &CROSS_PHASE, 0);
    pattern->angular_cycles =
        parse_number_member(protocol, gabor, "angular_cycles", &ANGULAR_CYCLES, 0);
}

static void parse_noise(Protocol *protocol, PatternSettings *pattern, ConfigNode noise)
{
    config_check_settings(noise, &NOISE_SCHEMA, NULL);
    pattern->has_noise = true;
    pattern->noise_contrast = parse_number_member(protocol, noise, "contrast", &NOISE_CONTRAST, 0);
    pattern->grain = parse_number_member(protocol, noise, "grain", &GRAIN, 1);
    pattern->is_dynamic = parse_choice_member(protocol, noise, "dynamic", NULL, false);
    pattern->band = noise_band_compile(&protocol->compiler, noise);
}

void parse_pattern(Protocol *protocol, Item *item, ConfigNode settings)
{
    ConfigNode gabor = config_get_member(settings, "gabor");
    ConfigNode noise = config_get_member(settings, "noise");
    if (gabor.node)
        parse_gabor(protocol, item, gabor);
    if (noise.node)
        parse_noise(protocol, &item->pattern, noise);
    if (!config_has_member(gabor, "sigma"))
        config_require_member(settings, "size");
}

void parse_dot_field(Protocol *protocol, Item *item, ConfigNode settings)
{
    config_require_member(settings, "size");
    ConfigNode node = config_get_member(settings, "dot_field");
    config_check_settings(node, &DOT_FIELD_SCHEMA, NULL);
    DotFieldSettings *field = &item->dot_field;
    field->count = parse_number_member(protocol, node, "count", &DOT_COUNT, 1);
    field->coherence = parse_number_member(protocol, node, "coherence", &COHERENCE, 1);
    field->direction = parse_number_member(protocol, node, "direction", &DIRECTION, 0);
    field->speed = parse_number_member(protocol, node, "speed", &SPEED, 0);
    field->dot_size = parse_number_member(protocol, node, "dot_size", &DOT_SIZE, 2);
    field->lifetime = parse_number_member(protocol, node, "lifetime", &LIFETIME, 0);
    field->center_size = parse_number_member(protocol, node, "center_size", &CENTER_SIZE, 0);
    field->center_disparity =
        parse_number_member(protocol, node, "center_disparity", &CENTER_DISPARITY, 0);
    field->algorithm =
        parse_choice_member(protocol, node, "algorithm", DOT_ALGORITHM_NAMES, DOTS_WHITE_NOISE);
    field->is_bipolar = parse_choice_member(protocol, node, "polarity", POLARITY_NAMES, false);
    field->is_square = parse_choice_member(protocol, node, "dot_shape", DOT_SHAPE_NAMES, false);
    if (config_has_member(node, "center_disparity"))
        config_require_member(node, "center_size");
}
