#include "session/session.h"

#include "base/log.h"
#include "base/plural.h"
#include "protocol/color_usage.h"
#include "protocol/parse_responses.h"
#include "rig/startup_check.h"
#include "session/display_model.h"
#include "session/load_check.h"
#include "session/virtual_calibration.h"
#include "stimuli/built_in.h"
#include "store/names.h"
#include "store/withdrawals.h"

#include <math.h>

bool session_check_observer(const SessionRequest *request, GError **error)
{
    if (request->kind == OBSERVER_DEMO)
        return true;
    if (name_matches(request->observer, DEMO_OBSERVER))
        return fail_usage(error, "--observer '" DEMO_OBSERVER "' is reserved for 'tachisto demo'");
    return withdrawals_check_code(request->study, request->observer, error);
}

bool session_provide_stimuli(Study *study, const Protocol *protocol, GError **error)
{
    for (int i = 0; i < protocol->session_count; i++) {
        const SessionSpec *spec = &protocol->sessions[i];
        if (i > 0 && g_str_equal(spec->set, spec[-1].set))
            continue;
        bool is_provided = spec->conditions
                               ? stimuli_provide_conditions(study, spec->conditions, error)
                               : stimuli_provide_built_in_set(study, spec->set, error);
        if (!is_provided)
            return false;
    }
    for (int i = 0; i < protocol->item_count; i++)
        if (!stimuli_provide_built_in_set(study, protocol->items[i].set.value, error))
            return false;
    return true;
}

static ObserverConfig configure_observer(const SessionRequest *request)
{
    return (ObserverConfig){.code = request->observer,
                            .kind = request->kind,
                            .seed = request->seed,
                            .accepts_new_version = g_strv_contains(request->overrides, "protocol")};
}

static bool run_on_display(const SessionRequest *request, TrialScheduler *scheduler,
                           DisplayDevice *display, Peripherals *peripherals, RunSummary *summary,
                           GError **error)
{
    const DisplayInfo *info = &display->info;
    const Rig *rig = request->rig;
    bool is_demo = request->kind == OBSERVER_DEMO;
    g_autoptr(GArray) keys = protocol_list_keys(scheduler->protocol);
    for (unsigned i = 0; i < keys->len; i++)
        if (!display_check_key(info, g_array_index(keys, int, i), error))
            return false;
    LoadCheck load = {.study = request->study, .protocol = scheduler->protocol, .rig = rig};
    g_autoptr(StartupCheck) check =
        startup_check_run(request->study, display, peripherals_get_audio_info(peripherals), rig,
                          load_check_create(&load), error);
    if (!check)
        return false;
    g_autofree char *failures = check_results_list_failures(check->results, request->overrides);
    if (*failures && !is_demo)
        return fail_with_code(error, ERROR_CHECK_FAILED,
                              "rig checks failed: %1$s. Fix them or, to run anyway and have that "
                              "stored with the data, pass --override %1$s",
                              g_strdelimit(failures, " ", ','));
    if (*failures)
        log_info("The demo runs anyway; 'tachisto run' would refuse.");
    if (!is_demo)
        startup_check_bind_calibration(check, request->study, info);

    const CalibrationPair *calibrations = &check->calibrations;
    DisplayModel model = display_model_create_physical(info, rig, calibrations);
    if (!model.profile.has_gun_tables &&
        protocol_get_color_usage(scheduler->protocol) == COLOR_USAGE_DEVICE)
        log_info("There is no color calibration, so all three guns use the gray table, and colors "
                 "have the monitor's own, unmeasured primaries.");
    display->set_profiles(display, &model.profile, &model.right_profile);
    g_autofree char *overrides = g_strjoinv(" ", (char **)request->overrides);
    RunConfig run = {.scheduler = scheduler,
                     .display = display,
                     .model = &model,
                     .peripherals = peripherals,
                     .rig = rig,
                     .calibration = calibrations->first ? calibrations->first->id : 0,
                     .right_calibration = calibrations->right ? calibrations->right->id : 0,
                     .check = check->check_id,
                     .overrides = is_demo ? failures : overrides,
                     .skip_intro = request->skip_intro};
    return run_execute(&run, summary, error);
}

static void announce_session(const TrialScheduler *scheduler)
{
    const Session *session = scheduler->session;
    int open_count = session_count_open_slots(session);
    log_info("%s%s: %s session %d of %d (%s), %d trial%s to go.", scheduler->observer->code,
             scheduler->observer_id ? "" : " (a new observer)",
             session->id ? "resuming" : "starting", session->number,
             scheduler->protocol->session_count, session->name, open_count,
             plural_suffix(open_count));
}

