/* Where the elements of an array lie; private to this directory. */
#pragma once

#include "base/random.h"
#include "protocol/element.h"

/* Lengths are horizontal pixels on both axes. */
typedef struct {
    ArrayLayout layout;
    int count;
    int column_count;     /* LAYOUT_GRID */
    double width, height; /* LAYOUT_RANDOM: of the region that holds the centers */
    bool is_disc;         /* the region is a disc of that width */
    double inner_radius, min_distance;
} LayoutRequest;

/* A new array of `count` offsets from the array's center: in radii for a ring, which starts at the
 * right and runs anticlockwise; in spacings for a grid, in reading order; otherwise in pixels.
 * NULL if the region has no room for them. */
Offset *array_layout_generate(const LayoutRequest *request, Random *random);
