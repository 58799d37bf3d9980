/* The fixation checker and the dwell timer, on samples at 1,000 Hz. */
#include "base/clock.h"
#include "trial/fixation.h"

static const FixationWindow WINDOW = {.center = {.x = 100, .y = -50},
                                      .radius_x = 40,
                                      .radius_y = 20,
                                      .blink_ns = 300 * NS_PER_MS,
                                      .grace_ns = 50 * NS_PER_MS};

/* `script` is runs such as "i20 o5": milliseconds inside, outside, missing, or with no samples
 * (gap). In upper case no window is enforced. Returns the millisecond of the break, or -1. */
static int find_break_ms(const char *script)
{
    FixationChecker checker = {};
    g_auto(GStrv) runs = g_strsplit(script, " ", -1);
    int time_ms = 0;
    for (char **run = runs; *run; run++) {
        char kind = g_ascii_tolower(**run);
        GazeSample sample = {.position = WINDOW.center};
        sample.position.x += kind == 'o' ? 41 : 39;
        if (kind == 'm')
            sample.position.x = NAN;
        int end_ms = time_ms + (int)g_ascii_strtoll(*run + 1, NULL, 10);
        for (; time_ms < end_ms; time_ms++) {
            sample.time_ns = NS_PER_S + time_ms * NS_PER_MS;
            if (kind != 'g' &&
                !fixation_checker_add_sample(&checker, kind == **run ? &WINDOW : NULL, &sample))
                return time_ms;
        }
    }
    return -1;
}

static void test_window_is_an_ellipse(void)
{
    g_assert_true(fixation_window_contains(&WINDOW, (GazePoint){.x = 128, .y = -36}));
    g_assert_false(fixation_window_contains(&WINDOW, (GazePoint){.x = 129, .y = -35}));
    g_assert_false(fixation_window_contains(&WINDOW, (GazePoint){.x = NAN, .y = -50}));
}

static void test_grace_applies_to_each_excursion(void)
{
    g_assert_cmpint(find_break_ms("i10 o50 i1 o50 i10"), ==, -1);
    g_assert_cmpint(find_break_ms("i10 o51 i10"), ==, 61);
}

static void test_blink_and_its_artifacts_are_tolerated(void)
{
    g_assert_cmpint(find_break_ms("i10 o50 m300 o50 i10"), ==, -1);
    g_assert_cmpint(find_break_ms("i10 m301 i10"), ==, 311);
}

static void test_blink_does_not_hide_a_saccade(void)
{
    g_assert_cmpint(find_break_ms("i10 m100 o200"), ==, 211);
    g_assert_cmpint(find_break_ms("i10 o40 m5 o40 m5 o40"), ==, 121);
}

static void test_gap_in_samples_counts_as_blink(void)
{
    g_assert_cmpint(find_break_ms("i10 g200 i10"), ==, -1);
    g_assert_cmpint(find_break_ms("i10 g400 i10"), ==, 410);
    g_assert_cmpint(find_break_ms("i10 g400 I10"), ==, 410);
}

static void test_excursion_is_followed_past_the_window(void)
{
    g_assert_cmpint(find_break_ms("i10 o5 O100"), ==, 61);
    g_assert_cmpint(find_break_ms("i10 o5 O10 I1 O100"), ==, -1);
    g_assert_cmpint(find_break_ms("i10 m5 M1000 O100"), ==, -1);
    g_assert_cmpint(find_break_ms("O500 M500 i10 O500"), ==, -1);
}

static void test_dwell_restarts_on_another_target(void)
{
    DwellTimer timer = {};
    const int targets[] = {0, 0, 1, 1, DWELL_NO_TARGET, 1, 1, 1};
    for (int i = 0; i < (int)G_N_ELEMENTS(targets); i++) {
        bool is_complete =
            dwell_timer_add_sample(&timer, targets[i], (i + 1) * NS_PER_MS, 2 * NS_PER_MS);
        g_assert_cmpint(is_complete, ==, i == 7);
    }
    g_assert_cmpint(timer.entry_ns, ==, 6 * NS_PER_MS);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
#define ADD(test) g_test_add_func("/" #test, test)
    ADD(test_window_is_an_ellipse);
    ADD(test_grace_applies_to_each_excursion);
    ADD(test_blink_and_its_artifacts_are_tolerated);
    ADD(test_blink_does_not_hide_a_saccade);
    ADD(test_gap_in_samples_counts_as_blink);
    ADD(test_excursion_is_followed_past_the_window);
    ADD(test_dwell_restarts_on_another_target);
    return g_test_run();
}
