#include "session/session_runner.h"

#include "base/clock.h"
#include "base/log.h"
#include "rig/message_screen.h"
#include "session/frame_loop.h"
#include "session/page_screen.h"

#include <linux/input-event-codes.h>

/* Pause after MAX_VOID_STREAK consecutive void trials: each uses the observer's time, and perhaps a
 * stimulus. */
enum { MAX_VOID_STREAK = 10, CLOSING_SCREEN_S = 10 };

typedef struct {
    SessionConfig config;
    Study *study;
    TrialCounts *counts;
    TrialWriter *writer;
    int open_slot_count;
    int announced_block; /* whose instructions were shown last, or -1 */
    int void_streak;
    Score score; /* of the session, earlier sittings included */
    bool is_quitting;

    /* One trial is prepared while the one before it is still unsaved. */
    Trial *trials[2];
    BuiltTrial built[2];
    PeripheralRecord peripheral_records[2];
    TrialCommit unsaved;
    Scene held_scene; /* stays up between trials */
} Runner;

/* `cause` may be NULL. */
static void store_event(Runner *self, const char *event, const char *cause)
{
    run_log_add_event(self->study, self->config.run, self->config.simulated ? 0 : clock_now_ns(),
                      event, cause);
    g_autoptr(GError) error = NULL;
    if (!study_check_error(self->study, &error))
        log_warning("the event '%s' was not stored: %s", event, error->message);
}

static void hold_blank_scene(Runner *self)
{
    const Protocol *protocol = self->config.scheduler->protocol;
    self->held_scene.background = trial_loader_get_resting_background(self->config.loader);
    self->held_scene.dither = protocol->dither;
    self->held_scene.has_stimulus = false;
    self->held_scene.trigger = 0;
    scene_remove_shapes(&self->held_scene);
}

static void show_prompt(Runner *self, const char *text)
{
    self->config.scheduler->is_after_pause = true;
    if (self->is_quitting || self->config.simulated)
        return;
    peripherals_suspend(self->config.peripherals);
    self->is_quitting =
        !message_screen_prompt(self->config.display, self->held_scene.background, text);
    hold_blank_scene(self);
}

/* `fields` are as in page_screen.h. */
static bool show_pages(Runner *self, PageList pages, const json_t *fields, GError **error)
{
    peripherals_suspend(self->config.peripherals);
    hold_blank_scene(self);
    PageScreenConfig config = {.loader = self->config.loader,
                               .display = self->config.display,
                               .background = self->held_scene.background,
                               .fields = fields,
                               .score = self->score};
    return page_screen_show(&config, pages, &self->is_quitting, error);
}

/* Pauses for `fault`, if there is one, and then for as long as the display or a peripheral has any.
 */
static void pause_for_faults(Runner *self, Fault fault)
{
    DisplayDevice *display = self->config.display;
    self->is_quitting |= fault == FAULT_STOPPED;
    for (; !self->is_quitting; fault = FAULT_NONE) {
        fault = fault ? fault : display->recover(display);
        fault = fault ? fault : peripherals_recover(self->config.peripherals);
        if (!fault)
            return;
        store_event(self, "pause", fault_get_name(fault));
        if (fault == FAULT_PAUSED)
            log_info("Paused by the Escape key.");
        else
            log_info("Paused (%s). %s", fault_get_name(fault), fault_get_explanation(fault));
        show_prompt(self, fault_get_explanation(fault));
        if (!self->is_quitting)
            store_event(self, "resume", NULL);
    }
}

static void resume_peripherals(Runner *self)
{
    while (!self->is_quitting && self->open_slot_count > 0 &&
           peripherals_are_suspended(self->config.peripherals)) {
        self->is_quitting = !peripherals_resume(self->config.peripherals);
        /* Their screens drop faults. */
        pause_for_faults(self, FAULT_NONE);
    }
}

static int get_buffer_index(const Runner *self)
{
    return self->counts->trial_count % 2;
}

