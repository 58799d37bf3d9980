/* A protocol's `simulated_observer`: parameters that may depend on a trial's fields.
 * docs/simulation.md defines each. */
#pragma once

#include "protocol/setting.h"

typedef enum {
    /* Each of these selects a model of the answer. */
    SIMULATED_ACCURACY,
    SIMULATED_THRESHOLD,
    SIMULATED_PSE,
    SIMULATED_DPRIME,
    SIMULATED_SETTING,
    SIMULATED_MODEL_COUNT,

    SIMULATED_LEVEL = SIMULATED_MODEL_COUNT,
    SIMULATED_SLOPE,
    SIMULATED_SD,
    SIMULATED_CRITERION,
    SIMULATED_SIGNAL,
    SIMULATED_RATING_STEP,
    SIMULATED_LAPSE,
    SIMULATED_MISS_RATE,
    SIMULATED_RT,
    SIMULATED_RT_SPREAD,
    SIMULATED_DOMINANCE,

    /* The members of `template`. */
    SIMULATED_WAVELENGTH,
    SIMULATED_SIGMA,
    SIMULATED_ORIENTATION,
    SIMULATED_PHASE,
    SIMULATED_INTERNAL_NOISE,
    SIMULATED_PARAMETER_COUNT,
} SimulatedParameter;

/* A number, or a table of further such settings by the value of a field. */
typedef struct ParameterSetting ParameterSetting;
struct ParameterSetting {
    const char *location; /* NULL if the file omits it */
    NumberSetting number;
    const Field *field;        /* NULL for a number */
    const char **values;       /* [entry_count], folded */
    ParameterSetting *entries; /* [entry_count] */
    int entry_count;
};

typedef struct {
    const char *name; /* of the response; NULL for the top level */
    ParameterSetting parameters[SIMULATED_PARAMETER_COUNT];
    const char *positive; /* folded, or NULL */
    TextSetting text;
    bool has_own_model; /* it is not only inherited from the top level */
} SimulatedResponse;

typedef struct {
    bool is_given;
    SimulatedResponse shared;
    SimulatedResponse *responses; /* each with what it inherits */
    int response_count;
    Field *choice; /* for the duration of each choice of a hold */
} SimulationSettings;

/* Those of the response with that folded name, or else the top level's. */
const SimulatedResponse *simulation_settings_find(const SimulationSettings *settings,
                                                  const char *response);

/* For the trial whose fields are set. The amount is NAN if the file omits the setting. If *error is
 * already set, it is kept. */
Quantity parameter_setting_evaluate(const ParameterSetting *setting, GError **error);
