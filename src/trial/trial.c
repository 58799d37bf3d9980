#include "trial/trial.h"

#include "trial/overlay.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In bytes, for the distinct texts of a trial's frames. */
enum { TEXT_LOG_SIZE = 1 << 22 };

struct Trial {
    TrialSpec spec;
    TrialRecord record;
    ResponseCollector collectors[TRIAL_MAX_RESPONSES];
    int flip_capacity;
    char *text_log;
    size_t text_log_length;
    Scene scene;
    LoggedFrame frame;    /* what `scene` is drawn from */
    const Phase *drawn;   /* the phase of `scene` */
    const Phase *showing; /* the phase of the last flip; NULL before the first */
    int64_t due_refresh;  /* on which the next phase must appear */
    bool is_fixated;      /* trial_end_phase was called for `showing` */
    bool is_aborted;
    bool is_over;
    int lead_frames[TRIAL_MAX_PHASES + OUTCOME_COUNT]; /* by phase index; see trial_require_lead */
    const Phase *announced_feedback;                   /* NULL until the outcome is final */
    int64_t feedback_refresh;                          /* on which that begins */
};

const Response *trial_record_get_main_response(const TrialRecord *record)
{
    int index = record->spec->main_response;
    return index < 0 ? NULL : &record->responses[index];
}

const char *trial_record_format_value(const TrialRecord *record, char buffer[RESPONSE_NUMBER_SIZE])
{
    const ResponseSpec *spec = trial_spec_get_main_response(record->spec);
    return spec ? response_format_value(spec, trial_record_get_main_response(record), buffer)
                : NULL;
}

bool trial_record_reached_feedback(const TrialRecord *record)
{
    const Phase *last = record->phase_count ? record->phases[record->phase_count - 1].phase : NULL;
    return last == &record->spec->feedback[record->outcome];
}

Trial *trial_new(void)
{
    Trial *trial = g_new0(Trial, 1);
    trial->record.spec = &trial->spec;
    return trial;
}

void trial_free(Trial *trial)
{
    if (!trial)
        return;
    trial_spec_clear(&trial->spec);
    scene_clear(&trial->scene);
    g_free(trial->text_log);
    g_free(trial->record.frames);
    g_free(trial->record.flips);
    g_free(trial);
}

const TrialRecord *trial_get_record(const Trial *trial)
{
    return &trial->record;
}

const Phase *trial_get_drawn_phase(const Trial *trial)
{
    return trial->drawn;
}

static void reserve_storage(Trial *trial, const TrialSpec *spec, int extra_frames)
{
    int frames = extra_frames;
    const Phase *phase = NULL;
    for (int i = 0; (phase = trial_spec_get_phase(spec, i)); i++) {
        const Overlay *overlay = phase->overlay;
        frames += phase->frames;
        scene_reserve(&trial->scene,
                      phase->scene.capacity + (overlay ? overlay->max_shape_count : 0),
                      phase->scene.point_capacity + (overlay ? overlay->max_point_count : 0));
        if (overlay && !trial->text_log)
            trial->text_log = g_malloc(TEXT_LOG_SIZE);
    }
    /* Twice as many, for a display that flips more than once in a refresh. */
    TrialRecord *record = &trial->record;
    if (2 * frames > trial->flip_capacity) {
        trial->flip_capacity = 2 * frames;
        record->flips = g_renew(Flip, record->flips, trial->flip_capacity);
        record->frames = g_renew(LoggedFrame, record->frames, trial->flip_capacity);
    }
}

static void start_collector(Trial *trial, int index)
{
    const TrialSpec *spec = &trial->spec;
    const ResponseSpec *response = &spec->responses[index];
    CollectorConfig config = {.spec = response,
                              .index = index,
                              .response = &trial->record.responses[index],
                              .hold_log = &trial->record.hold_log,
                              .view_width = spec->view_width,
                              .view_height = spec->view_height};
    collector_init(&trial->collectors[index], &config);
}

