/* Calibrates and validates an eye tracker on the display, between trials. */
#pragma once

#include "devices/gaze/tracker.h"
#include "session/gaze_validation.h"
#include "session/sitting_context.h"

typedef struct {
    const SittingContext *context; /* its geometry has the screen's size and distance */
    GazeTracker *tracker;
    const GazeConfig *config;
} GazeScreen;

/* Each shows its targets in turn, and returns false if the program must stop. Escape skips the
 * remaining targets. A calibration that has too few of them leaves `mapping` as it is. */
bool gaze_screen_calibrate(const GazeScreen *screen, GazeMapping *mapping);
bool gaze_screen_validate(const GazeScreen *screen, const GazeMapping *mapping,
                          GazeValidation *validation);

typedef enum { GAZE_DECISION_ACCEPT, GAZE_DECISION_REPEAT, GAZE_DECISION_QUIT } GazeDecision;

/* Shows each target with its error, until a key. */
GazeDecision gaze_screen_show_result(const GazeScreen *screen, const GazeValidation *validation);

/* For `gaze: mouse`: where the pointer is, and one shape that shows it. */
GazePoint gaze_screen_get_pointer(const DisplayDevice *display);
void gaze_screen_add_pointer(Scene *scene, const SittingContext *context);
