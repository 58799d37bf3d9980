/* A simulated observer's gaze: one sample a refresh, at the center of the fixation window. In one
 * trial of fifty it leaves the windows that are enforced. It depends only on its trial. */
#pragma once

#include "trial/gaze.h"
#include "trial/trial.h"

/* Initialize with {}. */
typedef struct {
    bool breaks_fixation;
    GArray *samples; /* GazeSample, of this trial */
} SimulatedGaze;

void simulated_gaze_clear(SimulatedGaze *gaze);
void simulated_gaze_begin_trial(SimulatedGaze *gaze, uint64_t seed);

/* The sample of the trial's latest flip. False if that has had one. */
bool simulated_gaze_create_sample(SimulatedGaze *gaze, const TrialRecord *record,
                                  GazeSample *sample);

/* The caller owns the array. */
GArray *simulated_gaze_take_samples(SimulatedGaze *gaze);
