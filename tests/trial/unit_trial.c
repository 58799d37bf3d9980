/* The trial machine and frame loop on a virtual display. Expected values come from the times at
 * which the display showed each scene, not from the machine. */
#include "base/clock.h"
#include "base/random.h"
#include "display/virtual_display.h"
#include "session/frame_loop.h"

#include <linux/input-event-codes.h>

/* A scene's background identifies its phase. */
enum { FIXATION, STIMULUS, RESPONSE, CORRECT, WRONG, TIMEOUT, END, PHASE_COUNT };

static constexpr int64_t PERIOD_NS = 10 * NS_PER_MS;

typedef struct {
    TrialSpec spec;
    Trial *trial;
    DisplayDevice *display;
    int64_t onsets_ns[PHASE_COUNT]; /* when each phase first appeared; 0 if it did not */
    int flip_counts[PHASE_COUNT];
    uint32_t last_stimulus_seed;
    InputEvent script[8]; /* times count from the stimulus's flip */
    int script_length;
    double fault_rate;
    int stalled_phase, stalled_flip,
        stall_frames; /* one flip that comes late; flips count from 1 */
    Random random;
    int64_t last_flip_ns;
} Fixture;

static Phase create_phase(int identity, int frames)
{
    return (Phase){
        .name = "phase",
        .frames = frames,
        .until_response = identity == RESPONSE,
        .scene = {.background = rgb_from_gray(identity), .has_stimulus = identity == STIMULUS}};
}

static void delay_flip(PresentFeedback *feedback, int64_t period_ns, int frames)
{
    feedback->time_ns += frames * period_ns;
    feedback->counter += (uint32_t)frames;
}

/* Drops refreshes, flips twice in one, or reports a time between two. */
static void inject_fault(Fixture *fixture, PresentFeedback *feedback)
{
    int64_t period_ns = fixture->spec.period_ns;
    double draw = random_uniform(&fixture->random) / fixture->fault_rate;
    if (draw < 1.0 / 3) {
        delay_flip(feedback, period_ns, 1 + (int)random_below(&fixture->random, 3));
    } else if (draw < 2.0 / 3 && fixture->last_flip_ns) {
        feedback->time_ns = fixture->last_flip_ns + NS_PER_US;
        feedback->counter--;
    } else if (draw < 1) {
        feedback->time_ns +=
            (int64_t)((0.3 + 0.4 * random_uniform(&fixture->random)) * (double)period_ns);
    }
}

static void watch_frame(void *context, DisplayDevice *display, const Scene *scene,
                        PresentFeedback *feedback)
{
    Fixture *fixture = context;
    int phase = (int)scene->background.g;
    if (fixture->fault_rate > 0)
        inject_fault(fixture, feedback);
    if (++fixture->flip_counts[phase] == fixture->stalled_flip && phase == fixture->stalled_phase)
        delay_flip(feedback, fixture->spec.period_ns, fixture->stall_frames);
    fixture->last_flip_ns = feedback->time_ns;
    if (phase == STIMULUS)
        fixture->last_stimulus_seed = scene->noise_seed;
    if (fixture->onsets_ns[phase])
        return;
    fixture->onsets_ns[phase] = feedback->time_ns;
    for (int i = 0; phase == STIMULUS && i < fixture->script_length; i++) {
        InputEvent input = fixture->script[i];
        input.time_ns += feedback->time_ns;
        virtual_display_push_input(display, &input);
    }
}

