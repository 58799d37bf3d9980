#include "devices/audio/sample_clock.h"

#include "base/clock.h"
#include "math/statistics.h"

#include <math.h>

static constexpr int64_t BLOCK_NS = 50 * NS_PER_MS;
static constexpr double MAX_JUMP_S = 0.002;

/* Over less than a second, jitter would dominate the slope. */
enum { MIN_DRIFT_BLOCK_COUNT = 20 };

static double predict_offset_s(const SampleClock *clock, double position_s)
{
    return clock->mean.offset_s + clock->drift * (position_s - clock->mean.position_s);
}

static void fit_line(SampleClock *clock)
{
    int count = (int)MIN(clock->block_count, SAMPLE_CLOCK_BLOCK_COUNT);
    clock->mean = (ClockPoint){.position_s = statistics_compute_mean(clock->positions_s, count),
                               .offset_s = statistics_compute_mean(clock->offsets_s, count)};
    if (count >= MIN_DRIFT_BLOCK_COUNT)
        clock->drift = statistics_fit_line(clock->positions_s, clock->offsets_s, count).slope;
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += pow(clock->offsets_s[i] - predict_offset_s(clock, clock->positions_s[i]), 2);
    clock->jitter_s = sqrt(sum / count);
}

static bool end_block(SampleClock *clock)
{
    ClockPoint point = clock->earliest;
    bool is_continuous =
        fabs(point.offset_s - predict_offset_s(clock, point.position_s)) <= MAX_JUMP_S;
    if (!is_continuous)
        clock->block_count = 0;
    int64_t index = clock->block_count++ % SAMPLE_CLOCK_BLOCK_COUNT;
    clock->positions_s[index] = point.position_s;
    clock->offsets_s[index] = point.offset_s;
    fit_line(clock);
    return is_continuous;
}

bool sample_clock_observe(SampleClock *clock, int64_t position, int64_t time_ns)
{
    ClockPoint point = {.position_s = (double)position / clock->rate_hz};
    point.offset_s = (double)time_ns / NS_PER_S - point.position_s;
    bool is_continuous = true;
    if (time_ns >= clock->block_end_ns) {
        is_continuous = !clock->block_end_ns || end_block(clock);
        clock->block_end_ns = time_ns + BLOCK_NS;
        clock->earliest = point;
    } else if (point.offset_s < clock->earliest.offset_s) {
        clock->earliest = point;
    }
    if (clock->block_count == 0)
        clock->mean = clock->earliest;
    return is_continuous;
}

int64_t sample_clock_get_time_ns(const SampleClock *clock, int64_t position)
{
    double position_s = (double)position / clock->rate_hz;
    return llround((position_s + predict_offset_s(clock, position_s)) * NS_PER_S);
}

int64_t sample_clock_get_position(const SampleClock *clock, int64_t time_ns)
{
    double position_s =
        ((double)time_ns / NS_PER_S - predict_offset_s(clock, 0)) / (1 + clock->drift);
    return llround(position_s * clock->rate_hz);
}
