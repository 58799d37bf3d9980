/* The key queue, and the decoding of evdev's events. */
#include "base/clock.h"
#include "input/composer.h"
#include "input/evdev.h"
#include "input/keyboard_layout.h"

#include <fcntl.h>
#include <linux/input.h>
#include <unistd.h>

#define MS(count) ((int64_t)((count) * 1e6))

static void assert_next_key(KeyQueue *queue, InputKind kind, int64_t time_ns, TimeSource source)
{
    InputEvent event;
    g_assert_true(key_queue_pop(queue, &event));
    g_assert_cmpint(event.kind, ==, kind);
    g_assert_cmpint(event.time_ns, ==, time_ns);
    g_assert_cmpint(event.source, ==, source);
}

static void assert_next_fault(KeyQueue *queue, Fault fault)
{
    InputEvent event;
    g_assert_true(key_queue_pop(queue, &event));
    g_assert_cmpint(event.fault, ==, fault);
}

static void assert_empty(KeyQueue *queue)
{
    g_assert_false(key_queue_pop(queue, &(InputEvent){}));
}

/* A press, and its release 30 ms later. */
static void record_keystroke(KeyQueue *queue, KernelKeyState state, int key, int64_t time_ns)
{
    key_queue_record_kernel_key(
        queue, (KernelKey){.state = state, .key = key, .is_pressed = true, .time_ns = time_ns});
    key_queue_record_kernel_key(
        queue, (KernelKey){.state = state, .key = key, .time_ns = time_ns + MS(30)});
}

static void test_auto_repeat_is_dropped(KeyQueue *queue, const void *)
{
    for (uint32_t ms = 10; ms < 15; ms++)
        key_queue_push_server_key(queue, KEY_LEFT, true, ms, MS(ms + 0.6));
    key_queue_push_server_key(queue, KEY_LEFT, false, 20, MS(20.6));
    assert_next_key(queue, INPUT_PRESS, MS(10.6), SOURCE_ARRIVAL);
    assert_next_key(queue, INPUT_RELEASE, MS(20.6), SOURCE_ARRIVAL);
    assert_empty(queue);
}

static void test_late_arrival_uses_server_time(KeyQueue *queue, const void *)
{
    /* The server's 32-bit timestamp wraps between the second press and its arrival. */
    int64_t wrap_ns = (INT64_C(1) << 32) * NS_PER_MS;
    key_queue_push_server_key(queue, KEY_A, true, UINT32_MAX - 99, wrap_ns - MS(99.7));
    key_queue_push_server_key(queue, KEY_B, true, UINT32_MAX - 9, wrap_ns + MS(80));
    assert_next_key(queue, INPUT_PRESS, wrap_ns - MS(99.7), SOURCE_ARRIVAL);
    assert_next_key(queue, INPUT_PRESS, wrap_ns - MS(9.5), SOURCE_SERVER);
}

static void test_foreign_server_clock_is_ignored(KeyQueue *queue, const void *)
{
    key_queue_push_server_key(queue, KEY_A, true, 4000, MS(4250));
    key_queue_push_server_key(queue, KEY_B, true, 9000, MS(4300));
    assert_next_key(queue, INPUT_PRESS, MS(4250), SOURCE_ARRIVAL);
    assert_next_key(queue, INPUT_PRESS, MS(4300), SOURCE_ARRIVAL);
}

static void test_unconfirmed_key_is_never_delivered(KeyQueue *queue, const void *)
{
    record_keystroke(queue, KERNEL_KEY_UNCONFIRMED, KEY_P, MS(10));
    key_queue_flush_direct_keys(queue, true);
    assert_empty(queue);
    g_assert_cmpint(queue->undelivered_ns[KEY_P], ==, MS(10));
    /* Nor does it lend its time to the same key, typed much later on another keyboard. */
    key_queue_push_server_key(queue, KEY_P, true, 5000, MS(5000.4));
    assert_next_key(queue, INPUT_PRESS, MS(5000.4), SOURCE_ARRIVAL);
    assert_empty(queue);
}

static void test_confirmed_key_has_kernel_time(KeyQueue *queue, const void *)
{
    /* The server was stalled, and stamps both events when it resumes. */
    record_keystroke(queue, KERNEL_KEY_UNCONFIRMED, BTN_LEFT, MS(10.25));
    key_queue_push_server_key(queue, BTN_LEFT, true, 400, MS(400.2));
    key_queue_push_server_key(queue, BTN_LEFT, false, 400, MS(400.2));
    assert_next_key(queue, INPUT_PRESS, MS(10.25), SOURCE_EVDEV);
    assert_next_key(queue, INPUT_RELEASE, MS(40.25), SOURCE_EVDEV);
    g_assert_cmpint(queue->undelivered_ns[BTN_LEFT], ==, 0);
    assert_empty(queue);
}

