/* From readings to a calibration. */
#pragma once

#include "calibration/calibration.h"

/* Validates the readings, fits both models, and inverts the one with the lower leave-one-out
 * error. Readings of each gun give a color calibration. */
Calibration *calibration_fit(const Readings *readings, GError **error);

/* Sets the drift_bound of a calibration that was stored without one, from the file that was fitted.
 * The options of that fit were not stored, so the bound is INFINITY unless the defaults reproduce
 * its levels. */
void calibration_recover_bound(Calibration *calibration, const char *readings_text);
