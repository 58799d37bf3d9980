/* What a protocol's colors need of a calibration. */
#pragma once

#include "protocol/spec.h"

typedef enum {
    COLOR_USAGE_GRAY,
    COLOR_USAGE_DEVICE,     /* colors that any display shows, with its own primaries */
    COLOR_USAGE_CALIBRATED, /* see color_space_needs_calibration */
} ColorUsage;

/* The highest among its settings, and among the cells of its conditions that they name. */
ColorUsage protocol_get_color_usage(const Protocol *protocol);