static void test_backlog_is_matched_in_order(KeyQueue *queue, const void *)
{
    /* This process was stalled, and reads two keystrokes at once. */
    record_keystroke(queue, KERNEL_KEY_UNCONFIRMED, KEY_A, MS(10.25));
    record_keystroke(queue, KERNEL_KEY_UNCONFIRMED, KEY_A, MS(200.25));
    const uint32_t times_ms[] = {10, 40, 200, 230};
    for (int i = 0; i < 4; i++) {
        key_queue_push_server_key(queue, KEY_A, i % 2 == 0, times_ms[i], MS(500));
        assert_next_key(queue, i % 2 ? INPUT_RELEASE : INPUT_PRESS, MS(times_ms[i] + 0.25),
                        SOURCE_EVDEV);
    }
}

static void test_ambiguous_match_uses_arrival(KeyQueue *queue, const void *)
{
    queue->server_clock_is_monotonic = true;
    record_keystroke(queue, KERNEL_KEY_UNCONFIRMED, KEY_A, MS(10));
    record_keystroke(queue, KERNEL_KEY_UNCONFIRMED, KEY_A, MS(200));
    key_queue_push_server_key(queue, KEY_A, true, 400, MS(405));
    assert_next_key(queue, INPUT_PRESS, MS(405), SOURCE_ARRIVAL);
    /* The first press was lost, unless the server was stalled and sends another. */
    g_assert_cmpint(queue->undelivered_ns[KEY_A], ==, MS(10));
    key_queue_push_server_key(queue, KEY_A, true, 400, MS(405));
    g_assert_cmpint(queue->undelivered_ns[KEY_A], ==, 0);
}

static void test_direct_key_is_delivered_once(KeyQueue *queue, const void *)
{
    record_keystroke(queue, KERNEL_KEY_DIRECT, KEY_1, MS(10));
    key_queue_flush_direct_keys(queue, true);
    key_queue_push_server_key(queue, KEY_1, true, 10, MS(90.1));
    key_queue_push_server_key(queue, KEY_1, false, 40, MS(90.1));
    assert_next_key(queue, INPUT_PRESS, MS(10), SOURCE_EVDEV);
    assert_next_key(queue, INPUT_RELEASE, MS(40), SOURCE_EVDEV);
    assert_empty(queue);
}

static void test_devices_are_merged_by_time(KeyQueue *queue, const void *)
{
    record_keystroke(queue, KERNEL_KEY_DIRECT, KEY_LEFT, MS(200));
    record_keystroke(queue, KERNEL_KEY_DIRECT, BTN_LEFT, MS(100));
    key_queue_flush_direct_keys(queue, true);
    assert_next_key(queue, INPUT_PRESS, MS(100), SOURCE_EVDEV);
    assert_next_key(queue, INPUT_RELEASE, MS(130), SOURCE_EVDEV);
    assert_next_key(queue, INPUT_PRESS, MS(200), SOURCE_EVDEV);
}

static void test_direct_key_needs_focus(KeyQueue *queue, const void *)
{
    record_keystroke(queue, KERNEL_KEY_DIRECT, KEY_1, MS(10));
    key_queue_flush_direct_keys(queue, false);
    key_queue_flush_direct_keys(queue, true);
    assert_empty(queue);
}

static void test_overflow_is_a_fault(KeyQueue *queue, const void *)
{
    for (uint32_t i = 0; i <= KEY_QUEUE_CAPACITY; i++)
        key_queue_push_server_key(queue, KEY_A, i % 2 == 0, i, i * NS_PER_MS);
    for (int i = 0; i < KEY_QUEUE_CAPACITY; i++)
        assert_next_key(queue, i % 2 ? INPUT_RELEASE : INPUT_PRESS, i * NS_PER_MS, SOURCE_ARRIVAL);
    assert_next_fault(queue, FAULT_KEYS_LOST);
    assert_empty(queue);

    for (int i = 0; i <= KEY_QUEUE_KERNEL_CAPACITY / 2; i++)
        record_keystroke(queue, KERNEL_KEY_DIRECT, KEY_A, MS(100 * i));
    assert_next_fault(queue, FAULT_KEYS_LOST);
}