static void update_outcome(Trial *trial)
{
    const ResponseSpec *spec = trial_spec_get_main_response(&trial->spec);
    TrialRecord *record = &trial->record;
    record->outcome =
        spec ? response_get_outcome(spec, trial_record_get_main_response(record)) : OUTCOME_NEUTRAL;
}

void trial_start(Trial *trial, const TrialSpec *spec)
{
    trial_spec_copy(&trial->spec, spec);
    reserve_storage(trial, spec, 0);
    for (int i = 0; i < spec->response_count; i++)
        start_collector(trial, i);
    update_outcome(trial);
    TrialRecord *record = &trial->record;
    record->fault = FAULT_NONE;
    record->pause = FAULT_NONE;
    record->hold_log.count = 0;
    record->timed_out = false;
    record->onset_ns = 0;
    record->stimulus_ns = 0;
    record->stimulus_frames = -1;
    record->phase_count = 0;
    record->key_count = 0;
    record->flip_count = 0;
    trial->text_log_length = 0;
    trial->frame = (LoggedFrame){.text = ""};
    trial->showing = NULL;
    trial->announced_feedback = NULL;
    memset(trial->lead_frames, 0, sizeof trial->lead_frames);
    trial->is_aborted = false;
    trial->is_over = false;
}

void trial_require_lead(Trial *trial, int phase_index, int frames)
{
    reserve_storage(trial, &trial->spec, frames);
    /* A short phase passes on what remains of the lead to the one before it. */
    for (int i = phase_index; frames > 0; frames -= trial->spec.phases[--i].frames) {
        trial->lead_frames[i] = MAX(trial->lead_frames[i], frames);
        if (i == 0 || i >= trial->spec.phase_count)
            break;
    }
}

int trial_get_start_lead(const Trial *trial)
{
    return trial->lead_frames[0];
}

void trial_set_start(Trial *trial, int64_t refresh)
{
    trial->due_refresh = refresh;
}

void trial_set_input_state(Trial *trial, const InputState *state)
{
    for (int i = 0; i < trial->spec.response_count; i++)
        collector_set_input_state(&trial->collectors[i], state);
    trial->frame.inputs.mouse_x = state->pointer_x;
    trial->frame.inputs.mouse_y = state->pointer_y;
}

void trial_set_score(Trial *trial, Score score)
{
    trial->record.earlier_score = score;
}

void trial_set_gaze(Trial *trial, double x, double y, int64_t sample_ns)
{
    trial->frame.inputs.gaze_x = x;
    trial->frame.inputs.gaze_y = y;
    trial->frame.gaze_ns = sample_ns;
}

void trial_set_pixel_code(Trial *trial, uint32_t code)
{
    trial->scene.pixel_code = trial->frame.pixel_code = code;
}

/* The first fault is the one that is logged. */
static void invalidate_trial(Trial *trial, Fault fault)
{
    if (!trial->record.fault)
        trial->record.fault = fault;
}

static int get_index(const Trial *trial, const Phase *phase)
{
    return trial_spec_get_phase_index(&trial->spec, phase);
}

/* Whether the phase is one of the protocol's own, which come before `end` and feedback. */
static bool is_timed(const Trial *trial, const Phase *phase)
{
    return !phase || get_index(trial, phase) < trial->spec.phase_count;
}

static bool is_feedback(const Trial *trial, const Phase *phase)
{
    return !is_timed(trial, phase) && phase != &trial->spec.end_phase;
}

/* The index of the response whose window has the phase, or -1. */
static int find_response(const Trial *trial, const Phase *phase)
{
    return phase ? trial_spec_find_response(&trial->spec, get_index(trial, phase)) : -1;
}

/* Whether what the phase waits for has happened. */
static bool is_wait_over(const Trial *trial, const Phase *phase)
{
    if (phase->until_fixation)
        return phase == trial->showing && trial->is_fixated;
    return phase->until_response && trial->collectors[find_response(trial, phase)].is_complete;
}