static void initialize_fixture(Fixture *fixture, int64_t period_ns)
{
    /* The display's 32-bit counter wraps a few frames in. */
    VirtualDisplayConfig config = {.period_ns = period_ns,
                                   .last_refresh = UINT32_MAX - 22,
                                   .on_frame = watch_frame,
                                   .context = fixture};
    *fixture = (Fixture){
        .spec = {.phases = {create_phase(FIXATION, 20), create_phase(STIMULUS, 6),
                            create_phase(RESPONSE, 30)},
                 .phase_count = 3,
                 .end_phase = create_phase(END, TRIAL_END_FRAMES),
                 .feedback = {create_phase(CORRECT, 9), create_phase(WRONG, 9),
                              create_phase(TIMEOUT, 12)},
                 .responses = {{.first_phase = STIMULUS,
                                .last_phase = RESPONSE,
                                .choices = {{.key = KEY_LEFT}, {.key = KEY_RIGHT}},
                                .choice_count = 2,
                                .target = {.kind = TARGET_CHOICE}}},
                 .response_count = 1,
                 .period_ns = period_ns},
        .stall_frames = 3,
        .trial = trial_new(),
        .display = virtual_display_new(&config),
    };
}

static void set_up(Fixture *fixture, const void *)
{
    initialize_fixture(fixture, PERIOD_NS);
}

static void tear_down(Fixture *fixture, const void *)
{
    display_free(fixture->display);
    trial_free(fixture->trial);
    trial_spec_clear(&fixture->spec);
}

static void press_key(Fixture *fixture, int key, double ms)
{
    fixture->script[fixture->script_length++] = (InputEvent){
        .kind = INPUT_PRESS, .key = key, .time_ns = (int64_t)(ms * 1e6), .source = SOURCE_EVDEV};
}

static const TrialRecord *run_trial(Fixture *fixture)
{
    for (int i = 0; i < PHASE_COUNT; i++) {
        fixture->onsets_ns[i] = 0;
        fixture->flip_counts[i] = 0;
    }
    trial_start(fixture->trial, &fixture->spec);
    g_autoptr(Peripherals) peripherals = peripherals_new_empty();
    frame_loop_run(fixture->display, peripherals, fixture->trial);
    fixture->script_length = 0;
    return trial_get_record(fixture->trial);
}

static void stall_flip(Fixture *fixture, int phase, int flip)
{
    fixture->stalled_phase = phase;
    fixture->stalled_flip = flip;
}

static void answer_ends_the_wait(Fixture *fixture, const void *)
{
    press_key(fixture, KEY_LEFT, 204);
    const TrialRecord *record = run_trial(fixture);
    g_assert_cmpint(record->fault, ==, FAULT_NONE);
    g_assert_cmpint(record->responses[0].choice, ==, 0);
    g_assert_cmpint(record->responses[0].time_ns - record->onset_ns, ==, 204 * NS_PER_MS);
    g_assert_cmpint(fixture->flip_counts[FIXATION], ==, 20);
    g_assert_cmpint(fixture->flip_counts[STIMULUS], ==, 6);
    g_assert_cmpint(fixture->onsets_ns[CORRECT] - fixture->onsets_ns[STIMULUS], ==,
                    220 * NS_PER_MS);
    g_assert_cmpint(fixture->flip_counts[CORRECT], ==, 9);
    g_assert_cmpint(record->flip_count, ==, 20 + 22 + 9);
}

static void answer_does_not_shorten_the_stimulus(Fixture *fixture, const void *)
{
    press_key(fixture, KEY_RIGHT, 12);
    const TrialRecord *record = run_trial(fixture);
    g_assert_cmpint(record->responses[0].choice, ==, 1);
    g_assert_cmpint(record->stimulus_frames, ==, 6);
    g_assert_cmpint(fixture->flip_counts[STIMULUS], ==, 6);
    g_assert_cmpint(fixture->flip_counts[RESPONSE], ==, 0);
    g_assert_cmpint(fixture->flip_counts[WRONG], ==, 9);
}

