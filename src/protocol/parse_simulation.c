#include "protocol/parse_simulation.h"

#include "protocol/parse_common.h"
#include "protocol/schema/simulation.h"

#include <math.h>

/* In all tables together. Aliases could otherwise make their number explode. */
enum { MAX_ENTRY_COUNT = 10000 };

static constexpr double MAX_NUMBER = 1e9;
static constexpr double MAX_TIME_MS = 3.6e6;

static const QuantityRule RULES[SIMULATED_PARAMETER_COUNT] = {
    [SIMULATED_ACCURACY] = {.name = "accuracy", .max = 1},
    [SIMULATED_THRESHOLD] = {.name = "threshold", .min = -MAX_NUMBER, .max = MAX_NUMBER},
    [SIMULATED_PSE] = {.name = "pse", .min = -MAX_NUMBER, .max = MAX_NUMBER},
    [SIMULATED_DPRIME] = {.name = "dprime", .min = -MAX_NUMBER, .max = MAX_NUMBER},
    [SIMULATED_SETTING] = {.name = "setting", .min = -MAX_NUMBER, .max = MAX_NUMBER},
    [SIMULATED_LEVEL] = {.name = "level", .min = -MAX_NUMBER, .max = MAX_NUMBER},
    [SIMULATED_SLOPE] = {.name = "slope", .min = -100, .max = 100},
    [SIMULATED_SD] = {.name = "sd", .max = MAX_NUMBER},
    [SIMULATED_CRITERION] = {.name = "criterion", .min = -MAX_NUMBER, .max = MAX_NUMBER},
    [SIMULATED_SIGNAL] = {.name = "signal", .max = 1},
    [SIMULATED_RATING_STEP] = {.name = "rating_step", .max = 100, .excludes_min = true},
    [SIMULATED_LAPSE] = {.name = "lapse", .max = 1},
    [SIMULATED_MISS_RATE] = {.name = "miss_rate", .max = 1},
    [SIMULATED_RT] = {.name = "rt",
                      .kind = QUANTITY_DURATION,
                      .max = MAX_TIME_MS,
                      .excludes_min = true},
    [SIMULATED_RT_SPREAD] = {.name = "rt_spread", .max = 2},
    [SIMULATED_DOMINANCE] = {.name = "dominance",
                             .kind = QUANTITY_DURATION,
                             .max = MAX_TIME_MS,
                             .excludes_min = true},
    [SIMULATED_WAVELENGTH] = {.name = "wavelength",
                              .kind = QUANTITY_LENGTH,
                              .max = MAX_LENGTH,
                              .excludes_min = true},
    [SIMULATED_SIGMA] = {.name = "sigma",
                         .kind = QUANTITY_LENGTH,
                         .max = MAX_LENGTH,
                         .excludes_min = true},
    [SIMULATED_ORIENTATION] = {.name = "orientation", .min = -MAX_NUMBER, .max = MAX_NUMBER},
    [SIMULATED_PHASE] = {.name = "phase", .min = -MAX_NUMBER, .max = MAX_NUMBER},
    [SIMULATED_INTERNAL_NOISE] = {.name = "internal_noise", .max = 100},
};

typedef struct {
    ParameterSetting *setting;
    ConfigNode node;
} PendingSetting;

static void compile_table(Protocol *protocol, PendingSetting table, GArray *pending)
{
    ParameterSetting *setting = table.setting;
    ConfigNode entries = config_get_value_at(table.node, 0);
    if (config_check_mapping(table.node) != 1 || !config_is_mapping(entries)) {
        config_reject(table.node, "expected a number, or one field with a number for each of its "
                                  "values, as in {side: {left: 1, right: 2}}");
        return;
    }
    setting->field = field_table_intern(protocol->compiler.fields,
                                        config_get_text(config_get_key_at(table.node, 0), ""));
    int count = config_check_mapping(entries);
    setting->entry_count = count;
    setting->values = (const char **)parse_allocate(protocol, count, sizeof *setting->values);
    setting->entries = parse_allocate(protocol, count, sizeof *setting->entries);
    for (int i = 0; i < count; i++) {
        setting->values[i] = parse_folded_text(protocol, config_get_key_at(entries, i));
        PendingSetting entry = {.setting = &setting->entries[i],
                                .node = config_get_value_at(entries, i)};
        g_array_append_val(pending, entry);
    }
}

