/* Converts a protocol's degrees, millimeters and milliseconds to one display's pixels and
 * refreshes. */
#pragma once

#include "base/units.h"

#include <stdint.h>

typedef struct {
    int width_px, height_px;
    double width_mm, height_mm; /* of the picture; 0 if unknown */
    double distance_mm;         /* from the eye; 0 if unknown */
    int64_t period_ns;
    int64_t scan_ns; /* from the first line to the last; 0 if all appear at once */
} DisplayGeometry;

typedef enum { AXIS_X, AXIS_Y } ScreenAxis;

/* Pixels for a distance from the line of sight, and for a size centered on it. NAN if that needs a
 * dimension that the geometry lacks. */
double geometry_convert_offset(const DisplayGeometry *geometry, Length offset, ScreenAxis axis);
double geometry_convert_size(const DisplayGeometry *geometry, Length size, ScreenAxis axis);

/* A pixel's width over its height; 1 if the geometry lacks the picture's size. */
float geometry_get_pixel_aspect_ratio(const DisplayGeometry *geometry);

/* Refreshes, not rounded. */
double geometry_convert_duration(const DisplayGeometry *geometry, Duration duration);

/* To whole refreshes; at least 1, unless `frames` is exactly 0. */
int geometry_round_frames(double frames);