bool session_run(const SessionRequest *request, GArray *summaries, GError **error)
{
    ObserverConfig observer = configure_observer(request);
    if (!study_lock_observer(request->study, observer.code, error))
        return false;
    g_autoptr(TrialScheduler) scheduler =
        scheduler_open(request->study, request->protocol, &observer, error);
    if (!scheduler || !scheduler->spec)
        return scheduler != NULL;
    if (observer.kind == OBSERVER_REAL)
        announce_session(scheduler);
    g_autoptr(Peripherals) peripherals = peripherals_open(scheduler->source, request->rig, error);
    if (!peripherals)
        return false;
    /* A protocol's own markers replace the display's trigger. */
    Rig display_rig = *request->rig;
    if (request->protocol->has_markers)
        display_rig.markers.port = NULL;
    g_autoptr(DisplayDevice) display = rig_open_display(&display_rig, error);
    RunSummary summary;
    if (!display || !run_on_display(request, scheduler, display, peripherals, &summary, error))
        return false;
    g_array_append_val(summaries, summary);
    return true;
}

/* Stored if the command's own --accuracy or --threshold hides the protocol's `simulated_observer`.
 */
#define OVERRIDE_KEY "overrides_protocol"

/* A simulated observer has the same parameters throughout, so the stored ones hold. */
static bool resolve_parameters(const SessionRequest *request, Simulation *simulation,
                               GError **error)
{
    g_autoptr(json_t) stored = NULL;
    observers_find(request->study, request->observer, NULL, &stored);
    bool has_own_model = !isnan(simulation->accuracy) || !isnan(simulation->threshold);
    if (stored ? json_get_boolean(stored, OVERRIDE_KEY)
               : has_own_model && request->protocol->simulation.is_given)
        json_object_set_new(simulation->settings, OVERRIDE_KEY, json_true());
    const struct {
        const char *name;
        double *value;
        double default_value;
    } parameters[] = {
        {"threshold", &simulation->threshold, NAN},
        {"slope", &simulation->slope, 3.5},
        {"accuracy", &simulation->accuracy, 0.75},
        {"refresh_hz", &simulation->refresh_hz, display_choose_virtual_rate(request->rig, NAN)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(parameters); i++) {
        double *value = parameters[i].value;
        double stored_value = json_get_number(stored, parameters[i].name);
        if (stored && !isnan(*value) && stored_value != *value)
            return fail_with_code(
                error, ERROR_CONFLICT,
                "this observer was simulated with %s %g; choose another code for %g",
                parameters[i].name, stored_value, *value);
        if (isnan(*value))
            *value = isnan(stored_value) ? parameters[i].default_value : stored_value;
        json_object_set_new(simulation->settings, parameters[i].name, json_real_or_null(*value));
    }
    return true;
}

static bool simulate_session(const SessionRequest *request, const Simulation *simulation,
                             TrialScheduler *scheduler, RunSummary *summary, GError **error)
{
    g_auto(SimulatedObserver) observer = {.scheduler = scheduler,
                                          .model = simulation->model,
                                          .model_context = simulation->model_context,
                                          .accuracy = simulation->accuracy,
                                          .threshold = simulation->threshold,
                                          .slope = simulation->slope,
                                          .overrides_protocol =
                                              json_get_boolean(simulation->settings, OVERRIDE_KEY)};
    g_autoptr(Peripherals) peripherals = peripherals_open(scheduler->source, NULL, error);
    if (!peripherals)
        return false;
    DisplayModel model = display_model_create_virtual(request->rig, simulation->refresh_hz);
    if (simulation->screen) {
        DisplayGeometry screen = *simulation->screen;
        screen.period_ns = model.screen.period_ns;
        display_model_set_screen(&model, screen, model.framebuffer_bits,
                                 &request->rig->output_format);
    }
    int64_t calibration_id = 0;
    if (!virtual_calibration_select(request->study, request->protocol, &model, &calibration_id,
                                    error))
        return false;
    g_autoptr(DisplayDevice) display =
        simulated_observer_open_display(&observer, &model, scheduler->session->last_refresh);
    g_autofree char *overrides = g_strjoinv(" ", (char **)request->overrides);
    RunConfig run = {.scheduler = scheduler,
                     .display = display,
                     .model = &model,
                     .peripherals = peripherals,
                     .rig = request->rig,
                     .calibration = calibration_id,
                     .overrides = overrides,
                     .simulated = &observer};
    if (!run_execute(&run, summary, error))
        return false;
    if (observer.unmodeled_count)
        log_warning("the model could not judge %d trial%s, so those responses ignore the stimulus",
                    observer.unmodeled_count, plural_suffix(observer.unmodeled_count));
    return true;
}

bool session_simulate(const SessionRequest *request, Simulation simulation, GArray *summaries,
                      GError **error)
{
    if (!study_lock_observer(request->study, request->observer, error) ||
        !resolve_parameters(request, &simulation, error))
        return false;
    ObserverConfig observer = configure_observer(request);
    observer.simulation = simulation.settings;
    for (;;) {
        g_autoptr(TrialScheduler) scheduler =
            scheduler_open(request->study, request->protocol, &observer, error);
        if (!scheduler || !scheduler->spec)
            return scheduler != NULL;
        RunSummary summary;
        if (!simulate_session(request, &simulation, scheduler, &summary, error))
            return false;
        g_array_append_val(summaries, summary);
    }
}