static void compile_parameter(Protocol *protocol, PendingSetting root, const QuantityRule *rule)
{
    g_autoptr(GArray) pending = g_array_new(false, false, sizeof(PendingSetting));
    g_array_append_val(pending, root);
    for (unsigned i = 0; i < pending->len && !config_has_error(protocol->document); i++) {
        PendingSetting next = g_array_index(pending, PendingSetting, i);
        *next.setting = (ParameterSetting){.location = config_get_location(next.node)};
        if (config_is_mapping(next.node))
            compile_table(protocol, next, pending);
        else
            next.setting->number =
                number_setting_compile(&protocol->compiler, next.node, rule, NAN);
        if (pending->len > MAX_ENTRY_COUNT)
            config_reject(root.node, "the table has more than %d entries", MAX_ENTRY_COUNT);
    }
}

/* Replaces those of `response` that the settings have. */
static void compile_response(Protocol *protocol, SimulatedResponse *response, ConfigNode settings)
{
    int model_count = 0;
    for (int i = 0; i < SIMULATED_SETTING; i++)
        model_count += config_get_member(settings, RULES[i].name).node != NULL;
    if (model_count > 1)
        config_reject(settings, "give only one of 'accuracy', 'threshold', 'pse' and 'dprime'");
    response->has_own_model = model_count > 0 || config_get_member(settings, "setting").node;
    for (int i = 0; response->has_own_model && i < SIMULATED_MODEL_COUNT; i++)
        response->parameters[i] = (ParameterSetting){};

    ConfigNode template = config_get_member(settings, "template");
    config_check_settings(template, &SIMULATED_TEMPLATE_SCHEMA, NULL);
    for (int i = 0; i < SIMULATED_PARAMETER_COUNT; i++) {
        ConfigNode node =
            config_get_member(i < SIMULATED_WAVELENGTH ? settings : template, RULES[i].name);
        if (node.node)
            compile_parameter(protocol,
                              (PendingSetting){.setting = &response->parameters[i], .node = node},
                              &RULES[i]);
    }
    if (template.node && !response->parameters[SIMULATED_DPRIME].location)
        config_reject(template, "a 'template' needs a 'dprime', which may be 0");
    ConfigNode positive = config_get_member(settings, "positive");
    if (positive.node)
        response->positive = parse_folded_text(protocol, positive);
    ConfigNode text = config_get_member(settings, "text");
    if (text.node)
        response->text = text_setting_compile(&protocol->compiler, text);
}

static bool has_response(const Protocol *protocol, const char *name)
{
    for (const TrialKind *kind = protocol->trial_kinds;
         kind < protocol->trial_kinds + protocol->trial_kind_count; kind++)
        for (int i = 0; i < kind->response_count; i++)
            if (g_strcmp0(kind->responses[i].spec.name, name) == 0)
                return true;
    return false;
}

void parse_simulation(Protocol *protocol, ConfigNode settings)
{
    SimulationSettings *simulation = &protocol->simulation;
    /* What these settings do with the level is not shown. */
    int level_use_count = protocol->compiler.level_use_count;
    config_check_settings(settings, &SIMULATION_SCHEMA, NULL);
    simulation->is_given = settings.node != NULL;
    simulation->choice = field_table_intern(protocol->compiler.fields, "choice");
    compile_response(protocol, &simulation->shared, settings);
    simulation->shared.has_own_model = false;

    ConfigNode responses = config_get_member(settings, "responses");
    int count = config_check_mapping(responses);
    simulation->responses = parse_allocate(protocol, count, sizeof(SimulatedResponse));
    for (int i = 0; i < count && !config_has_error(protocol->document); i++) {
        ConfigNode key = config_get_key_at(responses, i);
        SimulatedResponse *response = &simulation->responses[simulation->response_count++];
        *response = simulation->shared;
        response->name = parse_folded_text(protocol, key);
        if (!has_response(protocol, response->name))
            config_reject(key, "no phase has a response called '%s'", response->name);
        config_check_settings(config_get_value_at(responses, i), &SIMULATED_RESPONSE_SCHEMA, NULL);
        compile_response(protocol, response, config_get_value_at(responses, i));
    }
    protocol->compiler.level_use_count = level_use_count;
}
