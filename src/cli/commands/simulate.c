/* `simulate`. */
#include "arcs/arc_task.h"
#include "base/log.h"
#include "cli/commands/commands.h"
#include "cli/run_context.h"
#include "cli/run_output.h"
#include "observer/model_observer.h"

static struct {
    RunOptions run;
    const char *model, *fitted_to, *network_directory;
    double accuracy, threshold, slope, refresh_hz;
} options;

static const Option SIMULATE_OPTIONS[] = {
    {"observer", "ID", "Code of the simulated observer", .label = &options.run.observer,
     .required = true},
    {"model", "NAME|FILE|blind", "Model that responds (default: the shipped feature-norm model)",
     .text = &options.model},
    {"fitted-to", "ID", "Use --model with the weights fitted to this observer",
     .label = &options.fitted_to},
    NETWORKS_OPTION(options.network_directory),
    {"accuracy", "FRACTION", "Probability of a correct response (default: 0.75)",
     .real = &options.accuracy, .max = 1},
    {"threshold", "LEVEL",
     "Respond by a Weibull function of the trial's level, with this threshold",
     .real = &options.threshold, .min = 1e-9, .max = 1e9},
    {"slope", "BETA", "Slope of the Weibull function (default: 3.5)", .real = &options.slope,
     .min = 0.1, .max = 100},
    {"refresh", "HZ", "Refresh rate of the virtual display (default: 60)",
     .real = &options.refresh_hz, .min = 20, .max = 1000},
    OVERRIDE_OPTION(options.run.overrides),
    RIG_OPTION(options.run.rig_path),
    GENERATE_STIMULI_OPTION(options.run.assume_yes),
    {},
};

static json_t *run_simulate(const Invocation *invocation, GError **error)
{
    ModelObserverConfig config = {
        .built_in = &ARC_TASK,
        .observer = options.run.observer,
        .model = options.model,
        .fitted_to = options.fitted_to,
        .accuracy = options.accuracy,
        .networks = {.directory = options.network_directory, .precision = precision_get_fastest()},
    };
    if (!isnan(options.threshold) && !options.model)
        config.model = "blind";
    g_auto(RunContext) context = {};
    if (!run_context_open(&context, invocation, &options.run, OBSERVER_SIMULATED, error))
        return NULL;
    g_autoptr(ModelObserver) observer =
        model_observer_open(context.study, context.protocol, &config, error);
    if (!observer)
        return NULL;
    Simulation simulation = {.accuracy = options.accuracy,
                             .refresh_hz = options.refresh_hz,
                             .threshold = options.threshold,
                             .slope = options.slope,
                             .settings = observer->stored_settings,
                             .model = observer->fitted ? model_observer_predict : NULL,
                             .model_context = observer,
                             .screen = model_observer_get_screen(observer)};
    g_autoptr(GArray) summaries = g_array_new(false, false, sizeof(RunSummary));
    const SessionRequest *request = &context.request;
    bool is_finished = session_simulate(request, simulation, summaries, error);
    g_autoptr(json_t) sessions =
        summaries->len ? run_output_report(request, summaries, is_finished ? error : NULL)
                       : json_array();
    if (!is_finished || !sessions)
        return NULL;
    log_info("The simulated observer %s has finished '%s'.", request->observer,
             context.protocol->name);
    int trial_count = 0;
    for (unsigned i = 0; i < summaries->len; i++)
        trial_count += g_array_index(summaries, RunSummary, i).counts.trial_count;
    return json_pack("{ss sb si sO}", "observer", request->observer, "simulated", true, "trials",
                     trial_count, "sessions", sessions);
}

const Command SIMULATE_COMMANDS[] = {
    {
        .name = "simulate",
        .arguments = "PROTOCOL",
        .summary = "Run all remaining sessions with a simulated observer",
        .options = SIMULATE_OPTIONS,
        .seed_help = "Seed of the trial order, stimuli and responses",
        .run = run_simulate,
    },
    {},
};
