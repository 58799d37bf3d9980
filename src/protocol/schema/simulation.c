#include "protocol/schema/simulation.h"

/* Each may be a table by a field's values, as in {side: {left: 1, right: 2}}. */
#define PARAMETER_SCHEMA(definition, type, self)                                                   \
    {.name = (definition),                                                                         \
     .scalar = (type),                                                                             \
     .takes_fields = true,                                                                         \
     .entry = SCHEMA(.entry = &(self))}

static const ValueSchema NUMBER = PARAMETER_SCHEMA("number_parameter", SCALAR_NUMBER, NUMBER);
static const ValueSchema DURATION =
    PARAMETER_SCHEMA("duration_parameter", SCALAR_DURATION, DURATION);
static const ValueSchema LENGTH = PARAMETER_SCHEMA("length_parameter", SCALAR_LENGTH, LENGTH);

static const SettingSchema TEMPLATE_SETTINGS[] = {
    {"wavelength", &LENGTH, "The wavelength of the template's carrier"},
    {"sigma", &LENGTH, "The SD of its window", .is_required = true},
    {"orientation", &NUMBER, "Degrees clockwise from vertical bars"},
    {"phase", &NUMBER, "Degrees; 0 is a cosine at the center"},
    {"internal_noise", &NUMBER,
     "The SD of the internal noise, relative to that of the template's response to the noise"},
    {},
};
const ValueSchema SIMULATED_TEMPLATE_SCHEMA = {.name = "template", .settings = TEMPLATE_SETTINGS};

#define RESPONSE_SETTINGS                                                                          \
    {"accuracy", &NUMBER, "The probability of a correct response"},                                \
        {"threshold", &NUMBER, "The threshold of the psychometric function"},                      \
        {"pse", &NUMBER, "The level at which both responses are equally likely"},                  \
        {"dprime", &NUMBER, "The sensitivity in signal detection"},                                \
        {"setting", &NUMBER, "The mean of a slider, an adjustment or an angle"},                   \
        {"level", &NUMBER, "What is compared with 'threshold' or 'pse' (default: $level)"},        \
        {"slope", &NUMBER, "The slope of the Weibull function (default: 3.5)"},                    \
        {"sd", &NUMBER, "The SD of the cumulative normal function, or of the settings"},           \
        {"criterion", &NUMBER, "The criterion in signal detection (default: 0)"},                  \
        {"signal", &NUMBER, "1 in signal trials, and 0 in others"},                                \
        {"rating_step", &NUMBER, "The distance between the criteria of confidence ratings"},       \
        {"lapse", &NUMBER, "The lapse rate (default: 0.01)"},                                      \
        {"miss_rate", &NUMBER, "The probability of no response (default: 0.01)"},                  \
        {"rt", &DURATION, "The median response time"},                                             \
        {"rt_spread", &NUMBER, "The SD of the response time's logarithm (default: 0.25)"},         \
        {"dominance", &DURATION, "The mean duration of a hold (default: 2 s)"},                    \
        {"template", &SIMULATED_TEMPLATE_SCHEMA, "A Gabor that weights the trial's noise"},        \
        {"positive", &TEXT_SCHEMA, "The response to a signal, or to a level above the PSE"},       \
        {"text", &TEXT_SCHEMA, "What is typed if there is no target"}

const ValueSchema SIMULATED_RESPONSE_SCHEMA = {.settings =
                                                   (const SettingSchema[]){RESPONSE_SETTINGS, {}}};

static const SettingSchema SIMULATION_SETTINGS[] = {
    RESPONSE_SETTINGS,
    {"responses", SCHEMA(.entry = &SIMULATED_RESPONSE_SCHEMA),
     "NAME: the parameters of that response"},
    {},
};
const ValueSchema SIMULATION_SCHEMA = {.settings = SIMULATION_SETTINGS};