/* As frame_loop_run. */
static const Scene *run_frames(Runner *self, Trial *trial)
{
    Peripherals *peripherals = self->config.peripherals;
    const Scene *last_scene = frame_loop_run(self->config.display, peripherals, trial);
    peripherals_end_trial(peripherals, trial, &self->peripheral_records[get_buffer_index(self)]);
    return last_scene;
}

/* After a failed commit: keeps the trial in memory, and retries for as long as the user asks. Takes
 * over `failure`. */
static bool retry_commit(Runner *self, const TrialCommit *commit, GError *failure, GError **error)
{
    do {
        log_info("Cannot save: %s", failure->message);
        g_autofree char *text =
            g_strdup_printf("%s\n\n%s", fault_get_explanation(FAULT_NOT_SAVED), failure->message);
        show_prompt(self, text);
        g_clear_error(&failure);
        if (trial_commit_write(self->study, commit, &failure))
            return true;
    } while (!self->is_quitting && !self->config.simulated);
    if (commit->ended && !self->config.simulated) {
        char buffer[RESPONSE_NUMBER_SIZE];
        const char *response = trial_record_format_value(commit->record, buffer);
        g_prefix_error(&failure, "trial %d (response: %s) was not saved, and will count as void: ",
                       commit->ended->number, response ? response : "none");
    }
    return error_propagate(error, failure);
}

static TrialCommit take_unsaved_trial(Runner *self)
{
    TrialCommit commit = self->unsaved;
    self->unsaved = (TrialCommit){};
    return commit;
}

static bool save_last_trial(Runner *self, GError **error)
{
    TrialCommit commit = take_unsaved_trial(self);
    GError *failure = NULL;
    return !commit.ended || trial_commit_write(self->study, &commit, &failure) ||
           retry_commit(self, &commit, failure, error);
}

/* One commit stores the end of the last trial and the beginning of this, before this is shown. */
static bool show_trial(Runner *self, Trial *trial, const BuiltTrial *built, GError **error)
{
    DisplayDevice *display = self->config.display;
    TrialCommit commit = take_unsaved_trial(self);
    commit.begun = &built->metadata;
    trial_writer_submit(self->writer, &commit);
    for (int i = 0; i < built->spec->response_count; i++)
        if (built->spec->responses[i].recenters_pointer)
            display->center_pointer(display);
    trial_loader_upload(self->config.loader, display);
    frame_loop_wait_for_writer(display, self->config.peripherals, trial, self->writer,
                               &self->held_scene);
    const Scene *last_scene = run_frames(self, trial);
    Fault pause = trial_get_record(trial)->pause;
    if (!pause && trial_record_reached_feedback(trial_get_record(trial)))
        scene_copy(&self->held_scene, last_scene);
    else
        hold_blank_scene(self);
    self->is_quitting |= pause == FAULT_STOPPED;
    GError *failure = NULL;
    return trial_writer_wait(self->writer, &failure) || retry_commit(self, &commit, failure, error);
}

static bool simulate_trial(Runner *self, Trial *trial, const BuiltTrial *built, GError **error)
{
    if (!save_last_trial(self, error) ||
        !simulated_observer_prepare(self->config.simulated, trial, built, error))
        return false;
    run_frames(self, trial);
    return true;
}

static void record_outcome(Runner *self, BuiltTrial *built, const TrialRecord *record)
{
    TrialScheduler *scheduler = self->config.scheduler;
    const Session *session = scheduler->session;
    TrialMetadata *metadata = &built->metadata;
    const PeripheralRecord *peripherals = &self->peripheral_records[get_buffer_index(self)];
    scheduler_record_outcome(scheduler, metadata, record);
    trial_counts_add(self->counts, record);
    self->open_slot_count = scheduler->open_slot_count;
    if (!self->config.simulated)
        status_line_log(self->counts, session->slot_count - self->open_slot_count,
                        session->slot_count);
    if (metadata->ends_session)
        self->open_slot_count = 0;
    self->void_streak = record->fault && !record->pause ? self->void_streak + 1 : 0;
    self->unsaved = (TrialCommit){.ended = metadata, .record = record, .peripherals = peripherals};
    self->score.trial_count += !record->fault;
    self->score.correct_count += !record->fault && record->outcome == OUTCOME_CORRECT;
}

