/* A response as it is compiled from a phase's `response`, or from the top-level `keys`.
 * protocol/resolve_responses.h evaluates it for one trial. */
#pragma once

#include "protocol/setting.h"
#include "trial/response.h"

typedef struct {
    NumberSetting min, max;
    NumberSetting step;  /* 0 is the default */
    NumberSetting start; /* unless it is random */
    NumberSetting length;
    bool is_start_random;
    TextSetting *labels; /* evenly spaced along a slider */
    int label_count;
} ScaleSettings;

typedef struct {
    const char *location;
    /* All that is the same in every trial. With starts_at_stimulus, its first_phase is only the
     * earliest possible. */
    ResponseSpec spec;
    bool starts_at_stimulus; /* at the last stimulus interval: the short form */
    bool has_own_marker;
    bool is_implicit; /* no phase waits for it, so it lasts until another response opens */

    bool shows_pointer;

    TextSetting target;
    NumberSetting target_x, target_y; /* in place of `target`, for a position */
    NumberSetting tolerance;
    NumberSetting x, y;
    NumberSetting text_size, luminance; /* of what the response draws */
    ScaleSettings scale;
} ResponseSettings;
