/* The calibration of a display: one for both eyes, or one for each. */
#pragma once

#include "calibration/calibration.h"

/* Initialize with {}. */
typedef struct {
    Calibration
        *first; /* of both eyes, or of the left if there is a `right`; NULL if uncalibrated */
    Calibration *right; /* or NULL */
} CalibrationPair;

void calibration_pair_clear(CalibrationPair *pair);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CalibrationPair, calibration_pair_clear)

typedef struct {
    double min_cd_m2, max_cd_m2;
} LuminanceRange;

/* What both eyes' displays can show; the maximum is below the minimum if that is nothing. The pair
 * must have two calibrations. */
LuminanceRange calibration_pair_get_common_range(const CalibrationPair *pair);

/* With two calibrations, each profile spans the common range, so that a gray has the same
 * luminance in both eyes. */
void calibration_pair_get_profiles(const CalibrationPair *pair, DisplayProfile *left,
                                   DisplayProfile *right);
