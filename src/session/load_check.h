/* The check `load`: whether this rig draws a protocol's heaviest frames within a refresh. */
#pragma once

#include "protocol/protocol.h"
#include "rig/extra_check.h"
#include "rig/rig_file.h"
#include "store/study.h"

typedef struct {
    Study *study;
    const Protocol *protocol;
    const Rig *rig;

    /* Warns if no trial can be resolved. A run leaves that to its own validation. */
    bool reports_invalid_trials;
} LoadCheck;

/* `config` must outlive the result. The check shows nothing, and sets the display's profiles. */
ExtraCheck load_check_create(LoadCheck *config);
