/* A check that the caller adds to the rig's, because it needs more than the rig. */
#pragma once

#include "calibration/calibration_pair.h"
#include "display/display.h"
#include "rig/check_results.h"

typedef struct {
    /* NULL for none. `calibrations` is empty if the study has none of this display. */
    void (*run)(void *context, CheckResults *results, DisplayDevice *display,
                const CalibrationPair *calibrations);
    void *context;
} ExtraCheck;
