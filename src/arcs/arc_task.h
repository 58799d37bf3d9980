/* The arc task as the observer models see it: report the location of an arc. */
#pragma once

#include "observer/built_in_task.h"

/* The responses of DEFAULT_TASK are indexed by ArcLocation. */
extern const BuiltInTask ARC_TASK;
