#include "protocol/geometry.h"

#include "base/clock.h"

#include <glib.h>
#include <math.h>

double geometry_convert_offset(const DisplayGeometry *geometry, Length offset, ScreenAxis axis)
{
    if (offset.unit == LENGTH_PIXELS || offset.amount == 0)
        return offset.amount;
    double screen_mm = axis == AXIS_Y ? geometry->height_mm : geometry->width_mm;
    int screen_px = axis == AXIS_Y ? geometry->height_px : geometry->width_px;
    bool in_degrees = offset.unit == LENGTH_DEGREES;
    if (screen_mm <= 0 || (in_degrees && geometry->distance_mm <= 0))
        return NAN;
    double angle = CLAMP(offset.amount, -89, 89) * M_PI / 180;
    double mm = in_degrees ? geometry->distance_mm * tan(angle) : offset.amount;
    return mm * screen_px / screen_mm;
}

double geometry_convert_size(const DisplayGeometry *geometry, Length size, ScreenAxis axis)
{
    size.amount /= 2;
    return 2 * geometry_convert_offset(geometry, size, axis);
}

double geometry_convert_duration(const DisplayGeometry *geometry, Duration duration)
{
    return duration.in_frames ? duration.amount : duration.amount / ns_to_ms(geometry->period_ns);
}

int geometry_round_frames(double frames)
{
    if (frames == 0)
        return 0;
    /* The bias keeps an exact half, such as 100 ms at 85 Hz, from following the noise in the
     * measured period from day to day. */
    return MAX((int)floor(frames + 0.55), 1);
}

float geometry_get_pixel_aspect_ratio(const DisplayGeometry *geometry)
{
    if (geometry->width_mm <= 0 || geometry->height_mm <= 0)
        return 1;
    return (float)(geometry->width_mm / geometry->width_px /
                   (geometry->height_mm / geometry->height_px));
}
