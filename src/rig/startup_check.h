/* The short check of the rig, before each run. */
#pragma once

#include "calibration/calibration_pair.h"
#include "display/display.h"
#include "rig/extra_check.h"
#include "rig/rig_file.h"
#include "store/study.h"

typedef struct {
    int64_t check_id; /* of the stored results */
    CheckResults *results;
    CalibrationPair calibrations; /* empty if the study has none of this display */
} StartupCheck;

/* Stores the results, and logs those that do not pass. A failed check is not an error: the caller
 * decides, with check_results_list_failures. `audio` is NULL if no sound is played. */
StartupCheck *startup_check_run(Study *study, DisplayDevice *display, const AudioInfo *audio,
                                const Rig *rig, ExtraCheck extra, GError **error);
void startup_check_free(StartupCheck *check);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StartupCheck, startup_check_free)

/* Binds a calibration that names no monitor or mode to this display. Call it once a run with an
 * observer is certain to start. */
void startup_check_bind_calibration(const StartupCheck *check, Study *study,
                                    const DisplayInfo *info);
