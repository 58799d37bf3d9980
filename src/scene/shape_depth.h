/* Where a point lies relative to a shape. Nothing here allocates. */
#pragma once

#include "scene/scene.h"

/* From pixels of that eye's view to the shape's unrotated box, right and down from its center. */
Vector2 scene_to_shape_offset(const Scene *scene, const Shape *shape, Eye eye, Vector2 point);

/* How many pixels such an offset is inside the shape's edge; negative outside. It never overstates
 * the distance. A hollow shape counts as filled, a batch of dots as its disc, and a texture or a
 * pattern as its box. */
float scene_measure_shape_depth(const Scene *scene, const Shape *shape, Vector2 offset);