static bool are_responses_complete(const Trial *trial)
{
    for (int i = 0; i < trial->spec.response_count; i++)
        if (!trial->collectors[i].is_complete)
            return false;
    return true;
}

static const Phase *choose_feedback(Trial *trial)
{
    for (int i = 0; i < trial->spec.response_count; i++)
        collector_close(&trial->collectors[i]);
    update_outcome(trial);
    return &trial->spec.feedback[trial->is_aborted ? OUTCOME_FIXATION_LOST : trial->record.outcome];
}

/* An event that is timed by its arrival is late by any stall of the display server, and such a
 * stall shows as a gap in the flips. */
static bool is_in_stall(const Trial *trial, int64_t time_ns, TimeSource source)
{
    const TrialRecord *record = &trial->record;
    int64_t period_ns = trial->spec.period_ns;
    int64_t tolerance_ns = flip_get_tolerance_ns(period_ns);
    for (int i = 1; i < record->flip_count && source == SOURCE_ARRIVAL; i++) {
        int64_t expected_ns = record->flips[i - 1].time_ns + period_ns;
        int64_t actual_ns = record->flips[i].time_ns;
        if (actual_ns > expected_ns + tolerance_ns && time_ns > expected_ns &&
            time_ns < actual_ns + tolerance_ns)
            return true;
    }
    return false;
}

static void finish_trial(Trial *trial)
{
    TrialRecord *record = &trial->record;
    trial->is_over = true;
    update_outcome(trial);
    record->timed_out = record->outcome == OUTCOME_TIMEOUT && !trial->is_aborted &&
                        is_feedback(trial, trial->showing);
    /* The time at which a setting or a text is confirmed is no reaction time. */
    for (int i = 0; i < trial->spec.response_count; i++) {
        const Response *response = &record->responses[i];
        const ResponseSpec *spec = &trial->spec.responses[i];
        bool is_reaction = !response_has_scale(spec) && spec->type != RESPONSE_TEXT;
        if (is_reaction && response->is_answered &&
            is_in_stall(trial, response->time_ns, response->source))
            invalidate_trial(trial, FAULT_UNCERTAIN_KEY);
    }
    const HoldLog *log = &record->hold_log;
    for (const ResponseHold *hold = log->holds; hold < log->holds + log->count; hold++)
        if (is_in_stall(trial, hold->start_ns, hold->source) ||
            is_in_stall(trial, hold->end_ns, hold->source))
            invalidate_trial(trial, FAULT_UNCERTAIN_KEY);
}

void trial_abort(Trial *trial, Fault fault)
{
    invalidate_trial(trial, fault);
    trial->is_aborted = true;
}

static void interrupt_trial(Trial *trial, Fault fault)
{
    /* Once feedback is up the measurement is complete, and asking for a pause does not undo it.
     * Other faults are noticed some time after they happen, so they void the trial even then. */
    bool is_requested = fault == FAULT_PAUSED || fault == FAULT_STOPPED;
    if (!is_requested || !is_feedback(trial, trial->showing))
        invalidate_trial(trial, fault);
    if (!trial->record.pause || fault == FAULT_STOPPED)
        trial->record.pause = fault;
    finish_trial(trial);
}

void trial_report_fault(Trial *trial, Fault fault)
{
    if (fault)
        interrupt_trial(trial, fault);
}

void trial_handle_undelivered_press(Trial *trial, int key, int64_t time_ns)
{
    for (int i = 0; i < trial->spec.response_count; i++)
        if (collector_depends_on_press(&trial->collectors[i], key, time_ns))
            interrupt_trial(trial, FAULT_KEYS_LOST);
}

void trial_end_phase(Trial *trial)
{
    trial->is_fixated = true;
}

static int64_t get_next_refresh(const TrialRecord *record)
{
    return record->flips[record->flip_count - 1].refresh + 1;
}

