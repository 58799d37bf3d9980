#include "session/run.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/plural.h"
#include "math/statistics.h"
#include "session/run_record.h"
#include "session/session_validator.h"

#include <math.h>

/* Of a later session's set. All that it plans are checked when its time comes. */
enum { LATER_SESSION_ROW_COUNT = 16 };

/* For each planned image: how many different values it has, and how many codes those get. */
typedef struct {
    const DisplayModel *model;
    GArray *value_counts, *code_counts; /* double */
} CodeUsage;

static void count_codes(void *context, [[maybe_unused]] const Resolver *resolver,
                        const Stimulus *stimulus)
{
    CodeUsage *usage = context;
    if (!stimulus->image || stimulus->image->channel_count > 1)
        return;
    int value_count = 0;
    double code_count = gamma_table_count_codes(&usage->model->profile.gray, usage->model->bits,
                                                stimulus->image->pixels,
                                                image_count_pixels(stimulus->image), &value_count);
    g_array_append_val(usage->code_counts, code_count);
    g_array_append_vals(usage->value_counts, &(double){value_count}, 1);
}

static double find_median(const GArray *values)
{
    return statistics_compute_median((const double *)values->data, (int)values->len);
}

static bool check_session(const RunConfig *config, TrialLoader *loader, GError **error)
{
    const TrialScheduler *scheduler = config->scheduler;
    bool is_demo = scheduler->observer->kind == OBSERVER_DEMO;
    SessionValidator validator = {.loader = loader,
                                  .mode = is_demo ? RESOLVE_ANY_ROUNDING : RESOLVE_CHECKED,
                                  .checks_simulation = config->simulated != NULL};
    if (!session_validate_rows(&validator, 0, error))
        return false;
    g_autoptr(GArray) value_counts = g_array_new(false, false, sizeof(double));
    g_autoptr(GArray) code_counts = g_array_new(false, false, sizeof(double));
    CodeUsage usage = {
        .model = config->model, .value_counts = value_counts, .code_counts = code_counts};
    validator.visit = config->simulated ? NULL : count_codes;
    validator.context = &usage;
    if (!session_validate_plan(&validator, scheduler->session, scheduler->seed, error))
        return false;
    if (code_counts->len > 0)
        log_info("A typical stimulus has %.0f different values, which get %.0f luminances at %d "
                 "bits%s.",
                 find_median(value_counts), find_median(code_counts), config->model->bits,
                 scheduler->protocol->dither ? "; dithering preserves the others on average" : "");
    return true;
}

static bool check_later_session(const RunConfig *config, const SessionSpec *spec, GError **error)
{
    const TrialScheduler *scheduler = config->scheduler;
    g_autoptr(StimulusSource) source =
        stimulus_source_new(scheduler->study, scheduler->protocol, spec, scheduler->observer->code);
    g_autoptr(TrialLoader) loader = trial_loader_new(&(TrialLoaderConfig){
        .source = source, .pools = scheduler->pools, .display = config->model});
    SessionValidator validator = {.loader = loader, .mode = RESOLVE_CHECKED};
    return session_validate_rows(&validator, LATER_SESSION_ROW_COUNT, error);
}

/* An error in a later session stops an observer from starting the protocol. */
static bool check_later_sessions(const RunConfig *config, GError **error)
{
    const TrialScheduler *scheduler = config->scheduler;
    const Protocol *protocol = scheduler->protocol;
    if (scheduler->session->id || scheduler->session->number > 1 ||
        scheduler->observer->kind == OBSERVER_DEMO)
        return true;
    for (int i = 0; i < protocol->session_count; i++)
        if (session_find_equivalent(protocol, i) == i &&
            &protocol->sessions[i] != scheduler->spec &&
            !check_later_session(config, &protocol->sessions[i], error))
            return false;
    return true;
}

