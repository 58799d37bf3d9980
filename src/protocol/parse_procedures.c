#include "protocol/parse_procedures.h"

#include "protocol/parse_common.h"
#include "protocol/schema/sessions.h"

#include <math.h>
#include <string.h>

static constexpr double MAX_LEVEL = 1e9;
/* MATLAB takes over ten seconds to start. */
static constexpr double DEFAULT_TIMEOUT_MS = 30000;
static constexpr double MAX_TIMEOUT_MS = 600000;

/* Returns how many there are. */
static int parse_numbers(double *numbers, int capacity, ConfigNode list, double min, double max)
{
    int count = config_count_limited(list, capacity, "values");
    if (list.node && count == 0)
        config_reject(list, "the list is empty");
    for (int i = 0; i < count; i++)
        numbers[i] = config_get_number(config_get_item(list, i), min, max, max);
    return count;
}

static void parse_axis(Procedure *procedure, ConfigNode settings, ProcedureAxis default_axis)
{
    ConfigNode axis = config_get_member(settings, "axis");
    procedure->axis = axis.node ? (ProcedureAxis)config_get_choice(axis, AXIS_NAMES) : default_axis;
}

static void parse_range(Procedure *procedure, ConfigNode settings)
{
    ConfigNode range = config_require_member(settings, "range");
    double ends[2] = {1, 2};
    if (parse_numbers(ends, 2, range, -MAX_LEVEL, MAX_LEVEL) != 2 || ends[0] >= ends[1])
        config_reject(range, "expected the lowest level and the highest, as in [0.001, 0.5]");
    else if (procedure->axis == AXIS_LOG && ends[0] <= 0)
        config_reject(range,
                      "these levels change by factors, so the lowest must be above 0. For "
                      "other levels, give %s",
                      procedure->method == METHOD_QUEST ? "'axis': linear, db or signed"
                                                        : "a 'step'");
    procedure->min_level = ends[0];
    procedure->max_level = ends[1];
    if (procedure->axis == AXIS_LINEAR && ends[0] < 0)
        procedure->axis = AXIS_SIGNED;
}

static void parse_steps(Procedure *procedure, ConfigNode steps)
{
    double min_step = procedure->axis == AXIS_LOG ? 1.001 : 1e-6;
    ConfigNode down = steps;
    ConfigNode up = steps;
    if (config_is_mapping(steps)) {
        config_check_settings(steps, &STEPS_SCHEMA, NULL);
        down = config_require_member(steps, "down");
        up = config_require_member(steps, "up");
    }
    procedure->down_steps.count =
        parse_numbers(procedure->down_steps.sizes, PROCEDURE_MAX_VALUES, down, min_step, MAX_LEVEL);
    procedure->up_steps.count =
        parse_numbers(procedure->up_steps.sizes, PROCEDURE_MAX_VALUES, up, min_step, MAX_LEVEL);
}

static void parse_staircase(Procedure *procedure, ConfigNode settings)
{
    ConfigNode factor = config_get_member(settings, "factor");
    ConfigNode step = config_get_member(settings, "step");
    if (!factor.node == !step.node)
        config_reject(settings, "a staircase needs either a 'factor' or a 'step'");
    parse_axis(procedure, settings, factor.node ? AXIS_LOG : AXIS_LINEAR);
    if ((procedure->axis == AXIS_LOG) != (factor.node != NULL))
        config_reject(settings,
                      "'axis: log' goes with a 'factor', and the other axes with a 'step'");
    parse_range(procedure, settings);
    parse_steps(procedure, factor.node ? factor : step);
    procedure->start = config_get_number(config_get_member(settings, "start"), procedure->min_level,
                                         procedure->max_level, procedure->max_level);
    /* Equal rules converge on 50%. Unequal steps set another point by themselves. */
    bool is_weighted = config_is_mapping(factor) || config_is_mapping(step);
    int default_down = procedure->pse_response || is_weighted ? 1 : 3;
    procedure->down = config_get_integer(config_get_member(settings, "down"), 1, 100, default_down);
    procedure->up = config_get_integer(config_get_member(settings, "up"), 1, 100, 1);
    int step_count = MAX(procedure->down_steps.count, procedure->up_steps.count);
    procedure->reversals =
        config_get_integer(config_get_member(settings, "reversals"), step_count, 10000, 0);
}