static void presses_are_classified_by_their_time(Fixture *fixture, const void *)
{
    /* All of these arrive after the stimulus's flip. The first is from before the trial. */
    fixture->spec.scan_delay_ns = 5 * NS_PER_MS;
    press_key(fixture, KEY_P, -200.1);
    press_key(fixture, KEY_RIGHT, -200);
    press_key(fixture, KEY_RIGHT, 4.9);
    press_key(fixture, KEY_A, 50);
    press_key(fixture, KEY_LEFT, 100);
    press_key(fixture, KEY_RIGHT, 101);
    const TrialRecord *record = run_trial(fixture);
    const KeyRole roles[] = {KEY_ROLE_EARLY, KEY_ROLE_EARLY, KEY_ROLE_UNBOUND, KEY_ROLE_ANSWER,
                             KEY_ROLE_LATE};
    g_assert_cmpint(record->key_count, ==, 5);
    for (int i = 0; i < 5; i++)
        g_assert_cmpint(record->keys[i].role, ==, roles[i]);
    g_assert_cmpint(record->responses[0].time_ns - record->onset_ns, ==, 95 * NS_PER_MS);
}

static void answers_count_from_the_last_interval(Fixture *fixture, const void *)
{
    /* Two intervals of 60 ms, 200 ms apart. */
    Phase *phases = fixture->spec.phases;
    phases[4] = phases[RESPONSE];
    phases[3] = phases[STIMULUS];
    phases[2] = phases[FIXATION];
    fixture->spec.phase_count = 5;
    fixture->spec.responses[0].first_phase = 3;
    fixture->spec.responses[0].last_phase = 4;
    press_key(fixture, KEY_RIGHT, 30);
    press_key(fixture, KEY_RIGHT, 259.9);
    press_key(fixture, KEY_LEFT, 260);
    const TrialRecord *record = run_trial(fixture);
    g_assert_cmpint(record->keys[0].role, ==, KEY_ROLE_EARLY);
    g_assert_cmpint(record->keys[1].role, ==, KEY_ROLE_EARLY);
    g_assert_cmpint(record->responses[0].choice, ==, 0);
    g_assert_cmpint(record->responses[0].time_ns - record->onset_ns, ==, 260 * NS_PER_MS);
}

static void window_closes_by_the_clock(Fixture *fixture, const void *)
{
    press_key(fixture, KEY_LEFT, 359.9);
    const TrialRecord *record = run_trial(fixture);
    g_assert_cmpint(record->responses[0].choice, ==, 0);
    g_assert_false(record->timed_out);
    g_assert_cmpint(fixture->flip_counts[TIMEOUT], ==, 0);
    g_assert_cmpint(fixture->flip_counts[CORRECT], ==, 9);

    press_key(fixture, KEY_LEFT, 360);
    record = run_trial(fixture);
    g_assert_true(record->timed_out);
    g_assert_cmpint(record->fault, ==, FAULT_NONE);
    g_assert_cmpint(record->keys[0].role, ==, KEY_ROLE_LATE);
    g_assert_cmpint(fixture->flip_counts[TIMEOUT], ==, 12);
}

static void escape_voids_only_before_feedback(Fixture *fixture, const void *)
{
    press_key(fixture, KEY_ESC, 100);
    const TrialRecord *record = run_trial(fixture);
    g_assert_cmpint(record->fault, ==, FAULT_PAUSED);
    g_assert_false(record->timed_out);

    press_key(fixture, KEY_LEFT, 100);
    press_key(fixture, KEY_ESC, 150);
    record = run_trial(fixture);
    g_assert_cmpint(record->fault, ==, FAULT_NONE);
    g_assert_cmpint(record->pause, ==, FAULT_PAUSED);
}

static void fault_found_afterwards_voids(Fixture *fixture, const void *)
{
    press_key(fixture, KEY_LEFT, 100);
    const TrialRecord *record = run_trial(fixture);
    trial_handle_input(fixture->trial,
                       &(InputEvent){.kind = INPUT_FAULT, .fault = FAULT_GAMMA_CHANGED});
    g_assert_cmpint(record->fault, ==, FAULT_GAMMA_CHANGED);
    g_assert_cmpint(record->pause, ==, FAULT_GAMMA_CHANGED);
}

