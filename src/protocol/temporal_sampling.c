#include "protocol/temporal_sampling.h"

#include "base/clock.h"

#include <math.h>

enum {
    /* Over fewer half cycles, a ripple in a sum of slow waves could pass for a high frequency. */
    WINDOW_HALF_CYCLES = 8,
    MIN_HALF_CYCLES = 3,
    TIMING_TOLERANCE_SUBFRAMES = 2,
};

/* So that 30 Hz passes at 59.94 Hz. */
static constexpr double RATE_TOLERANCE = 1.01;
static constexpr double MIN_SAMPLED_FRACTION = 0.5; /* of the range of an oscillation */

typedef struct {
    double min, max;
} Range;

typedef struct {
    const char *name;
    double refresh_hz;
    double previous;
    int direction;                         /* of the last change: -1 or 1; 0 before the first */
    int reversals[WINDOW_HALF_CYCLES + 1]; /* the latest subframes at which it turned, cyclically */
    int reversal_count;
    int fast_step_count; /* consecutive subframes in which an angle moved too far */
    Range continuous, sampled;
} Course;

static void extend_range(Range *range, double value)
{
    *range = (Range){.min = fmin(range->min, value), .max = fmax(range->max, value)};
}

static bool reject_frequency(const Course *course, double frequency_hz, GError **error)
{
    return fail(error,
                "%s has a temporal frequency of %.3g Hz, above the Nyquist limit of %.4g Hz, which "
                "is half the refresh rate",
                course->name, frequency_hz, course->refresh_hz / 2);
}

/* A half cycle below the Nyquist limit lasts at least one refresh. */
static bool check_reversals(const Course *course, int half_cycle_count, GError **error)
{
    const int length = G_N_ELEMENTS(course->reversals);
    int last = course->reversal_count - 1;
    int span =
        course->reversals[last % length] - course->reversals[(last - half_cycle_count) % length];
    int min_span = half_cycle_count * TEMPORAL_SUBFRAME_COUNT;
    return span + TIMING_TOLERANCE_SUBFRAMES >= min_span ||
           reject_frequency(course, course->refresh_hz / 2 * min_span / span, error);
}

static bool add_change(Course *course, int subframe, double change, GError **error)
{
    if (!(fabs(change) > 1e-12 * fmax(fabs(course->previous), 1)))
        return true;
    int direction = change > 0 ? 1 : -1;
    bool is_reversal = direction == -course->direction;
    course->direction = direction;
    if (!is_reversal)
        return true;
    course->reversals[course->reversal_count++ % (WINDOW_HALF_CYCLES + 1)] = subframe;
    return course->reversal_count <= WINDOW_HALF_CYCLES ||
           check_reversals(course, WINDOW_HALF_CYCLES, error);
}

/* A jump, as from mod or floor, takes a single subframe. */
static bool check_drift(Course *course, double change_cycles, GError **error)
{
    double cycles_per_frame = fabs(change_cycles) * TEMPORAL_SUBFRAME_COUNT;
    bool is_fast = cycles_per_frame > RATE_TOLERANCE / 2;
    course->fast_step_count = is_fast ? course->fast_step_count + 1 : 0;
    return course->fast_step_count < TEMPORAL_SUBFRAME_COUNT / 4 ||
           reject_frequency(course, cycles_per_frame * course->refresh_hz, error);
}

static bool check_whole_course(const Course *course, GError **error)
{
    int half_cycle_count = MIN(course->reversal_count - 1, WINDOW_HALF_CYCLES);
    if (half_cycle_count < MIN_HALF_CYCLES)
        return true;
    if (!check_reversals(course, half_cycle_count, error))
        return false;
    return course->sampled.max - course->sampled.min >=
               MIN_SAMPLED_FRACTION * (course->continuous.max - course->continuous.min) ||
           fail(error,
                "%s oscillates so near the Nyquist limit of %.4g Hz that the refreshes miss its "
                "peaks. Use cos in place of sin, or count in 'frame'",
                course->name, course->refresh_hz / 2);
}

bool temporal_sampling_check(const DynamicValue *value, double period_deg, const ProbeSpace *space,
                             GError **error)
{
    double period_s = (double)space->animation->context.display->geometry.period_ns / NS_PER_S;
    FrameVariables variables = probe_space_get_at_rest(space, 0).variables;
    double first = dynamic_value_evaluate(value, &variables);
    Course course = {.name = value->setting->rule->name,
                     .refresh_hz = 1 / period_s,
                     .previous = first,
                     .continuous = {.min = first, .max = first},
                     .sampled = {.min = first, .max = first}};
    for (int i = 1; i <= (space->frame_count - 1) * TEMPORAL_SUBFRAME_COUNT; i++) {
        variables.values[FRAME_VARIABLE_T] = period_s * i / TEMPORAL_SUBFRAME_COUNT;
        variables.values[FRAME_VARIABLE_FRAME] = floor((double)i / TEMPORAL_SUBFRAME_COUNT);
        double amount = dynamic_value_evaluate(value, &variables);
        double change = amount - course.previous;
        if ((period_deg > 0 && !check_drift(&course, change / period_deg, error)) ||
            !add_change(&course, i, change, error))
            return false;
        course.previous = amount;
        extend_range(&course.continuous, amount);
        if (i % TEMPORAL_SUBFRAME_COUNT == 0)
            extend_range(&course.sampled, amount);
    }
    return check_whole_course(&course, error);
}
