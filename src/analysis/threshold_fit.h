/* The one rule by which answers give a threshold, or none. docs/report.md states it. */
#pragma once

#include "analysis/level_groups.h"
#include "math/estimate.h"
#include "math/psychometric_checks.h"

enum { THRESHOLD_MIN_TRIALS = 20, THRESHOLD_MIN_LEVELS = 3 };
static constexpr double THRESHOLD_POOR_FIT_P = 0.01;

typedef enum {
    THRESHOLD_ESTIMATED,
    THRESHOLD_TOO_FEW_TRIALS,
    THRESHOLD_TOO_FEW_LEVELS,
    THRESHOLD_AT_CHANCE,
    THRESHOLD_BELOW_CHANCE,
    THRESHOLD_NOT_MONOTONIC,
    THRESHOLD_NO_EFFECT_OF_LEVEL,
    THRESHOLD_BELOW_LEVELS,
    THRESHOLD_ABOVE_LEVELS,
} ThresholdStatus;

/* Only `status` is meaningful unless it is THRESHOLD_ESTIMATED. */
typedef struct {
    ThresholdStatus status;
    PsychometricFit function;
    double p_fit, p_stable;   /* see psychometric_checks.h */
    bool is_interval_widened; /* for a threshold that changed during the sessions */
} ThresholdFit;

/* Deterministic, and thread-safe. */
ThresholdFit threshold_fit_group(const LevelGroup *group);

Estimate threshold_fit_get_threshold(const ThresholdFit *fit);

/* Of a cumulative normal: half the distance between the levels `z` SDs either side of its middle.
 */
Estimate threshold_fit_get_spread(const ThresholdFit *fit, double z);

/* Gives the JND, half the distance from 25% to 75%. */
static constexpr double JND_Z = 0.6744897502;

/* As --json has it, such as "at_chance". */
const char *threshold_status_get_name(ThresholdStatus status);

/* Why there is no threshold; NULL for THRESHOLD_ESTIMATED. */
const char *threshold_status_get_reason(ThresholdStatus status);
