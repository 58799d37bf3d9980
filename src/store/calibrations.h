/* Stored calibrations and their verifications. Their order is that of their ids, never of their
 * dates. */
#pragma once

#include "calibration/calibration_pair.h"
#include "store/study.h"

/* Sets calibration->id. `readings_text` is the file that was fitted. */
bool calibrations_add(Study *study, Calibration *calibration, const char *readings_text,
                      GError **error);

/* A new array that owns every Calibration, with its verifications, oldest first. A drift_bound
 * that was not stored is NAN here; calibrations_load computes it. */
GPtrArray *calibrations_load_all(Study *study, GError **error);

/* The newest if `id` is 0. Fails with ERROR_NOT_FOUND if there is none. */
Calibration *calibrations_load(Study *study, int64_t id, GError **error);

/* The file that was fitted, which the caller frees; or NULL. */
char *calibrations_load_readings(Study *study, int64_t id);

/* The id of the newest; 0 if there is none. */
int64_t calibrations_get_newest_id(Study *study);

/* The table of a run with that calibration_id. For 0, an uncalibrated run, it is the default. */
bool calibrations_load_table(Study *study, int64_t id, GammaTable *table, GError **error);

/* The calibrations of a run, into an empty pair. An id of 0 gives NULL. */
bool calibrations_load_pair(Study *study, int64_t first_id, int64_t right_id, CalibrationPair *pair,
                            GError **error);

/* Fills in a monitor or mode that the readings did not state. */
void calibrations_bind(Study *study, int64_t id, const char *monitor, const char *mode);

void calibrations_add_verification(Study *study, const Verification *verification);
