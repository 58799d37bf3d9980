/* Writes a stored calibration as files for other programs, and for `calibrate fit`. */
#pragma once

#include "store/study.h"

/* Of calibration `id`, or of the newest if that is 0. Returns a new array of the paths. */
GPtrArray *calibration_export_files(Study *study, int64_t id, const char *output_directory,
                                    bool force, GError **error);
