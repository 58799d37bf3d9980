/* What the `calibrate` commands print. */
#pragma once

#include "calibration/calibration.h"

void calibrate_output_print_fit(const Calibration *calibration);
void calibrate_output_print_verification(const Verification *verification);

/* `calibrations` holds Calibration. */
void calibrate_output_print_list(const GPtrArray *calibrations);

/* A line of that list, for --json: a new reference. */
json_t *calibrate_output_describe_entry(const Calibration *calibration);