static bool pause_if_due(Runner *self, const TrialRecord *record, GError **error)
{
    const TrialScheduler *scheduler = self->config.scheduler;
    int slot_count = scheduler->session->slot_count;
    int filled_count = slot_count - self->open_slot_count;
    int break_every = scheduler->spec->break_every;
    bool is_break_due = break_every && !record->fault && filled_count % break_every == 0;
    Fault fault = record->pause;
    /* The demo runs on any display. */
    if (self->void_streak >= MAX_VOID_STREAK && scheduler->observer->kind != OBSERVER_DEMO) {
        fault = record->fault;
        self->void_streak = 0;
    }
    if (self->open_slot_count == 0 || !(fault || is_break_due))
        return true;
    if (!save_last_trial(self, error))
        return false;
    if (!fault) {
        g_autofree char *text =
            g_strdup_printf("Take a break.\n%d of %d trials done.", filled_count, slot_count);
        store_event(self, "break", NULL);
        show_prompt(self, text);
    }
    pause_for_faults(self, fault);
    return true;
}

/* Keeps the display going while an external program works. False after Escape, or a signal. */
static bool show_held_frame(void *context)
{
    Runner *self = context;
    int key = message_screen_show_frame(self->config.display, &self->held_scene);
    self->is_quitting |= key == SCREEN_STOPPED;
    return key != KEY_ESC && !self->is_quitting;
}

/* Builds the trial, unless the program ends the session or the user quits. */
static bool build_external_trial(Runner *self, BuiltTrial *built, GError **error)
{
    TrialScheduler *scheduler = self->config.scheduler;
    TrialMetadata next = scheduler_get_next_trial(scheduler);
    ExternalQuestion question = {
        .trial = &next, .wait = self->config.simulated ? NULL : show_held_frame, .context = self};
    bool ends_session = false;
    if (!external_procedure_get_answer(scheduler->external, next.slot) &&
        !external_procedure_ask(scheduler->external, &question, &ends_session, error))
        return false;
    if (ends_session) {
        sessions_end_early(self->study, scheduler->session->id);
        if (!study_check_error(self->study, error))
            return false;
        scheduler->session->ended_early = true;
        self->open_slot_count = 0;
        return true;
    }
    pause_for_faults(self, FAULT_NONE);
    return trial_build_next(built, scheduler, self->config.loader, error);
}

/* Pauses after each failure of the program, and then starts it again. */
static bool consult_program(Runner *self, BuiltTrial *built, GError **error)
{
    if (!save_last_trial(self, error))
        return false;
    while (!self->is_quitting) {
        g_autoptr(GError) failure = NULL;
        if (build_external_trial(self, built, &failure))
            break;
        if (self->config.simulated)
            return error_propagate(error, g_steal_pointer(&failure));
        if (error_get_code(failure) == ERROR_CANCELED) {
            pause_for_faults(self, FAULT_PAUSED);
            continue;
        }
        store_event(self, "pause", "external-failed");
        log_info(
            "Paused (external-failed): %s. Every trial is saved; Space starts the program again.",
            failure->message);
        show_prompt(
            self, "The program that chooses the trials has failed.\nPlease call the experimenter.");
        if (!self->is_quitting)
            store_event(self, "resume", NULL);
    }
    return true;
}

/* The trial's fields are set. */
static bool announce_block(Runner *self, const BuiltTrial *built, GError **error)
{
    const TrialScheduler *scheduler = self->config.scheduler;
    PageList instructions = scheduler->spec->order.block_instructions;
    int block = trial_order_get_block(scheduler->order, built->metadata.slot - 1);
    if (block == self->announced_block || instructions.count == 0 || self->config.simulated)
        return true;
    self->announced_block = block;
    if (!save_last_trial(self, error))
        return false;
    store_event(self, "block", NULL);
    if (!show_pages(self, instructions, NULL, error))
        return false;
    pause_for_faults(self, FAULT_NONE);
    return true;
}

