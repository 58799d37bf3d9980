/* Where a sitting is shown and stored, for the screens that set its devices up. */
#pragma once

#include "display/display.h"
#include "protocol/geometry.h"
#include "store/study.h"

typedef struct {
    DisplayDevice *display;
    const DisplayGeometry *geometry;
    Rgb background;
    Study *study;
    int64_t run;
    bool skip_intro; /* no screen waits for a key unless something failed */
} SittingContext;
