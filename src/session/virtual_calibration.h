/* The calibration of the virtual display, on which protocols are checked and simulated. */
#pragma once

#include "protocol/resolver.h"
#include "store/study.h"

/* Gives `model` the study's newest calibration, if that is in color. In a study without a real one,
 * a protocol that needs a color calibration gets the shipped example. Otherwise the display is
 * uncalibrated.
 *
 * `study` may be NULL. Unless `calibration_id` is NULL, the example is stored for replay, and
 * *calibration_id is set, to 0 for none. */
bool virtual_calibration_select(Study *study, const Protocol *protocol, DisplayModel *model,
                                int64_t *calibration_id, GError **error);
