/* A sitting's gaze samples, as a BIDS recording of PhysioType "eyetrack". */
#pragma once

#include "store/peripheral_log.h"

/* Writes the table to `path`, with times in seconds from `origin_ns`, and returns its sidecar: a
 * new object, or NULL on failure. The caller syncs the file. */
json_t *bids_gaze_write_table(Study *study, const SittingPeripherals *sitting, int64_t origin_ns,
                              const char *path, GError **error);

/* The members that StimulusPresentation then needs: a new object. */
json_t *bids_gaze_describe_screen(const RunDisplay *display);
