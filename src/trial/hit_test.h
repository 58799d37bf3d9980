/* Which element of a scene lies at a point. */
#pragma once

#include "scene/scene.h"

typedef struct {
    int item;  /* the index of the protocol's item, or -1 if nothing is there */
    int index; /* of the element in its array, or of the dot in `dots`; otherwise 0 */
} SceneHit;

/* Whether clicks on that item count. */
typedef bool (*ItemFilter)(int item, const void *context);

/* The topmost element at the point, which is in framebuffer pixels from the top left. `filter` may
 * be NULL, for all items. Does not allocate. */
SceneHit scene_find_hit(const Scene *scene, double x, double y, ItemFilter filter,
                        const void *context);
