/* Divides a view into the rectangles that go through the float buffer, and those that need only the
 * background. A software renderer's time is proportional to the area of the first. */
#pragma once

#include "scene/scene.h"

typedef struct {
    const PixelRect *rects; /* within the view; they may overlap */
    int count;
} RectList;

typedef struct {
    RectList regions; /* cover every pixel that a shape changes */
    RectList bounds;  /* cover the regions, with fewer rectangles */
    RectList gaps;    /* cover all that the regions leave */
} ViewPartition;

typedef struct RegionMap RegionMap;

RegionMap *region_map_new(int width_px, int height_px);
void region_map_free(RegionMap *map);

/* For the shapes that any of the eyes sees. Valid until the next call. Does not allocate. */
ViewPartition region_map_partition_view(RegionMap *map, const Scene *scene, const Eye *eyes,
                                        int eye_count);
