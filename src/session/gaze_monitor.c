#include "session/gaze_monitor.h"

#include "base/clock.h"

/* Far longer than a blink. */
static constexpr int64_t MAX_EYE_MISSING_NS = 3 * NS_PER_S;

/* Of the view's height: about 1 degree at a usual distance. */
static constexpr double LANDING_RADIUS_FRACTION = 1.0 / 30;

static void pass_newest_sample(const GazeMonitor *monitor, Trial *trial)
{
    const GazeSample *newest = &monitor->newest;
    trial_set_gaze(trial, newest->position.x, newest->position.y, newest->time_ns);
}

void gaze_monitor_begin_trial(GazeMonitor *monitor, Trial *trial)
{
    monitor->checker = (FixationChecker){};
    monitor->fixation_timer = (DwellTimer){};
    monitor->response = -1;
    pass_newest_sample(monitor, trial);
}

/* An index into the record's phases; -1 before the first flip. */
static int find_shown_phase(const TrialRecord *record, int64_t time_ns)
{
    int index = record->phase_count - 1;
    while (index >= 0 && record->flips[record->phases[index].first_flip].time_ns > time_ns)
        index--;
    return index;
}

static void wait_for_fixation(GazeMonitor *monitor, Trial *trial, int shown_index,
                              const GazeSample *sample)
{
    const FixationWindow *window = &trial_get_record(trial)->phases[shown_index].phase->fixation;
    int target = fixation_window_contains(window, sample->position) ? shown_index : DWELL_NO_TARGET;
    if (dwell_timer_add_sample(&monitor->fixation_timer, target, sample->time_ns, window->hold_ns))
        trial_end_phase(trial);
}

/* Returns whether a gaze response is open. */
static bool collect_response(GazeMonitor *monitor, Trial *trial, const GazeSample *sample)
{
    const TrialRecord *record = trial_get_record(trial);
    int index = trial_get_open_response(trial);
    if (index < 0 || record->spec->responses[index].type != RESPONSE_GAZE)
        return false;
    const ResponseSpec *spec = &record->spec->responses[index];
    DwellTimer *timer = &monitor->response_timer;
    if (index != monitor->response) {
        monitor->response = index;
        monitor->landing = (LandingDetector){};
        *timer = (DwellTimer){};
    }
    InputEvent input = {.kind = INPUT_GAZE,
                        .x = (float)sample->position.x,
                        .y = (float)sample->position.y,
                        .source = SOURCE_TRACKER};
    int target = DWELL_NO_TARGET;
    if (gaze_sample_has_position(sample) && sample->time_ns >= record->responses[index].onset_ns)
        target = spec->choice_count ? trial_find_hit(trial, input.x, input.y)
                                    : landing_detector_add_position(
                                          &monitor->landing, sample->position,
                                          LANDING_RADIUS_FRACTION * record->spec->view_height);
    if (dwell_timer_add_sample(timer, target, sample->time_ns, spec->dwell_ns)) {
        input.time_ns = timer->entry_ns;
        trial_handle_input(trial, &input);
    }
    return true;
}

static void track_eye(GazeMonitor *monitor, Trial *trial, const GazeSample *sample)
{
    monitor->last_time_ns = sample->time_ns;
    if (gaze_sample_has_position(sample)) {
        monitor->newest = *sample;
        monitor->missing_since_ns = 0;
        pass_newest_sample(monitor, trial);
    } else if (!monitor->missing_since_ns) {
        monitor->missing_since_ns = sample->time_ns;
    }
}

void gaze_monitor_add_sample(GazeMonitor *monitor, Trial *trial, const GazeSample *sample)
{
    track_eye(monitor, trial, sample);
    const TrialRecord *record = trial_get_record(trial);
    int shown_index = find_shown_phase(record, sample->time_ns);
    if (shown_index < 0)
        return;
    const Phase *phase = record->phases[shown_index].phase;
    bool has_window = phase->fixation.radius_x > 0;
    bool is_enforced = has_window && !phase->until_fixation;
    if (!fixation_checker_add_sample(&monitor->checker, is_enforced ? &phase->fixation : NULL,
                                     sample)) {
        monitor->checker = (FixationChecker){};
        trial_abort(trial, FAULT_FIXATION_BROKEN);
    }
    if (phase->until_fixation && shown_index == record->phase_count - 1)
        wait_for_fixation(monitor, trial, shown_index, sample);
    bool needs_gaze = collect_response(monitor, trial, sample) || has_window ||
                      phase->input_mask & FRAME_INPUT_GAZE;
    if (needs_gaze && monitor->missing_since_ns &&
        sample->time_ns - monitor->missing_since_ns > MAX_EYE_MISSING_NS)
        trial_report_fault(trial, FAULT_GAZE_LOST);
}

bool gaze_monitor_is_settled(const GazeMonitor *monitor, const Trial *trial)
{
    const TrialRecord *record = trial_get_record(trial);
    if (record->flip_count == 0)
        return true;
    return monitor->last_time_ns >= record->flips[record->flip_count - 1].time_ns &&
           (record->fault || !fixation_checker_is_undecided(&monitor->checker));
}
