/* The settings of the rig file. Each list of names is in the order of its enumeration. */
#pragma once

#include "formats/schema.h"

/* The variant of `stereo` is its mode. */
extern const ValueSchema RIG_SCHEMA, STEREO_SCHEMA, AUDIO_SCHEMA, GAZE_SCHEMA, GAZE_CHANNELS_SCHEMA,
    PHOTODIODE_SCHEMA, PHOTOMETER_SCHEMA, SCANNER_SCHEMA, TRIGGER_SCHEMA, EYE_PAIR_SCHEMA;

extern const char *const ANAGLYPH_NAMES[],
    *const BACKEND_NAMES[], *const BIT_DEPTH_NAMES[], *const GAZE_CALIBRATION_NAMES[],
                                                          *const GAZE_COORDINATE_NAMES[],
                                                              *const GAZE_EYE_NAMES[],
                                                                  *const GAZE_POINT_COUNT_NAMES[],
                                                                      *const GAZE_TIMESTAMP_NAMES[],
                                                                          *const MIRROR_NAMES[],
                                                                              *const SCAN_NAMES[];