static void key_in_a_stall_needs_a_better_clock(Fixture *fixture, const void *)
{
    const TimeSource sources[] = {SOURCE_ARRIVAL, SOURCE_SERVER, SOURCE_EVDEV};
    stall_flip(fixture, RESPONSE, 5);
    for (int i = 0; i < 3; i++) {
        press_key(fixture, KEY_LEFT, 129.9);
        fixture->script[0].source = sources[i];
        g_assert_cmpint(run_trial(fixture)->fault, ==, i == 0 ? FAULT_UNCERTAIN_KEY : FAULT_NONE);
    }
}

static void foreperiod_is_exact(Fixture *fixture, const void *)
{
    stall_flip(fixture, FIXATION, 5);
    g_assert_cmpint(run_trial(fixture)->fault, ==, FAULT_NONE);
    g_assert_cmpint(fixture->onsets_ns[STIMULUS] - fixture->onsets_ns[FIXATION], ==,
                    20 * PERIOD_NS);
    stall_flip(fixture, STIMULUS, 1);
    fixture->stall_frames = 1;
    g_assert_cmpint(run_trial(fixture)->fault, ==, FAULT_WRONG_DURATION);
}

static void missed_refresh_voids_only_a_changing_picture(Fixture *fixture, const void *)
{
    Phase *stimulus = &fixture->spec.phases[STIMULUS];
    scene_add_shape(&stimulus->scene, (Shape){.kind = SHAPE_PATTERN});
    stimulus->scene.dither = true;
    run_trial(fixture);
    uint32_t undisturbed_seed = fixture->last_stimulus_seed;
    stall_flip(fixture, STIMULUS, 2);
    g_assert_cmpint(run_trial(fixture)->fault, ==, FAULT_NONE);
    g_assert_cmpint(fixture->flip_counts[STIMULUS], ==, 3);
    /* Frames are keyed by refresh, so the last is the same. */
    g_assert_cmpuint(fixture->last_stimulus_seed, ==, undisturbed_seed);

    stimulus->jiggle_px = 1;
    g_assert_cmpint(run_trial(fixture)->fault, ==, FAULT_MISSED_REFRESH);
    stimulus->jiggle_px = 0;
    stimulus->scene.shapes[0].pattern.is_dynamic = true;
    g_assert_cmpint(run_trial(fixture)->fault, ==, FAULT_MISSED_REFRESH);

    /* A mask that is up until the answer counts too, but feedback does not. */
    scene_add_shape(&fixture->spec.phases[RESPONSE].scene, stimulus->scene.shapes[0]);
    stall_flip(fixture, RESPONSE, 4);
    g_assert_cmpint(run_trial(fixture)->fault, ==, FAULT_MISSED_REFRESH);
    scene_add_shape(&fixture->spec.feedback[OUTCOME_TIMEOUT].scene, stimulus->scene.shapes[0]);
    stall_flip(fixture, TIMEOUT, 4);
    g_assert_cmpint(run_trial(fixture)->fault, ==, FAULT_NONE);
}

static void jiggle_is_seeded_and_bounded(Fixture *fixture, const void *)
{
    Phase *first = &fixture->spec.phases[0];
    first->jiggle_px = 2;
    scene_add_shape(&first->scene, (Shape){.box = {.x = 100, .y = 100}});
    int offset_counts[5] = {};
    for (uint64_t seed = 0; seed < 200; seed++) {
        fixture->spec.seed = seed;
        trial_start(fixture->trial, &fixture->spec);
        Rect box = trial_get_next_scene(fixture->trial)->shapes[0].box;
        trial_start(fixture->trial, &fixture->spec);
        g_assert_cmpfloat(trial_get_next_scene(fixture->trial)->shapes[0].box.y, ==, box.y);
        g_assert_cmpint(abs((int)box.x - 100), <=, 2);
        offset_counts[(int)box.x - 98]++;
    }
    for (int i = 0; i < 5; i++)
        g_assert_cmpint(offset_counts[i], >, 20);
}

