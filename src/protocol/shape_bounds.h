/* Bounds of what one shape draws within a rectangle of pixels, as the compositing shaders draw it.
 * For a single pixel they are its values, except that a curved or slanted edge is not antialiased.
 * Private to this directory. */
#pragma once

#include "color/gun.h"
#include "image/image.h"
#include "scene/scene.h"

typedef struct {
    float low, high;
} Interval;

typedef struct {
    Interval coverage;         /* of the box, times the opacity */
    Interval ink;              /* the fraction of that coverage that has ink within the aperture */
    Interval color[GUN_COUNT]; /* of the ink; for a pattern, its contrast */
    float noise[GUN_COUNT];    /* the RMS contrast of a pattern's noise */
} ShapeBounds;

typedef struct {
    const Scene *scene;
    const Shape *shape;
    Eye eye;
    const Image *texture; /* of an image or a text; without it, any texel is assumed */
    bool ignores_phase;   /* a carrier is anywhere from -1 to 1 */
} BoundsQuery;

ShapeBounds shape_find_bounds(const BoundsQuery *query, PixelRect region);

static inline Interval interval_add(Interval first, Interval second)
{
    return (Interval){.low = first.low + second.low, .high = first.high + second.high};
}

static inline Interval interval_unite(Interval first, Interval second)
{
    return (Interval){.low = MIN(first.low, second.low), .high = MAX(first.high, second.high)};
}

/* offset + factor x interval */
static inline Interval interval_transform(Interval interval, float factor, float offset)
{
    float first = offset + factor * interval.low;
    float second = offset + factor * interval.high;
    return (Interval){.low = MIN(first, second), .high = MAX(first, second)};
}

static inline Interval interval_multiply(Interval first, Interval second)
{
    return interval_unite(interval_transform(first, second.low, 0),
                          interval_transform(first, second.high, 0));
}