static void fill_quest_grid(Procedure *procedure)
{
    double min = procedure->min_level;
    double max = procedure->max_level;
    for (int i = 0; i < procedure->count; i++) {
        double fraction = i / (procedure->count - 1.0);
        double even = min + (max - min) * fraction;
        /* Otherwise a level of 0 would be logged as 1e-17. */
        if (fabs(even) < 1e-12 * (max - min))
            even = 0;
        procedure->values[i] = procedure->axis == AXIS_LOG ? min * pow(max / min, fraction) : even;
    }
}

/* With one slope QUEST+ samples one point of the function, from which no fit finds another. So
 * each default has several. */
static void parse_quest_slopes(Procedure *procedure, ConfigNode settings)
{
    static const double weibull_slopes[] = {1.5, 2.3, 3.5, 5.3};
    static const double range_fractions[] = {1 / 64.0, 1 / 32.0, 1 / 16.0, 1 / 8.0, 1 / 4.0};
    bool is_normal = procedure_has_normal_function(procedure);
    ConfigNode misplaced = config_get_member(settings, is_normal ? "slopes" : "sds");
    if (misplaced.node)
        config_reject(misplaced,
                      "'sds' is for a PSE or a signed axis, and 'slopes' for the others");
    procedure->slope_count =
        parse_numbers(procedure->slopes, PROCEDURE_MAX_SHAPES,
                      config_get_member(settings, is_normal ? "sds" : "slopes"),
                      is_normal ? 1e-9 : 0.1, is_normal ? MAX_LEVEL : 50);
    if (procedure->slope_count > 0)
        return;
    double span = procedure->axis == AXIS_LOG ? log10(procedure->max_level / procedure->min_level)
                                              : procedure->max_level - procedure->min_level;
    procedure->slope_count =
        is_normal ? G_N_ELEMENTS(range_fractions) : G_N_ELEMENTS(weibull_slopes);
    for (int i = 0; i < procedure->slope_count; i++)
        procedure->slopes[i] = is_normal ? span * range_fractions[i] : weibull_slopes[i];
}

static void parse_quest(Procedure *procedure, ConfigNode settings)
{
    parse_axis(procedure, settings, procedure->pse_response ? AXIS_SIGNED : AXIS_LOG);
    parse_range(procedure, settings);
    procedure->count =
        config_get_integer(config_get_member(settings, "count"), 2, PROCEDURE_MAX_VALUES, 41);
    procedure->chance = config_get_number(config_get_member(settings, "chance"), 0, 0.75, NAN);
    fill_quest_grid(procedure);
    parse_quest_slopes(procedure, settings);
    procedure->lapse_count = parse_numbers(procedure->lapses, PROCEDURE_MAX_SHAPES,
                                           config_get_member(settings, "lapses"), 0, 0.25);
    if (procedure->lapse_count == 0)
        procedure->lapses[procedure->lapse_count++] = 0.02;
}

static void parse_constant(Procedure *procedure, ConfigNode settings)
{
    parse_axis(procedure, settings, AXIS_LINEAR);
    procedure->count =
        parse_numbers(procedure->values, PROCEDURE_MAX_VALUES,
                      config_require_member(settings, "levels"), -MAX_LEVEL, MAX_LEVEL);
    procedure->min_level = procedure->values[0];
    procedure->max_level = procedure->values[0];
    for (int i = 1; i < procedure->count; i++) {
        procedure->min_level = fmin(procedure->min_level, procedure->values[i]);
        procedure->max_level = fmax(procedure->max_level, procedure->values[i]);
    }
}

/* An index into METHOD_NAMES. Also checks the settings for that method. */
static int parse_method(ConfigNode settings)
{
    config_check_settings(settings, &PROCEDURE_SCHEMA, NULL);
    int method = config_get_choice(config_get_member(settings, "method"), METHOD_NAMES);
    config_check_settings(settings, &PROCEDURE_SCHEMA, METHOD_NAMES[method]);
    return method;
}

