/* The full check of the rig, before a day's sessions. */
#pragma once

#include "rig/extra_check.h"
#include "rig/rig_file.h"
#include "store/study.h"

typedef struct {
    const int *response_keys; /* [response_key_count] evdev codes */
    int response_key_count;
    bool dither;       /* whether the drawing load dithers */
    double duration_s; /* of the flip timing test */
    bool unattended;   /* skips the keys and the ruler */
    ExtraCheck extra;
} FullCheckOptions;

/* Opens the display, runs every check and stores the results. A failed check is not an error. */
CheckResults *full_check_run(Study *study, const Rig *rig, const FullCheckOptions *options,
                             GError **error);