/* 0 past the last phase. */
static int get_phase_lead(const Trial *trial, int index)
{
    return index < trial->spec.phase_count ? trial->lead_frames[index] : 0;
}

/* Once the outcome is final: the feedback, or `end` until the feedback's lead has passed. */
static const Phase *approach_feedback(Trial *trial)
{
    const Phase *feedback = choose_feedback(trial);
    int64_t refresh = get_next_refresh(&trial->record);
    if (!trial->announced_feedback) {
        trial->announced_feedback = feedback;
        trial->feedback_refresh = refresh + trial->lead_frames[get_index(trial, feedback)];
    }
    return refresh >= trial->feedback_refresh ? feedback : &trial->spec.end_phase;
}

/* Skips the phases of 0 frames. Also skips those that would only wait for a response that is
 * complete, unless that would change a predicted onset. */
static const Phase *find_successor(Trial *trial, const Phase *phase)
{
    const TrialSpec *spec = &trial->spec;
    for (int i = get_index(trial, phase) + 1; i < spec->phase_count; i++) {
        if (phase_is_skipped(&spec->phases[i]))
            continue;
        if (!is_wait_over(trial, &spec->phases[i]) || get_phase_lead(trial, i) ||
            get_phase_lead(trial, i + 1))
            return &spec->phases[i];
    }
    return are_responses_complete(trial) ? approach_feedback(trial) : &spec->end_phase;
}

/* NULL at the end of the trial. */
static const Phase *choose_next_phase(Trial *trial)
{
    const TrialRecord *record = &trial->record;
    const Phase *showing = trial->showing;
    if (!showing)
        return trial->spec.phases;
    bool is_expired = get_next_refresh(record) >= trial->due_refresh;
    if (is_feedback(trial, showing)) {
        const Phase *feedback = choose_feedback(trial);
        return feedback == showing && is_expired ? NULL : feedback;
    }
    if (showing == &trial->spec.end_phase) {
        /* Counted in flips, because input is read after each. */
        int flip_count = record->flip_count - record->phases[record->phase_count - 1].first_flip;
        bool is_done = are_responses_complete(trial) || flip_count >= showing->frames;
        return is_done ? approach_feedback(trial) : showing;
    }
    if (showing->until_fixation && is_expired && !trial->is_fixated)
        trial_abort(trial, FAULT_NO_FIXATION);
    if (trial->is_aborted)
        return approach_feedback(trial);
    if (is_wait_over(trial, showing)) {
        int64_t refresh = get_next_refresh(record);
        int lead_frames = get_phase_lead(trial, get_index(trial, showing) + 1);
        trial->due_refresh = MIN(trial->due_refresh, refresh + lead_frames);
        return refresh < trial->due_refresh ? showing : find_successor(trial, showing);
    }
    if (!is_expired)
        return showing;
    if (showing->is_unlimited)
        interrupt_trial(trial, FAULT_NO_RESPONSE);
    return trial->is_over ? NULL : find_successor(trial, showing);
}

int64_t trial_predict_onset(const Trial *trial, int phase_index)
{
    const Phase *phase = trial_spec_get_phase(&trial->spec, phase_index);
    if (!is_timed(trial, phase))
        return phase == trial->announced_feedback ? trial->feedback_refresh : -1;
    int index = 0;
    int64_t refresh = trial->due_refresh;
    if (trial->showing && trial->drawn == trial->showing) {
        index = get_index(trial, trial->showing) + 1;
    } else if (trial->showing) {
        index = get_index(trial, trial->drawn);
        refresh = get_next_refresh(&trial->record);
    }
    if (phase_index < index)
        return -1;
    for (; index < phase_index; index++)
        refresh += trial->spec.phases[index].frames;
    return refresh;
}

