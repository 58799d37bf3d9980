/* Responses of each kind on a virtual display, where every time is exact. A trial is a blank of
 * 100 ms and then two phases of 1 s. Times of events count from the onset of the first of those. */
#include "base/clock.h"
#include "display/virtual_display.h"
#include "session/frame_loop.h"

#define MS(count) ((int64_t)((count) * 1e6))

static constexpr int64_t PERIOD_NS = 10 * NS_PER_MS;
static constexpr int64_t ONSET_NS = 11 * PERIOD_NS;

typedef struct {
    TrialSpec spec;
    Trial *trial;
    DisplayDevice *display;
    ResponseSpec *first, *second;
} Fixture;

static void set_up(Fixture *fixture, const void *)
{
    TrialSpec *spec = &fixture->spec;
    const int frames[] = {10, 100, 100};
    for (int i = 0; i < 3; i++)
        spec->phases[spec->phase_count++] = (Phase){.name = "phase", .frames = frames[i]};
    spec->end_phase.frames = TRIAL_END_FRAMES;
    for (int i = 0; i < OUTCOME_COUNT; i++)
        spec->feedback[i].frames = 1;
    for (int i = 0; i < 2; i++)
        spec->responses[spec->response_count++] =
            (ResponseSpec){.first_phase = i + 1,
                           .last_phase = i + 1,
                           .choices = {{.name = "a", .key = KEY_A}, {.name = "b", .key = KEY_B}},
                           .choice_count = 2};
    spec->period_ns = PERIOD_NS;
    spec->view_width = 640;
    spec->view_height = 480;
    fixture->first = &spec->responses[0];
    fixture->second = &spec->responses[1];
    fixture->trial = trial_new();
    fixture->display = virtual_display_new(&(VirtualDisplayConfig){.period_ns = PERIOD_NS});
}

static void tear_down(Fixture *fixture, const void *)
{
    display_free(fixture->display);
    trial_free(fixture->trial);
    trial_spec_clear(&fixture->spec);
}

static void push_event(Fixture *fixture, double ms, InputEvent event)
{
    event.time_ns = ONSET_NS + MS(ms);
    virtual_display_push_input(fixture->display, &event);
}

static void hold_key(Fixture *fixture, int key, double start_ms, double end_ms)
{
    push_event(fixture, start_ms, (InputEvent){.kind = INPUT_PRESS, .key = key});
    push_event(fixture, end_ms, (InputEvent){.kind = INPUT_RELEASE, .key = key});
}

static void wait_in_first_phase(Fixture *fixture)
{
    fixture->spec.phases[1].until_response = true;
    fixture->first->ends_phase = true;
}

static const TrialRecord *run_trial(Fixture *fixture)
{
    trial_start(fixture->trial, &fixture->spec);
    trial_set_input_state(fixture->trial, &fixture->display->input_state);
    g_autoptr(Peripherals) peripherals = peripherals_new_empty();
    frame_loop_run(fixture->display, peripherals, fixture->trial);
    return trial_get_record(fixture->trial);
}

static void adjacent_windows_divide_presses_by_their_times(Fixture *fixture, const void *)
{
    /* Both arrive after the second phase's flip. */
    hold_key(fixture, KEY_A, 999.9, 1500);
    hold_key(fixture, KEY_B, 1000, 1080);
    const TrialRecord *record = run_trial(fixture);
    g_assert_cmpint(record->fault, ==, FAULT_NONE);
    g_assert_cmpint(record->responses[0].choice, ==, 0);
    g_assert_cmpint(record->responses[1].choice, ==, 1);
    g_assert_cmpint(record->responses[1].time_ns - record->responses[1].onset_ns, ==, 0);
    g_assert_cmpint(record->responses[1].duration_ns, ==, MS(80));
}

static void an_answer_ends_only_its_own_wait(Fixture *fixture, const void *)
{
    wait_in_first_phase(fixture);
    fixture->spec.phases[2].until_response = true;
    hold_key(fixture, KEY_A, 295, 300);
    const TrialRecord *record = run_trial(fixture);
    g_assert_cmpint(record->phases[1].frames, ==, 31);
    g_assert_cmpint(record->phases[2].frames, ==, 100);
    g_assert_true(record->responses[1].is_expired);
    g_assert_cmpint(record->outcome, ==, OUTCOME_NEUTRAL);
    g_assert_false(record->timed_out);
}

