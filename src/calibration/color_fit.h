/* From readings of each gun to a color calibration. Private to this directory. */
#pragma once

#include "calibration/calibration.h"

/* Fits each gun's curve and the light of the three, and checks that they add. */
Calibration *color_fit_calibration(const Readings *readings, GError **error);