static FrameTime get_next_frame_time(const Trial *trial)
{
    if (!trial->showing)
        return (FrameTime){};
    const TrialRecord *record = &trial->record;
    int64_t refresh = get_next_refresh(record);
    FrameTime time = {.refresh_index = refresh - record->flips[0].refresh};
    const Flip *onset = &record->flips[record->phases[record->phase_count - 1].first_flip];
    if (trial->drawn == trial->showing)
        time.frame_index = (int)(refresh - onset->refresh);
    return time;
}

/* Repeats held keys, and closes each window from which no more events are expected. */
static void advance_collectors(Trial *trial)
{
    int64_t now_ns = trial->record.flips[trial->record.flip_count - 1].time_ns;
    for (int i = 0; i < trial->spec.response_count; i++) {
        ResponseCollector *collector = &trial->collectors[i];
        collector_advance(collector, now_ns);
        if (now_ns - TRIAL_END_FRAMES * trial->spec.period_ns >= collector->closes_ns)
            collector_close(collector);
    }
    update_outcome(trial);
}

/* That of the latest response that has one and has begun; or else of the first that has one. */
static double get_frame_value(const Trial *trial)
{
    double value = NAN;
    for (int i = 0; i < trial->spec.response_count; i++) {
        double candidate = collector_get_value(&trial->collectors[i]);
        bool has_begun = trial->spec.responses[i].first_phase <= get_index(trial, trial->drawn);
        if (!isnan(candidate) && (isnan(value) || has_begun))
            value = candidate;
    }
    return isnan(value) ? 0 : value;
}

static void log_frame_text(Trial *trial, const char *text)
{
    if (strcmp(text, trial->frame.text) == 0)
        return;
    size_t size = strlen(text) + 1;
    if (trial->text_log_length + size > TEXT_LOG_SIZE) {
        invalidate_trial(trial, FAULT_OUT_OF_RANGE);
        return;
    }
    trial->frame.text = memcpy(trial->text_log + trial->text_log_length, text, size);
    trial->text_log_length += size;
}

static void draw_frame(Trial *trial)
{
    const Phase *phase = trial->drawn;
    LoggedFrame *frame = &trial->frame;
    FrameTime time = get_next_frame_time(trial);
    frame->input_mask = phase->input_mask;
    frame->inputs.value = get_frame_value(trial);
    if (!phase_build_scene(&trial->scene, phase, trial->spec.seed, time, &frame->inputs) &&
        is_timed(trial, phase))
        invalidate_trial(trial, FAULT_OUT_OF_RANGE);
    const Overlay *overlay = phase->overlay;
    if (!overlay) {
        frame->text = "";
        return;
    }
    log_frame_text(trial, overlay->format_text(overlay, &trial->record, time, &frame->inputs));
    overlay->draw(overlay, &trial->scene, &frame->inputs, frame->text);
}

const Scene *trial_get_next_scene(Trial *trial)
{
    if (!trial->is_over && trial->record.flip_count == trial->flip_capacity)
        interrupt_trial(trial, FAULT_UNCERTAIN_FLIP);
    if (trial->is_over)
        return NULL;
    if (trial->showing)
        advance_collectors(trial);
    trial->drawn = choose_next_phase(trial);
    if (!trial->drawn) {
        finish_trial(trial);
        return NULL;
    }
    draw_frame(trial);
    return &trial->scene;
}

/* Answers are judged by their times, so it does not matter when the trial's last wait for one ends,
 * unless that sets how long the stimulus is seen. */
static bool needs_exact_duration(const Trial *trial, const Phase *phase)
{
    bool is_last = phase == &trial->spec.phases[trial->spec.phase_count - 1];
    return is_timed(trial, phase) && !is_wait_over(trial, phase) &&
           !(phase->until_response && is_last && !phase->scene.has_stimulus);
}