static void log_schedule(const Schedule *schedule, const DisplayInfo *info)
{
    log_info("At %.2f Hz (flip clock: %s):", 1e9 / (double)schedule->period_ns,
             time_source_get_name(info->vsync.source));
    for (int i = 0; i < schedule->count; i++) {
        const ScheduleEntry *entry = &schedule->entries[i];
        g_autoptr(GString) remark = g_string_new(NULL);
        if (entry->max_frames)
            g_string_printf(remark, ", or up to %.1f ms",
                            ns_to_ms(entry->max_frames * schedule->period_ns));
        else if (!isnan(entry->requested_ms))
            g_string_printf(remark, ", for %g ms", entry->requested_ms);
        log_info("  %-12s %4d %-6s = %6.1f ms%s", entry->phase, entry->frames,
                 plural_select(entry->frames, "frame", "frames"),
                 ns_to_ms(entry->frames * schedule->period_ns), remark->str);
    }
}

/* Returns its id, or 0. */
static int64_t store_run(const RunConfig *config, const Schedule *schedule, GError **error)
{
    TrialScheduler *scheduler = config->scheduler;
    g_autoptr(json_t) display =
        run_record_describe_display(&config->display->info, &config->model->screen, config->rig);
    g_autoptr(json_t) schedule_json = run_record_describe_schedule(schedule);
    study_begin(scheduler->study);
    scheduler_store_plan(scheduler);
    RunMetadata metadata = {.session = scheduler->session->id,
                            .started_ns = config->simulated ? 0 : clock_now_ns(),
                            .calibration = config->calibration,
                            .right_calibration = config->right_calibration,
                            .check = config->check,
                            .overrides = config->overrides,
                            .display = display,
                            .schedule = schedule_json,
                            .rig_text = config->rig->text};
    int64_t run = run_log_add_run(scheduler->study, &metadata);
    return study_commit(scheduler->study, error) ? run : 0;
}

static void summarize_session(const TrialScheduler *scheduler, RunSummary *summary)
{
    const Session *session = scheduler->session;
    summary->session_number = session->number;
    summary->session_name = g_intern_string(session->name);
    summary->open_slot_count = session_count_open_slots(session);
    summary->criterion = scheduler->spec->criterion;
    summary->criterion_status = CRITERION_UNDECIDED;
    if (summary->criterion.trial_count && summary->open_slot_count == 0)
        summary->criterion_status = adaptive_controller_meets_criterion(scheduler->controller)
                                        ? CRITERION_MET
                                        : CRITERION_NOT_MET;
}

bool run_execute(const RunConfig *config, RunSummary *summary, GError **error)
{
    TrialScheduler *scheduler = config->scheduler;
    Schedule schedule = schedule_compute(scheduler->protocol, scheduler->spec->trial,
                                         config->model->geometry.period_ns);
    if (!config->simulated)
        log_schedule(&schedule, &config->display->info);
    g_autoptr(TrialLoader) loader = trial_loader_new(&(TrialLoaderConfig){
        .source = scheduler->source, .pools = scheduler->pools, .display = config->model});
    if (!check_session(config, loader, error) || !check_later_sessions(config, error)) {
        if (scheduler->session->id)
            error_append(error, "\n%s", SCHEDULER_ABANDON_ADVICE);
        return false;
    }
    SessionConfig session = {.scheduler = scheduler,
                             .loader = loader,
                             .display = config->display,
                             .peripherals = config->peripherals,
                             .run = store_run(config, &schedule, error),
                             .skip_intro = config->skip_intro,
                             .simulated = config->simulated};
    peripherals_attach(config->peripherals,
                       &(SittingContext){.display = config->display,
                                         .geometry = &config->model->geometry,
                                         .background = trial_loader_get_resting_background(loader),
                                         .study = scheduler->study,
                                         .run = session.run,
                                         .skip_intro = config->skip_intro});
    if (!session.run || !session_runner_run(&session, &summary->counts, error))
        return false;
    summarize_session(scheduler, summary);
    return true;
}
