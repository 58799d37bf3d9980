#include "session/frame_loop.h"

#include "base/clock.h"
#include "trial/input_state.h"

static constexpr int64_t COMMIT_TIMEOUT_NS = 10 * NS_PER_S;

/* The work between trials may upset a flip or two. After so many, the trial is shown anyway, and
 * its own checks void it. */
enum { MAX_UNTRUSTED_FLIPS = 4 };

static void forward_input(DisplayDevice *display, Trial *trial)
{
    InputEvent input;
    while (display_read_input(display, &input))
        trial_handle_input(trial, &input);
}

/* A display server takes some time to adopt a keyboard that is plugged in. Mouse buttons are left
 * out, because it may map one to another. */
static void report_undelivered_presses(DisplayDevice *display, Trial *trial)
{
    for (int key = 1; key_is_on_keyboard(key) && display->get_undelivered_press; key++) {
        int64_t time_ns = display->get_undelivered_press(display, key);
        if (time_ns)
            trial_handle_undelivered_press(trial, key, time_ns);
    }
}

void frame_loop_wait_for_writer(DisplayDevice *display, Peripherals *peripherals, Trial *trial,
                                const TrialWriter *writer, Scene *scene)
{
    int64_t deadline_ns = clock_now_ns() + COMMIT_TIMEOUT_NS;
    int untrusted_count = 0;
    bool is_ready = false;
    while (!trial_get_record(trial)->pause) {
        Flip flip;
        scene->noise_seed++;
        display->present(display, scene, &flip);
        forward_input(display, trial);
        WriterState state = trial_writer_get_state(writer);
        is_ready |=
            state == WRITER_DONE && (flip.trusted || ++untrusted_count == MAX_UNTRUSTED_FLIPS);
        if (is_ready && peripherals_count_down(peripherals, trial, &flip))
            return;
        if (state == WRITER_FAILED || (state == WRITER_BUSY && clock_now_ns() > deadline_ns))
            trial_report_fault(trial, FAULT_NOT_SAVED);
    }
}

const Scene *frame_loop_run(DisplayDevice *display, Peripherals *peripherals, Trial *trial)
{
    const Scene *last_scene = NULL;
    const Scene *scene = NULL;
    peripherals_poll(peripherals, trial);
    while ((scene = trial_get_next_scene(trial))) {
        Flip flip;
        display->present(display, peripherals_complete_scene(peripherals, trial, scene), &flip);
        trial_handle_flip(trial, &flip);
        peripherals_handle_flip(peripherals, trial);
        forward_input(display, trial);
        peripherals_poll(peripherals, trial);
        last_scene = scene;
    }
    trial_report_fault(trial, display->inspect(display));
    report_undelivered_presses(display, trial);
    return last_scene;
}