/* `flip` is the first of the next phase. */
static void end_phase(Trial *trial, const Flip *flip)
{
    TrialRecord *record = &trial->record;
    LoggedPhase *logged = &record->phases[record->phase_count - 1];
    const Phase *phase = logged->phase;
    const Flip *start = &record->flips[logged->first_flip];
    logged->frames = (int)(flip->refresh - start->refresh);
    int64_t duration_ns = flip->time_ns - start->time_ns;
    if (phase->scene.has_stimulus) {
        record->stimulus_frames = MAX(record->stimulus_frames, 0) + logged->frames;
        record->stimulus_ns += duration_ns;
    }
    int response = find_response(trial, phase);
    if (phase->until_fixation && response >= 0 && trial->collectors[response].closes_ns < INT64_MAX)
        trial->collectors[response].closes_ns = flip->time_ns + trial->spec.scan_delay_ns;

    logged->is_exact = needs_exact_duration(trial, phase);
    if (!logged->is_exact)
        return;
    int64_t period_ns = trial->spec.period_ns;
    bool matches_count = llabs(duration_ns - logged->frames * period_ns) <=
                         flip_get_tolerance_ns(period_ns) + duration_ns / 1000;
    if (flip->refresh != trial->due_refresh)
        invalidate_trial(trial, FAULT_WRONG_DURATION);
    else if (!start->trusted || !flip->trusted || !matches_count)
        invalidate_trial(trial, FAULT_UNCERTAIN_FLIP);
}

static bool has_stimulus(const TrialSpec *spec)
{
    for (int i = 0; i < spec->phase_count; i++)
        if (spec->phases[i].scene.has_stimulus)
            return true;
    return false;
}

/* Opens the window that begins with the phase, and sets the end of one that ends with it. */
static void update_window(Trial *trial, const Phase *phase, const Flip *flip)
{
    const TrialSpec *spec = &trial->spec;
    int response = find_response(trial, phase);
    if (response < 0)
        return;
    ResponseCollector *collector = &trial->collectors[response];
    int64_t onset_ns = flip->time_ns + spec->scan_delay_ns;
    if (get_index(trial, phase) == spec->responses[response].first_phase) {
        collector_open(collector, onset_ns);
        if (!flip->trusted)
            invalidate_trial(trial, FAULT_UNCERTAIN_FLIP);
        if (response == spec->main_response && !has_stimulus(spec))
            trial->record.onset_ns = onset_ns;
    }
    if (get_index(trial, phase) == spec->responses[response].last_phase)
        collector->closes_ns =
            MIN(collector->closes_ns, onset_ns + phase->frames * spec->period_ns);
}

static void begin_phase(Trial *trial, const Flip *flip)
{
    const Phase *phase = trial->drawn;
    TrialRecord *record = &trial->record;
    record->phases[record->phase_count++] =
        (LoggedPhase){.phase = phase, .first_flip = record->flip_count, .frames = -1};
    trial->showing = phase;
    trial->is_fixated = false;
    trial->due_refresh = flip->refresh + phase->frames;
    if (phase->scene.has_stimulus && !record->onset_ns)
        record->onset_ns = flip->time_ns + trial->spec.scan_delay_ns;
    /* The display does not trust a flip that reached the wrong eye. */
    if (phase->alternates_eyes && is_timed(trial, phase) && !flip->trusted)
        invalidate_trial(trial, FAULT_UNCERTAIN_FLIP);
    update_window(trial, phase, flip);
}

/* In an animated phase, each frame must be up for the one refresh that it was drawn for. */
static void check_animation(Trial *trial, const Flip *flip)
{
    const Phase *phase = trial->showing;
    if (!is_timed(trial, phase) || is_wait_over(trial, phase) || !phase_is_animated(phase))
        return;
    if (flip->refresh != get_next_refresh(&trial->record))
        invalidate_trial(trial, FAULT_MISSED_REFRESH);
    else if (!flip->trusted)
        invalidate_trial(trial, FAULT_UNCERTAIN_FLIP);
}