static void parse_procedure(Protocol *protocol, SessionSpec *session, int index,
                            ConfigNode settings)
{
    static void (*const parsers[])(Procedure *, ConfigNode) = {[METHOD_STAIRCASE] = parse_staircase,
                                                               [METHOD_QUEST] = parse_quest,
                                                               [METHOD_CONSTANT] = parse_constant};
    Procedure *procedure = &session->procedures[index];
    procedure->location = config_get_location(settings);
    procedure->method = (Method)parse_method(settings);
    ConfigNode pse = config_get_member(settings, "pse");
    procedure->pse_response = pse.node ? parse_folded_text(protocol, pse) : NULL;
    parsers[procedure->method](procedure, settings);

    const char *method = METHOD_NAMES[procedure->method];
    g_autofree char *numbered = g_strdup_printf("%s-%d", method, index + 1);
    const char *name = config_get_text(config_get_member(settings, "name"),
                                       session->procedure_count > 1 ? numbered : method);
    procedure->name = g_string_chunk_insert(protocol->compiler.strings, name);
    if (strchr(name, ':'))
        config_reject(settings, "a procedure's name cannot contain a colon");
    for (int earlier = 0; earlier < index; earlier++)
        if (g_str_equal(session->procedures[earlier].name, name))
            config_reject(settings, "two procedures are called '%s'", name);
}

/* A list of arguments, or a line that is split as a shell would, with no expansions. */
static const char *const *parse_command(Protocol *protocol, ConfigNode command)
{
    int count = config_count_items(command);
    bool is_line = count == 1 && config_get_item(command, 0).node == command.node;
    g_auto(GStrv) words = NULL;
    g_autoptr(GError) error = NULL;
    if (is_line && !g_shell_parse_argv(config_get_text(command, ""), &count, &words, &error))
        config_reject(command, "command: %s", error->message);
    if (count == 0)
        config_reject(command, "expected a program and its arguments, as in [python3, choose.py]");
    const char **argv = (const char **)parse_allocate(protocol, count + 1, sizeof *argv);
    for (int i = 0; i < count; i++)
        argv[i] = words ? g_string_chunk_insert(protocol->compiler.strings, words[i])
                        : config_get_text(config_get_item(command, i), "");
    return argv;
}

static ExternalCommand parse_external(Protocol *protocol, ConfigNode settings)
{
    ConfigNode node = config_get_member(settings, "timeout");
    Duration timeout = config_get_duration(node, (Duration){.amount = DEFAULT_TIMEOUT_MS});
    if (timeout.in_frames || timeout.amount > MAX_TIMEOUT_MS)
        config_reject(node, "timeout: expected a time of at most %g s", MAX_TIMEOUT_MS / 1000);
    return (ExternalCommand){
        .argv = parse_command(protocol, config_require_member(settings, "command")),
        .timeout_ms = timeout.amount};
}

void parse_procedures(Protocol *protocol, SessionSpec *session, ConfigNode settings)
{
    ConfigNode list = config_get_member(settings, "procedure");
    session->procedure_count = config_count_limited(list, PROTOCOL_MAX_PROCEDURES, "procedures");
    for (int i = 0; i < session->procedure_count; i++) {
        if (parse_method(config_get_item(list, i)) <= METHOD_CONSTANT)
            continue;
        if (session->procedure_count > 1)
            config_reject(list, "'method: external' cannot be interleaved with another procedure");
        session->external = parse_external(protocol, config_get_item(list, i));
        session->procedure_count = 0;
    }
    session->procedures = parse_allocate(protocol, session->procedure_count, sizeof(Procedure));
    for (int i = 0; i < session->procedure_count; i++)
        parse_procedure(protocol, session, i, config_get_item(list, i));
    ConfigNode tracks_by = config_get_member(settings, "tracks_by");
    parse_field_list(protocol, session->tracks_by, tracks_by);
    for (const char *const *name = session->tracks_by; *name; name++)
        field_table_intern(protocol->compiler.fields, *name);
    if (tracks_by.node && !session->procedure_count)
        config_reject(
            tracks_by,
            "'tracks_by' needs a staircase, QUEST+ or constant stimuli as the 'procedure'");
}
