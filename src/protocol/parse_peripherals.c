#include "protocol/parse_peripherals.h"

#include "base/clock.h"
#include "protocol/parse_common.h"
#include "protocol/schema/trials.h"

enum { MAX_SCANNER_PULSES = 1000 };
enum {
    DEFAULT_BLINK_MS = 300,
    DEFAULT_GRACE_MS = 50,
    DEFAULT_HOLD_MS = 200,
    DEFAULT_DWELL_MS = 100
};

static const QuantityRule MARKER = {.name = "marker", .max = UINT8_MAX};
static const QuantityRule RADIUS = {
    .name = "radius", .kind = QUANTITY_LENGTH, .max = MAX_LENGTH, .excludes_min = true};
static const QuantityRule BLINK = {.name = "blink", .kind = QUANTITY_DURATION, .max = 2000};
static const QuantityRule GRACE = {.name = "grace", .kind = QUANTITY_DURATION, .max = 1000};
static const QuantityRule HOLD = {.name = "hold", .kind = QUANTITY_DURATION, .max = 60000};

static const FixationSettings *parse_fixation(Protocol *protocol, ConfigNode settings)
{
    if (!settings.node)
        return NULL;
    ConfigNode radius = settings;
    if (config_is_mapping(settings)) {
        config_check_settings(settings, &FIXATION_SCHEMA, NULL);
        radius = config_require_member(settings, "radius");
    }
    SettingCompiler *compiler = &protocol->compiler;
    FixationSettings *fixation = parse_allocate(protocol, 1, sizeof *fixation);
    fixation->at = parse_position(protocol, config_get_member(settings, "at"));
    fixation->radius = number_setting_compile(compiler, radius, &RADIUS, 1);
    fixation->blink = number_setting_compile(compiler, config_get_member(settings, "blink"), &BLINK,
                                             DEFAULT_BLINK_MS);
    fixation->grace = number_setting_compile(compiler, config_get_member(settings, "grace"), &GRACE,
                                             DEFAULT_GRACE_MS);
    fixation->hold = number_setting_compile(compiler, config_get_member(settings, "hold"), &HOLD,
                                            DEFAULT_HOLD_MS);
    return fixation;
}

void parse_phase_peripherals(Protocol *protocol, PhaseSpec *phase, ConfigNode settings)
{
    phase->marker = number_setting_compile(&protocol->compiler,
                                           config_get_member(settings, "marker"), &MARKER, 0);
    phase->fixation = parse_fixation(protocol, config_get_member(settings, "fixation"));
    protocol->has_markers |= phase->marker.source.location != NULL;
}

void parse_fixation_waits(TrialKind *kind, ConfigNode phases)
{
    const FixationSettings *next = NULL;
    for (int i = kind->phase_count - 1; i >= 0; i--) {
        PhaseSpec *phase = &kind->phases[i];
        if (phase->fixation)
            next = phase->fixation;
        if (phase->until.value != UNTIL_FIXATION)
            continue;
        phase->fixation = next;
        if (!next)
            config_reject(config_get_item(phases, i),
                          "'until: fixation' needs a window in this phase or a later one, as in "
                          "'fixation: {at: [0, 0], radius: 1.5 deg}'");
    }
}

/* One code, or a mapping from choices to codes. */
static void parse_response_marker(Protocol *protocol, ResponseSpec *spec, ConfigNode setting)
{
    protocol->has_markers |= setting.node != NULL;
    if (!config_is_mapping(setting)) {
        spec->marker = (uint8_t)config_get_integer(setting, 0, UINT8_MAX, 0);
        return;
    }
    int count = config_check_mapping(setting);
    for (int i = 0; i < count; i++) {
        ConfigNode key = config_get_key_at(setting, i);
        int choice = response_find_choice(spec, parse_folded_text(protocol, key));
        int code = config_get_integer(config_get_value_at(setting, i), 0, UINT8_MAX, 0);
        if (choice == RESPONSE_NO_CHOICE)
            config_reject(key, "the response '%s' has no choice called '%s'", spec->name,
                          config_get_text(key, ""));
        else
            spec->choices[choice].marker = (uint8_t)code;
    }
}

void parse_response_peripherals(Protocol *protocol, ResponseSettings *response, ConfigNode settings)
{
    ResponseSpec *spec = &response->spec;
    ConfigNode marker = config_get_member(settings, "marker");
    response->has_own_marker = marker.node != NULL;
    parse_response_marker(protocol, spec, marker);
    ConfigNode setting = config_get_member(settings, "dwell");
    Duration dwell = config_get_duration(setting, (Duration){.amount = DEFAULT_DWELL_MS});
    if (dwell.in_frames || dwell.amount > HOLD.max)
        config_reject(setting, "expected a dwell of 0 to %g ms", HOLD.max);
    else
        spec->dwell_ns = llround(dwell.amount * NS_PER_MS);
}

void parse_top_level_peripherals(Protocol *protocol, ConfigNode root)
{
    protocol->records_gaze = config_get_boolean(config_get_member(root, "record_gaze"), false);
    ConfigNode marker = config_get_member(root, "response_marker");
    if (marker.node && protocol->response_count == 0)
        config_reject(marker, "response_marker is for the top-level 'keys'; give a phase's "
                              "'response' a 'marker' of its own");
    for (int i = 0; i < protocol->trial_kind_count; i++) {
        TrialKind *kind = &protocol->trial_kinds[i];
        for (int j = 0; j < kind->response_count; j++) {
            ResponseSettings *response = &kind->responses[j];
            if (response->spec.uses_top_level_keys && !response->has_own_marker)
                parse_response_marker(protocol, &response->spec, marker);
        }
    }
}

int parse_scanner_pulse_count(ConfigNode setting)
{
    if (g_ascii_isdigit(*config_get_text(setting, "")))
        return config_get_integer(setting, 0, MAX_SCANNER_PULSES, 0);
    return config_get_boolean(setting, false);
}

bool trial_kind_needs_gaze(const TrialKind *kind)
{
    bool needs_gaze = false;
    for (int i = 0; i < kind->phase_count; i++)
        needs_gaze |= kind->phases[i].fixation != NULL;
    for (int i = 0; i < kind->response_count; i++)
        needs_gaze |= kind->responses[i].spec.type == RESPONSE_GAZE;
    return needs_gaze;
}
