/* `threshold` and `pse`. */
#pragma once

#include "analysis/threshold_fit.h"

/* The `detail` of an observer's row. */
typedef struct {
    LevelGroup *group;
    ThresholdFit fit;
} PsychometricDetail;
