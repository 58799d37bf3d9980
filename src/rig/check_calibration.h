/* Selects and checks the study's calibration for a display. */
#pragma once

#include "calibration/calibration_pair.h"
#include "display/display.h"
#include "rig/check_results.h"
#include "rig/rig_file.h"
#include "store/study.h"

/* Adds the result "calibration". Sets *selected, which is empty, to the newest calibration of this
 * monitor and mode whether or not it passes. If that is of one eye, both eyes' newest are selected,
 * or none. While one eye is being calibrated, only its own is. Synthetic and merged calibrations
 * are never selected. Fails only if the study cannot be read. */
bool check_calibration(CheckResults *results, const DisplayInfo *info, const Rig *rig, Study *study,
                       CalibrationPair *selected, GError **error);
