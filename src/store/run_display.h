/* The display of a sitting, as runs.display records it. */
#pragma once

#include "scene/output_format.h"

#include <stdint.h>

/* Strings are interned; NULL if unknown. */
typedef struct {
    const char *system, *output, *monitor, *mode, *renderer;
    const char *flip_clock;
    int width_px, height_px;
    int bits; /* per channel */
    OutputFormat output_format;
    int64_t period_ns;
    int64_t scan_ns;                         /* from the first line to the last */
    double width_mm, height_mm, distance_mm; /* 0 if unknown */
    struct {
        int x, y;
        int size; /* 0 if there was none */
    } patch;      /* the photodiode's, in pixels */
} RunDisplay;

/* All zero for NULL. */
RunDisplay run_display_parse(const char *json);