static void a_wait_without_a_deadline_ends_in_a_pause(Fixture *fixture, const void *)
{
    wait_in_first_phase(fixture);
    fixture->spec.phases[1].is_unlimited = true;
    const TrialRecord *record = run_trial(fixture);
    g_assert_cmpint(record->fault, ==, FAULT_NO_RESPONSE);
    g_assert_cmpint(record->pause, ==, FAULT_NO_RESPONSE);
}

static void holds_are_cut_to_the_window(Fixture *fixture, const void *)
{
    fixture->first->type = RESPONSE_HOLD;
    fixture->display->input_state.pressed_ns[KEY_B] = 1;
    push_event(fixture, 150, (InputEvent){.kind = INPUT_RELEASE, .key = KEY_B});
    hold_key(fixture, KEY_A, -80, -20);
    hold_key(fixture, KEY_A, 100, 400.5);
    hold_key(fixture, KEY_B, 800, 1700);
    const TrialRecord *record = run_trial(fixture);
    const ResponseHold expected[] = {
        {.choice = 1, .end_ns = MS(150), .is_truncated = true},
        {.choice = 0, .start_ns = MS(100), .end_ns = MS(400.5)},
        {.choice = 1, .start_ns = MS(800), .end_ns = MS(1000), .is_truncated = true}};
    g_assert_cmpint(record->hold_log.count, ==, 3);
    for (int i = 0; i < 3; i++) {
        const ResponseHold *hold = &record->hold_log.holds[i];
        g_assert_cmpint(hold->choice, ==, expected[i].choice);
        g_assert_cmpint(hold->start_ns - ONSET_NS, ==, expected[i].start_ns);
        g_assert_cmpint(hold->end_ns - ONSET_NS, ==, expected[i].end_ns);
        g_assert_cmpint(hold->is_truncated, ==, expected[i].is_truncated);
    }
    g_assert_cmpint(record->responses[0].choice, ==, 1);
    g_assert_cmpint(record->responses[0].duration_ns, ==, MS(350));
}

static void holding_nothing_is_no_timeout(Fixture *fixture, const void *)
{
    fixture->first->type = RESPONSE_HOLD;
    g_assert_cmpint(run_trial(fixture)->outcome, ==, OUTCOME_NEUTRAL);
}

static void a_release_ends_the_wait_for_a_hold(Fixture *fixture, const void *)
{
    fixture->first->type = RESPONSE_HOLD;
    wait_in_first_phase(fixture);
    hold_key(fixture, KEY_A, 100, 555);
    const TrialRecord *record = run_trial(fixture);
    g_assert_cmpint(record->phases[1].frames, ==, 57);
    g_assert_cmpint(record->responses[0].duration_ns, ==, MS(455));
    g_assert_false(record->hold_log.holds[0].is_truncated);
}

static void make_adjustment(Fixture *fixture, ResponseScale scale)
{
    scale.decrease_key = KEY_LEFT;
    scale.increase_key = KEY_RIGHT;
    scale.length_px = 100;
    scale.uses_mouse = true;
    fixture->first->type = RESPONSE_ADJUST;
    fixture->first->choice_count = 0;
    fixture->first->scale = scale;
}

static void a_held_key_repeats_and_the_deadline_takes_the_setting(Fixture *fixture, const void *)
{
    /* One step at the press. From 400 ms later, the 100 steps would take 4 s. */
    make_adjustment(fixture, (ResponseScale){.max = 100, .step = 1, .start = 50});
    hold_key(fixture, KEY_RIGHT, 100, 705);
    const Response *response = &run_trial(fixture)->responses[0];
    g_assert_cmpfloat(response->value, ==, 50 + 1 + 6);
    g_assert_cmpint(response->time_ns, ==, ONSET_NS + MS(1000));
    g_assert_cmpint(response->source, ==, SOURCE_DEADLINE);
}

