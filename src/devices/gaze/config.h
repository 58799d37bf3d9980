/* The rig file's `gaze`. docs/gaze.md describes it. */
#pragma once

#include <stdint.h>

typedef enum { GAZE_SOURCE_NONE, GAZE_SOURCE_LSL, GAZE_SOURCE_MOUSE } GazeSource;

/* What the stream's x and y mean, where Tachisto does not calibrate them. */
typedef enum {
    GAZE_PIXELS,        /* right of and below the top left corner */
    GAZE_NORMALIZED,    /* the same, from 0 to 1 */
    GAZE_NORMALIZED_UP, /* right of and above the bottom left corner, from 0 to 1 */
    GAZE_CENTERED,      /* pixels right of and above the center */
} GazeCoordinates;

typedef enum {
    GAZE_CALIBRATION_FULL,
    GAZE_CALIBRATION_VALIDATE,
    GAZE_CALIBRATION_NONE,
} GazeCalibrationMode;

enum { GAZE_MAX_EYES = 2, GAZE_NO_CHANNEL = -1 };

/* Indices from 0. The last two may be GAZE_NO_CHANNEL. */
typedef struct {
    int x, y, pupil, confidence;
} EyeChannels;

typedef struct {
    GazeSource source;
    const char *stream, *host; /* NULL for any stream of type Gaze, and for any host */
    EyeChannels eyes[GAZE_MAX_EYES];
    int eye_count;
    const char *recorded_eye; /* "left", "right" or "cyclopean" */
    bool uses_arrival_times;  /* in place of the stream's stamps */
    int64_t timeout_ns;       /* without a sample, after which the tracker counts as lost */
    GazeCoordinates coordinates;
    GazeCalibrationMode calibration;
    int point_count;           /* of a calibration: 5, 9 or 13 */
    int64_t point_duration_ns; /* of each target */
    double max_error_deg;      /* of a validation's mean */
} GazeConfig;