static bool is_over(const Runner *self)
{
    return self->is_quitting || self->open_slot_count == 0;
}

static bool prepare_trial(Runner *self, BuiltTrial *built, GError **error)
{
    TrialScheduler *scheduler = self->config.scheduler;
    bool is_built = scheduler->external
                        ? consult_program(self, built, error)
                        : trial_build_next(built, scheduler, self->config.loader, error);
    return is_built && (is_over(self) || announce_block(self, built, error));
}

static bool run_trial(Runner *self, GError **error)
{
    int buffer = get_buffer_index(self);
    Trial *trial = self->trials[buffer];
    BuiltTrial *built = &self->built[buffer];
    if (!prepare_trial(self, built, error))
        return false;
    resume_peripherals(self);
    if (is_over(self))
        return true;
    built->metadata.run = self->config.run;
    trial_start(trial, built->spec);
    trial_set_score(trial, self->score);
    trial_set_input_state(trial, &self->config.display->input_state);
    peripherals_begin_trial(self->config.peripherals, trial, built->metadata.seed);
    bool is_saved = self->config.simulated ? simulate_trial(self, trial, built, error)
                                           : show_trial(self, trial, built, error);
    if (!is_saved)
        return false;
    record_outcome(self, built, trial_get_record(trial));
    return pause_if_due(self, trial_get_record(trial), error);
}

static void show_closing_screen(Runner *self)
{
    DisplayDevice *display = self->config.display;
    g_auto(Scene) scene = {.background = trial_loader_get_resting_background(self->config.loader)};
    message_screen_add_text(display, &scene, "The session is over. Thank you.", 0, 1);
    message_screen_wait_for_press(display, &scene, clock_now_ns() + CLOSING_SCREEN_S * NS_PER_S);
}

static bool show_instructions(Runner *self, GError **error)
{
    const TrialScheduler *scheduler = self->config.scheduler;
    if (scheduler->spec->instructions.count == 0) {
        show_prompt(self, "Ready.");
        return true;
    }
    g_autoptr(json_t) fields =
        scheduler_build_fields(scheduler, MAX(scheduler->last_valid_slot, 1));
    return show_pages(self, scheduler->spec->instructions, fields, error);
}

static bool run_trials(Runner *self, GError **error)
{
    bool has_intro = !self->config.skip_intro && !self->config.simulated;
    hold_blank_scene(self);
    if (has_intro && !show_instructions(self, error))
        return false;
    pause_for_faults(self, FAULT_NONE);
    bool ok = true;
    while (ok && !is_over(self))
        ok = run_trial(self, error);
    if (!save_last_trial(self, ok ? error : NULL) || !ok)
        return false;
    store_event(self, self->open_slot_count ? "quit" : "end", NULL);
    if (has_intro && !self->is_quitting)
        show_closing_screen(self);
    return true;
}

bool session_runner_run(const SessionConfig *config, TrialCounts *counts, GError **error)
{
    Study *study = config->scheduler->study;
    *counts = (TrialCounts){};
    g_autoptr(Trial) first = trial_new();
    g_autoptr(Trial) second = trial_new();
    g_autoptr(TrialWriter) writer = trial_writer_start(study);
    Runner self = {
        .config = *config,
        .study = study,
        .counts = counts,
        .writer = writer,
        .open_slot_count = config->scheduler->open_slot_count,
        .announced_block = -1,
        .score = run_log_get_score(study, config->scheduler->session->id),
        .trials = {first, second},
    };
    bool ok = run_trials(&self, error);
    scene_clear(&self.held_scene);
    for (int i = 0; i < 2; i++) {
        built_trial_clear(&self.built[i]);
        peripheral_record_clear(&self.peripheral_records[i]);
    }
    return ok;
}