static void test_evdev_events_are_decoded(KeyQueue *queue, const void *)
{
    const struct input_event events[] = {
        {{7, 250}, EV_MSC, MSC_SCAN, 458832}, {{7, 250}, EV_KEY, KEY_LEFT, 1},
        {{7, 250}, EV_SYN, SYN_REPORT, 0},    {{8, 0}, EV_KEY, KEY_LEFT, 2},
        {{9, 0}, EV_KEY, KEY_LEFT, 0},        {{9, 5}, EV_SYN, SYN_DROPPED, 0},
    };
    int pipe_fds[2];
    g_assert_cmpint(pipe2(pipe_fds, O_NONBLOCK), ==, 0);
    g_assert_cmpint(write(pipe_fds[1], events, sizeof events), ==, sizeof events);
    g_assert_true(evdev_read_events(pipe_fds[0], queue, KERNEL_KEY_DIRECT));
    key_queue_flush_direct_keys(queue, true);
    assert_next_fault(queue, FAULT_KEYS_LOST);
    assert_next_key(queue, INPUT_PRESS, 7'000'250'000, SOURCE_EVDEV);
    assert_next_key(queue, INPUT_RELEASE, 9'000'000'000, SOURCE_EVDEV);
    assert_empty(queue);
    close(pipe_fds[1]);
    g_assert_false(evdev_read_events(pipe_fds[0], queue, KERNEL_KEY_DIRECT));
    close(pipe_fds[0]);
}

/* A 1,000 Hz mouse for 20 s, during which the display thread takes nothing. */
static void test_motion_never_displaces_a_key(KeyQueue *queue, const void *)
{
    for (int ms = 1; ms <= 20000; ms++) {
        key_queue_move_pointer(queue, (PointerPosition){.x = (float)ms}, MS(ms));
        if (ms == 15000)
            key_queue_push_server_key(queue, BTN_LEFT, true, 15000, MS(15000.6));
        key_queue_flush_move(queue);
    }
    InputEvent event;
    InputEvent previous = {};
    while (key_queue_pop(queue, &event) && event.kind == INPUT_MOVE)
        previous = event;
    g_assert_cmpint(event.kind, ==, INPUT_PRESS);
    g_assert_cmpfloat(event.x, ==, 15000);
    g_assert_cmpfloat(previous.x, ==, 15000);
    assert_empty(queue);
    key_queue_flush_move(queue);
    g_assert_true(key_queue_pop(queue, &event));
    g_assert_cmpfloat(event.x, ==, 20000);
}

static void test_evdev_motion_stays_on_the_screen(KeyQueue *queue, const void *)
{
    const struct input_event events[] = {
        {{7, 0}, EV_REL, REL_X, 900},   {{7, 0}, EV_REL, REL_Y, -5},
        {{7, 1}, EV_REL, REL_X, -39},   {{7, 1}, EV_REL, REL_Y, 20},
        {{7, 2}, EV_REL, REL_WHEEL, 1}, {{7, 3}, EV_KEY, BTN_LEFT, 1},
        {{7, 4}, EV_REL, REL_X, -100},
    };
    queue->screen_width = 640;
    queue->screen_height = 480;
    int pipe_fds[2];
    g_assert_cmpint(pipe2(pipe_fds, O_NONBLOCK), ==, 0);
    g_assert_cmpint(write(pipe_fds[1], events, sizeof events), ==, sizeof events);
    g_assert_true(evdev_read_events(pipe_fds[0], queue, KERNEL_KEY_DIRECT));
    key_queue_flush_direct_keys(queue, true);
    InputEvent event;
    while (key_queue_pop(queue, &event) && event.kind == INPUT_MOVE) {
    }
    g_assert_cmpint(event.time_ns, ==, 7'000'003'000);
    g_assert_cmpfloat(event.x, ==, 600);
    g_assert_cmpfloat(event.y, ==, 20);
    close(pipe_fds[0]);
    close(pipe_fds[1]);
}

static void test_console_layout_types_with_modifiers_and_dead_keys(void)
{
    g_setenv("XKB_DEFAULT_LAYOUT", "de", true);
    KeyboardLayout *layout = keyboard_layout_new_for_console();
    Composer *composer = composer_new();
    g_assert_cmpuint(composer_feed_keysym(composer, keyboard_layout_get_keysym(layout, KEY_EQUAL)),
                     ==, 0);
    keyboard_layout_update_key(layout, KEY_LEFTSHIFT, true);
    g_assert_cmpuint(composer_feed_keysym(composer, keyboard_layout_get_keysym(layout, KEY_E)), ==,
                     U'É');
    keyboard_layout_update_key(layout, KEY_LEFTSHIFT, false);
    keyboard_layout_update_key(layout, KEY_RIGHTALT, true);
    g_assert_cmpuint(composer_feed_keysym(composer, keyboard_layout_get_keysym(layout, KEY_E)), ==,
                     U'€');
    composer_free(composer);
    keyboard_layout_free(layout);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
#define ADD(test) g_test_add("/" #test, KeyQueue, NULL, NULL, test, NULL)
    ADD(test_auto_repeat_is_dropped);
    ADD(test_late_arrival_uses_server_time);
    ADD(test_foreign_server_clock_is_ignored);
    ADD(test_unconfirmed_key_is_never_delivered);
    ADD(test_confirmed_key_has_kernel_time);
    ADD(test_backlog_is_matched_in_order);
    ADD(test_ambiguous_match_uses_arrival);
    ADD(test_direct_key_is_delivered_once);
    ADD(test_devices_are_merged_by_time);
    ADD(test_direct_key_needs_focus);
    ADD(test_overflow_is_a_fault);
    ADD(test_evdev_events_are_decoded);
    ADD(test_motion_never_displaces_a_key);
    ADD(test_evdev_motion_stays_on_the_screen);
    g_test_add_func("/test_console_layout_types_with_modifiers_and_dead_keys",
                    test_console_layout_types_with_modifiers_and_dead_keys);
    return g_test_run();
}