static void a_circular_setting_and_its_error_wrap(Fixture *fixture, const void *)
{
    make_adjustment(
        fixture,
        (ResponseScale){.min = -90, .max = 90, .step = 1, .start = 80, .is_circular = true});
    wait_in_first_phase(fixture);
    fixture->first->target = (ResponseTarget){.kind = TARGET_NUMBER, .number = 88, .tolerance = 10};
    push_event(fixture, -50, (InputEvent){.kind = INPUT_MOVE, .x = 200});
    push_event(fixture, 50, (InputEvent){.kind = INPUT_MOVE, .x = 210});
    hold_key(fixture, BTN_LEFT, 52, 60);
    push_event(fixture, 54, (InputEvent){.kind = INPUT_MOVE, .x = 250});
    fixture->display->input_state.pointer_x = 100;
    const TrialRecord *record = run_trial(fixture);
    g_assert_cmpfloat(record->responses[0].value, ==, -82);
    g_assert_cmpfloat(response_get_error(fixture->first, &record->responses[0]), ==, 10);
    g_assert_cmpint(record->outcome, ==, OUTCOME_CORRECT);
}

static void a_logarithmic_setting_moves_by_ratios(Fixture *fixture, const void *)
{
    make_adjustment(
        fixture,
        (ResponseScale){.min = 0.001, .max = 1, .step = 0.5, .start = 1, .is_logarithmic = true});
    hold_key(fixture, KEY_RIGHT, 10, 20);
    hold_key(fixture, KEY_LEFT, 30, 40);
    hold_key(fixture, KEY_LEFT, 50, 60);
    g_assert_cmpfloat_with_epsilon(run_trial(fixture)->responses[0].value, 0.1, 1e-12);
}

static void text_stops_at_its_max_length(Fixture *fixture, const void *)
{
    *fixture->first = (ResponseSpec){.type = RESPONSE_TEXT,
                                     .first_phase = 1,
                                     .last_phase = 1,
                                     .max_length = 3,
                                     .target = {.kind = TARGET_TEXT, .text = "ЖÄ"}};
    const gunichar characters[] = {'x', 0x436, '\t', 0xE4, 0x20AC, '\b', ' ', 'y'};
    for (int i = 0; i < 8; i++)
        push_event(fixture, 10 * i - 5,
                   (InputEvent){.kind = INPUT_PRESS, .key = KEY_Q, .character = characters[i]});
    const TrialRecord *record = run_trial(fixture);
    g_assert_cmpstr(record->responses[0].text, ==, "жä ");
    g_assert_cmpint(record->outcome, ==, OUTCOME_CORRECT);
}

static int undelivered_key;
static int undelivered_ms;

static int64_t get_undelivered_press(DisplayDevice *, int key)
{
    return key == undelivered_key ? ONSET_NS + MS(undelivered_ms) : 0;
}

static void an_undelivered_press_voids_only_if_it_would_have_counted(Fixture *fixture, const void *)
{
    static const struct {
        int key;
        int ms;
        Fault expected;
    } cases[] = {
        {KEY_B, -50, FAULT_NONE}, {KEY_B, 200, FAULT_KEYS_LOST},  {KEY_C, 200, FAULT_NONE},
        {KEY_B, 400, FAULT_NONE}, {KEY_B, 1500, FAULT_KEYS_LOST}, {KEY_B, 2010, FAULT_NONE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        display_free(fixture->display);
        fixture->display = virtual_display_new(&(VirtualDisplayConfig){.period_ns = PERIOD_NS});
        fixture->display->get_undelivered_press = get_undelivered_press;
        undelivered_key = cases[i].key;
        undelivered_ms = cases[i].ms;
        hold_key(fixture, KEY_A, 300, 350);
        g_assert_cmpint(run_trial(fixture)->fault, ==, cases[i].expected);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
#define ADD(test) g_test_add("/" #test, Fixture, NULL, set_up, test, tear_down)
    ADD(adjacent_windows_divide_presses_by_their_times);
    ADD(an_answer_ends_only_its_own_wait);
    ADD(a_wait_without_a_deadline_ends_in_a_pause);
    ADD(holds_are_cut_to_the_window);
    ADD(holding_nothing_is_no_timeout);
    ADD(a_release_ends_the_wait_for_a_hold);
    ADD(a_held_key_repeats_and_the_deadline_takes_the_setting);
    ADD(a_circular_setting_and_its_error_wrap);
    ADD(a_logarithmic_setting_moves_by_ratios);
    ADD(text_stops_at_its_max_length);
    ADD(an_undelivered_press_voids_only_if_it_would_have_counted);
    return g_test_run();
}
