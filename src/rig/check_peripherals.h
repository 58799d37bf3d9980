/* The checks of the eye tracker, the LSL outlet and the scanner that the rig file names. */
#pragma once

#include "rig/check_results.h"
#include "rig/rig_file.h"

/* Takes a few seconds. Sends no marker. */
void check_peripherals(CheckResults *results, const Rig *rig);
