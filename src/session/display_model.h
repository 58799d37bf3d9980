/* Builds the resolver's model of a display. */
#pragma once

#include "calibration/calibration_pair.h"
#include "display/display_info.h"
#include "protocol/resolver.h"
#include "rig/rig_file.h"

/* Sets all of `model` but its calibration. */
void display_model_set_screen(DisplayModel *model, DisplayGeometry screen, int framebuffer_bits,
                              const OutputFormat *output_format);

void display_model_set_calibrations(DisplayModel *model, const CalibrationPair *calibrations);

DisplayModel display_model_create_physical(const DisplayInfo *info, const Rig *rig,
                                           const CalibrationPair *calibrations);

/* The display on which protocols are checked and simulated: 1920 square pixels across, with the
 * rig's shape (or 4:3), depth and output format, and a gamma of 2.2. */
DisplayModel display_model_create_virtual(const Rig *rig, double refresh_hz);

/* Without a rig file, gives `rig` the size of an example screen, and stereo if the protocol needs
 * it, and logs that. Only for a virtual display. */
void display_assume_example_rig(Rig *rig, const Protocol *protocol);

/* `requested_hz`, unless that is NAN; otherwise the rig file's rate, or 60. */
double display_choose_virtual_rate(const Rig *rig, double requested_hz);