/* Dropped, doubled and late flips at five rates: exactly the mistimed trials are void. */
static void mistimed_trials_are_flagged_exactly(void)
{
    const int rates_hz[] = {60, 75, 85, 120, 240};
    int mistimed_count = 0;
    int disturbed_valid_count = 0;
    for (int rate = 0; rate < 5; rate++) {
        g_autofree Fixture *fixture = g_new(Fixture, 1);
        int64_t period_ns = NS_PER_S / rates_hz[rate];
        initialize_fixture(fixture, period_ns);
        fixture->fault_rate = 0.04;
        fixture->random = random_stream(1, "faults", (uint64_t)rate);
        for (int i = 0; i < 20000; i++) {
            double rt_ms = ns_to_ms(period_ns) * 15 * random_uniform(&fixture->random);
            press_key(fixture, KEY_LEFT, rt_ms);
            const TrialRecord *record = run_trial(fixture);
            const int64_t *onsets = fixture->onsets_ns;
            int64_t offset_ns = onsets[RESPONSE] ? onsets[RESPONSE] : onsets[CORRECT];
            bool is_mistimed = onsets[STIMULUS] - onsets[FIXATION] != 20 * period_ns ||
                               onsets[STIMULUS] % period_ns != 0 ||
                               offset_ns - onsets[STIMULUS] != 6 * period_ns;
            g_assert_cmpint(record->fault != FAULT_NONE, ==, is_mistimed);
            g_assert_cmpint(record->responses[0].time_ns - record->onset_ns, ==,
                            (int64_t)(rt_ms * 1e6));
            mistimed_count += is_mistimed;
            disturbed_valid_count += !is_mistimed && fixture->flip_counts[FIXATION] != 20;
        }
        tear_down(fixture, NULL);
    }
    g_test_message("%d mistimed; %d valid despite faults", mistimed_count, disturbed_valid_count);
    g_assert_cmpint(mistimed_count, >, 5000);
    g_assert_cmpint(disturbed_valid_count, >, 5000);
}

/* Returns the expected response. */
static int script_random_presses(Fixture *fixture, Random *random, double window_ms)
{
    static const int keys[] = {KEY_LEFT, KEY_RIGHT, KEY_A};
    int expected = RESPONSE_NO_CHOICE;
    double ms = -5.5;
    for (size_t remaining = random_below(random, 6); remaining > 0; remaining--) {
        int key = (int)random_below(random, 3);
        ms += (double)random_below(random, 80);
        press_key(fixture, keys[key], ms);
        if (expected == RESPONSE_NO_CHOICE && key < 2 && ms >= 0 && ms < window_ms)
            expected = key;
    }
    return expected;
}

/* With any durations, and any keys at any times, the answer is the first response key within the
 * window, every phase that no answer may end has its length, and only one feedback appears. */
static void any_trial_takes_the_first_answer_in_time(void)
{
    int outcome_counts[OUTCOME_COUNT] = {};
    for (uint64_t seed = 0; seed < 3000; seed++) {
        Random random = random_stream(seed, "trials", 0);
        g_autofree Fixture *fixture = g_new(Fixture, 1);
        initialize_fixture(fixture, PERIOD_NS);
        Phase *phases = fixture->spec.phases;
        for (int i = 0; i < 3; i++)
            phases[i].frames = 1 + (int)random_below(&random, 12);
        phases[RESPONSE].until_response = random_below(&random, 2);
        double window_ms =
            ns_to_ms(PERIOD_NS) * (phases[STIMULUS].frames + phases[RESPONSE].frames);
        int expected = script_random_presses(fixture, &random, window_ms);
        const TrialRecord *record = run_trial(fixture);
        g_assert_cmpint(record->fault, ==, FAULT_NONE);
        g_assert_cmpint(record->responses[0].choice, ==, expected);
        g_assert_cmpint(record->timed_out, ==, expected == RESPONSE_NO_CHOICE);
        for (int i = 0; i < 3; i++)
            if (!phases[i].until_response || record->timed_out)
                g_assert_cmpint(fixture->flip_counts[i], ==, phases[i].frames);
        Outcome outcome = record->timed_out ? OUTCOME_TIMEOUT : (Outcome)expected;
        for (Outcome other = 0; other <= OUTCOME_TIMEOUT; other++)
            g_assert_cmpint(fixture->flip_counts[CORRECT + other], ==,
                            other == outcome ? fixture->spec.feedback[outcome].frames : 0);
        outcome_counts[outcome]++;
        tear_down(fixture, NULL);
    }
    for (int i = 0; i <= OUTCOME_TIMEOUT; i++)
        g_assert_cmpint(outcome_counts[i], >, 300);
}

