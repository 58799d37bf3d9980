#include "session/load_check.h"

#include "base/clock.h"
#include "session/display_model.h"
#include "session/load_meter.h"
#include "session/session_validator.h"

/* Of a refresh. The rest is for the swap, for input, and for frames that are slower than most. */
static constexpr double MAX_LOAD = 0.9;
static constexpr double WARNING_LOAD = 0.7;

enum { SAMPLED_IMAGE_COUNT = 4 };

static void add_trial(void *meter, [[maybe_unused]] const Resolver *resolver,
                      [[maybe_unused]] const Stimulus *stimulus)
{
    load_meter_add_trial(meter);
}

/* Keeps the heavier of `*heaviest` and the session's heaviest frame. */
static void time_session(const TrialLoaderConfig *config, DisplayDevice *display,
                         HeaviestFrame *heaviest, GError **error)
{
    const StimulusSource *source = config->source;
    g_autoptr(TrialLoader) loader = trial_loader_new(config);
    g_autoptr(LoadMeter) meter = load_meter_new(loader, display);
    SessionValidator validator = {
        .loader = loader, .mode = RESOLVE_UNCHECKED, .visit = add_trial, .context = meter};
    if (source->set || source->spec->conditions)
        session_validate_rows(&validator, SAMPLED_IMAGE_COUNT, error);
    else
        session_validate_stimulus(
            &validator, &(Stimulus){.file = "", .target = source->protocol->responses[0]}, error);
    HeaviestFrame frame = load_meter_get_heaviest(meter);
    if (frame.duration_ns > heaviest->duration_ns)
        *heaviest = frame;
}

static void report_load(CheckResults *results, HeaviestFrame heaviest, int64_t period_ns)
{
    double load = (double)heaviest.duration_ns / (double)period_ns;
    CheckStatus status =
        check_pass_or(load > MAX_LOAD ? CHECK_FAIL : CHECK_WARN, load <= WARNING_LOAD);
    CheckResult *result = check_results_add(
        results, "load", status,
        "show fewer or smaller items, lower the resolution or the refresh rate, or use a faster "
        "graphics card",
        "the protocol's heaviest frame, in the phase '%s', takes %.1f ms to draw: %.0f%% of a "
        "refresh (limit %.0f%%)",
        heaviest.phase, ns_to_ms(heaviest.duration_ns), 100 * load, 100 * MAX_LOAD);
    check_result_add_figure(result, "frame_ms", ns_to_ms(heaviest.duration_ns));
    check_result_add_figure(result, "period_ms", ns_to_ms(period_ns));
}

static void check_load(void *context, CheckResults *results, DisplayDevice *display,
                       const CalibrationPair *calibrations)
{
    const LoadCheck *self = context;
    const Protocol *protocol = self->protocol;
    DisplayModel model = display_model_create_physical(&display->info, self->rig, calibrations);
    display->set_profiles(display, &model.profile, &model.right_profile);
    g_autoptr(PoolCache) pools = pool_cache_new(self->study, protocol);
    g_autoptr(GError) first_error = NULL;
    HeaviestFrame heaviest = {};
    for (int i = 0; i < protocol->session_count; i++) {
        if (session_find_equivalent(protocol, i) != i)
            continue;
        g_autoptr(StimulusSource) source =
            stimulus_source_new(self->study, protocol, &protocol->sessions[i], NULL);
        TrialLoaderConfig config = {
            .source = source, .pools = pools, .display = &model, .allows_missing_sets = true};
        g_autoptr(GError) error = NULL;
        time_session(&config, display, &heaviest, &error);
        if (!first_error)
            first_error = g_steal_pointer(&error);
    }
    if (heaviest.duration_ns > 0)
        report_load(results, heaviest, model.geometry.period_ns);
    else if (first_error && self->reports_invalid_trials)
        check_results_add(results, "load", CHECK_WARN, "run 'tachisto protocol check'",
                          "no frame of the protocol could be timed: %s", first_error->message);
}

ExtraCheck load_check_create(LoadCheck *config)
{
    return (ExtraCheck){.run = check_load, .context = config};
}