void trial_handle_flip(Trial *trial, const Flip *flip)
{
    TrialRecord *record = &trial->record;
    bool begins_phase = trial->drawn != trial->showing;
    if (trial->showing && begins_phase)
        end_phase(trial, flip);
    if (trial->showing)
        check_animation(trial, flip);
    if (begins_phase)
        begin_phase(trial, flip);
    record->frames[record->flip_count] = trial->frame;
    record->flips[record->flip_count++] = *flip;
}

int trial_get_open_response(const Trial *trial)
{
    int response = find_response(trial, trial->showing);
    return response < 0 || trial->collectors[response].is_complete ? -1 : response;
}

int trial_find_hit(const Trial *trial, float x, float y)
{
    int response = trial_get_open_response(trial);
    return response < 0 ? -1
                        : collector_find_hit(&trial->collectors[response], &trial->scene, x, y);
}

/* After a stall, two devices' pending presses can be delivered out of order. The earliest is the
 * answer, but it cannot replace one whose feedback has already been shown. */
static void retract_answer(Trial *trial, ResponseCollector *collector)
{
    TrialRecord *record = &trial->record;
    if (trial->is_over || !is_timed(trial, trial->showing)) {
        invalidate_trial(trial, FAULT_UNCERTAIN_KEY);
        return;
    }
    for (LoggedKey *key = record->keys; key < record->keys + record->key_count; key++)
        if (key->role == KEY_ROLE_ANSWER &&
            key->input.time_ns == collector->config.response->time_ns)
            key->role = key->input.kind == INPUT_PRESS ? KEY_ROLE_LATE : KEY_ROLE_RELEASE;
    collector_retract_answer(collector);
}

/* An event that one response takes may be early or late for the others. */
static int rank_role(KeyRole role)
{
    static const int ranks[] = {[KEY_ROLE_UNBOUND] = 0, [KEY_ROLE_EARLY] = 1,
                                [KEY_ROLE_LATE] = 2,    [KEY_ROLE_RELEASE] = 3,
                                [KEY_ROLE_ENTRY] = 3,   [KEY_ROLE_ANSWER] = 4};
    return ranks[role];
}

static KeyRole dispatch_input(Trial *trial, const InputEvent *input)
{
    const TrialSpec *spec = &trial->spec;
    KeyRole role = input->kind == INPUT_RELEASE ? KEY_ROLE_RELEASE : KEY_ROLE_UNBOUND;
    for (int i = 0; i < spec->response_count; i++) {
        ResponseCollector *collector = &trial->collectors[i];
        if (collector_precedes_answer(collector, input))
            retract_answer(trial, collector);
        /* From now on no event is an answer. */
        collector->is_complete |= trial->is_over;
        /* A click that is delivered after its window pointed at the window's last phase. */
        const Scene *scene = find_response(trial, trial->showing) == i
                                 ? &trial->scene
                                 : &spec->phases[spec->responses[i].last_phase].scene;
        KeyRole candidate = collector_handle_input(collector, input, scene);
        if (rank_role(candidate) > rank_role(role))
            role = candidate;
    }
    return role;
}

void trial_handle_input(Trial *trial, const InputEvent *input)
{
    TrialRecord *record = &trial->record;
    if (input->kind == INPUT_FAULT) {
        interrupt_trial(trial, input->fault);
        return;
    }
    if (input->kind == INPUT_MOVE) {
        trial->frame.inputs.mouse_x = input->x;
        trial->frame.inputs.mouse_y = input->y;
    }
    bool is_logged = (input->kind == INPUT_PRESS || input->kind == INPUT_RELEASE) &&
                     record->flip_count > 0 && input->time_ns >= record->flips[0].time_ns;
    if (is_logged && record->key_count == TRIAL_MAX_KEYS) {
        interrupt_trial(trial, FAULT_KEYS_LOST);
        return;
    }
    KeyRole role = dispatch_input(trial, input);
    if (is_logged)
        record->keys[record->key_count++] = (LoggedKey){.input = *input, .role = role};
    if (input->kind == INPUT_PRESS && input->key == KEY_ESC)
        interrupt_trial(trial, FAULT_PAUSED);
}