/* Delivers Right at 90 ms and, `delay_frames` later, Left at 80 ms. */
static const TrialRecord *run_with_reordered_presses(Fixture *fixture, int delay_frames)
{
    Trial *trial = fixture->trial;
    trial_start(trial, &fixture->spec);
    const Scene *scene = NULL;
    for (int frame = 0; (scene = trial_get_next_scene(trial)); frame++) {
        Flip flip;
        fixture->display->present(fixture->display, scene, &flip);
        trial_handle_flip(trial, &flip);
        int64_t onset_ns = trial_get_record(trial)->onset_ns;
        InputEvent press = {.kind = INPUT_PRESS, .source = SOURCE_EVDEV};
        if (frame == 30) {
            press.key = KEY_RIGHT;
            press.time_ns = onset_ns + 90 * NS_PER_MS;
            trial_handle_input(trial, &press);
        }
        if (frame == 30 + delay_frames) {
            press.key = KEY_LEFT;
            press.time_ns = onset_ns + 80 * NS_PER_MS;
            trial_handle_input(trial, &press);
        }
    }
    return trial_get_record(trial);
}

static void earliest_press_is_the_answer(Fixture *fixture, const void *)
{
    const TrialRecord *record = run_with_reordered_presses(fixture, 0);
    g_assert_cmpint(record->fault, ==, FAULT_NONE);
    g_assert_cmpint(record->responses[0].choice, ==, 0);
    g_assert_cmpint(record->responses[0].time_ns - record->onset_ns, ==, 80 * NS_PER_MS);
    g_assert_cmpint(record->keys[0].role, ==, KEY_ROLE_LATE);
    g_assert_cmpint(record->keys[1].role, ==, KEY_ROLE_ANSWER);
    g_assert_cmpint(fixture->flip_counts[WRONG], ==, 0);
    g_assert_cmpint(run_with_reordered_presses(fixture, 1)->fault, ==, FAULT_UNCERTAIN_KEY);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
#define ADD(test) g_test_add("/" #test, Fixture, NULL, set_up, test, tear_down)
    ADD(answer_ends_the_wait);
    ADD(answer_does_not_shorten_the_stimulus);
    ADD(presses_are_classified_by_their_time);
    ADD(answers_count_from_the_last_interval);
    ADD(earliest_press_is_the_answer);
    ADD(window_closes_by_the_clock);
    ADD(escape_voids_only_before_feedback);
    ADD(fault_found_afterwards_voids);
    ADD(key_in_a_stall_needs_a_better_clock);
    ADD(foreperiod_is_exact);
    ADD(missed_refresh_voids_only_a_changing_picture);
    ADD(jiggle_is_seeded_and_bounded);
    g_test_add_func("/mistimed_trials_are_flagged_exactly", mistimed_trials_are_flagged_exactly);
    g_test_add_func("/any_trial_takes_the_first_answer_in_time",
                    any_trial_takes_the_first_answer_in_time);
    return g_test_run();
}
