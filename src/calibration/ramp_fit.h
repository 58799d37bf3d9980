/* Fits and inverts a curve through one ramp of readings. Private to this directory. */
#pragma once

#include "calibration/calibration.h"

Calibration *calibration_fit_gray(const Readings *readings, GError **error);

/* For the ramp of one gun, which may also get CURVE_POLYNOMIAL. */
Calibration *calibration_fit_gun(const Readings *readings, GError **error);

/* For a gray ramp that was computed, not measured. */
Calibration *calibration_fit_unvalidated(const Readings *readings, GError **error);
