#include "session/simulated_gaze.h"

#include "base/random.h"
#include "base/random_streams.h"

static constexpr double BREAK_RATE = 0.02;

void simulated_gaze_clear(SimulatedGaze *gaze)
{
    g_clear_pointer(&gaze->samples, g_array_unref);
}

void simulated_gaze_begin_trial(SimulatedGaze *gaze, uint64_t seed)
{
    simulated_gaze_clear(gaze);
    Random random = random_stream(seed, STREAM_SIMULATED_GAZE, 0);
    gaze->breaks_fixation = random_uniform(&random) < BREAK_RATE;
    gaze->samples = g_array_new(false, false, sizeof(GazeSample));
}

bool simulated_gaze_create_sample(SimulatedGaze *gaze, const TrialRecord *record,
                                  GazeSample *sample)
{
    if ((int)gaze->samples->len == record->flip_count)
        return false;
    const Phase *phase = record->phases[record->phase_count - 1].phase;
    GazePoint position = phase->fixation.center;
    if (gaze->breaks_fixation && !phase->until_fixation)
        position.x += 2 * phase->fixation.radius_x;
    *sample = (GazeSample){.time_ns = record->flips[record->flip_count - 1].time_ns,
                           .position = position,
                           .raw = position,
                           .pupil = NAN};
    g_array_append_vals(gaze->samples, sample, 1);
    return true;
}

GArray *simulated_gaze_take_samples(SimulatedGaze *gaze)
{
    return g_steal_pointer(&gaze->samples);
}
