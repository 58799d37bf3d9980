#include "trial/fixation.h"

#include "base/clock.h"

/* Some trackers send nothing during a blink. This is over two samples at 30 Hz. */
static constexpr int64_t MAX_SAMPLE_INTERVAL_NS = 75 * NS_PER_MS;

bool fixation_window_contains(const FixationWindow *window, GazePoint point)
{
    return hypot((point.x - window->center.x) / window->radius_x,
                 (point.y - window->center.y) / window->radius_y) <= 1;
}

static void begin_excursion(FixationChecker *checker, const FixationWindow *window)
{
    checker->window = window;
    checker->outside_ns = 0;
    checker->missing_ns = 0;
}

static bool is_excursion_tolerated(const FixationChecker *checker)
{
    /* The eyelid displaces the reported position both as it closes and as it opens. */
    int64_t max_outside_ns = checker->window->grace_ns * (checker->missing_ns ? 2 : 1);
    return checker->outside_ns <= max_outside_ns &&
           checker->missing_ns <= checker->window->blink_ns;
}

bool fixation_checker_add_sample(FixationChecker *checker, const FixationWindow *window,
                                 const GazeSample *sample)
{
    /* Each sample stands for the time until the next. */
    int64_t interval_ns = checker->last_time_ns ? sample->time_ns - checker->last_time_ns : 0;
    bool is_gap = interval_ns > MAX_SAMPLE_INTERVAL_NS;
    const FixationWindow *gap_window = window ? window : checker->last_window;
    checker->last_time_ns = sample->time_ns;
    checker->last_window = window;
    if (is_gap && gap_window && !checker->window)
        begin_excursion(checker, gap_window);
    if (is_gap || checker->was_missing)
        checker->missing_ns += interval_ns;
    else
        checker->outside_ns += interval_ns;
    if (checker->window && !is_excursion_tolerated(checker))
        return false;

    checker->was_missing = !gaze_sample_has_position(sample);
    /* A blink is no longer a break once the window has ended, nor is where the eye looks next. */
    bool is_blink_over = !window && checker->was_missing;
    const FixationWindow *current = window ? window : checker->window;
    if (!current || is_blink_over || fixation_window_contains(current, sample->position))
        checker->window = nullptr;
    else if (!checker->window)
        begin_excursion(checker, window);
    else
        checker->window = current;
    return true;
}

bool dwell_timer_add_sample(DwellTimer *timer, int target, int64_t time_ns, int64_t duration_ns)
{
    bool is_gap = time_ns - timer->last_time_ns > MAX_SAMPLE_INTERVAL_NS;
    if (target == DWELL_NO_TARGET)
        timer->entry_ns = 0;
    else if (!timer->entry_ns || target != timer->target || is_gap)
        timer->entry_ns = time_ns;
    timer->target = target;
    timer->last_time_ns = time_ns;
    return timer->entry_ns && time_ns - timer->entry_ns >= duration_ns;
}

static double compute_distance(GazePoint first, GazePoint second)
{
    return hypot(first.x - second.x, first.y - second.y);
}

int landing_detector_add_position(LandingDetector *detector, GazePoint position, double radius)
{
    if (!detector->has_origin)
        *detector = (LandingDetector){.has_origin = true, .origin = position, .anchor = position};
    if (compute_distance(position, detector->anchor) > radius) {
        detector->anchor = position;
        detector->anchor_count++;
    }
    bool has_left = compute_distance(detector->anchor, detector->origin) > 2 * radius;
    return has_left ? detector->anchor_count : DWELL_NO_TARGET;
}
