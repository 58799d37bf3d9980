#include "trial/hit_test.h"

#include "scene/shape_depth.h"

#include <math.h>

static bool contains_point(const Scene *scene, const Shape *shape, Vector2 point)
{
    Vector2 offset = scene_to_shape_offset(scene, shape, shape->eye, point);
    const Aperture *aperture = &shape->aperture;
    bool has_edge = aperture->kind == APERTURE_CIRCLE || aperture->kind == APERTURE_COSINE;
    if (has_edge && hypotf(offset.x / aperture->radius_x, offset.y / aperture->radius_y) > 1)
        return false;
    /* A cross or an arrow is too thin to aim at, so its whole box counts. */
    if (shape->kind == SHAPE_CROSS || shape->kind == SHAPE_ARROW)
        return fabsf(offset.x) <= shape->box.width / 2 && fabsf(offset.y) <= shape->box.height / 2;
    return scene_measure_shape_depth(scene, shape, offset) >= 0;
}

SceneHit scene_find_hit(const Scene *scene, double x, double y, ItemFilter filter,
                        const void *context)
{
    for (int i = scene->count - 1; i >= 0; i--) {
        const Shape *shape = &scene->shapes[i];
        if (shape->item >= 0 && shape->transparency < 1 &&
            (!filter || filter(shape->item, context)) &&
            contains_point(scene, shape, (Vector2){.x = (float)x, .y = (float)y}))
            return (SceneHit){.item = shape->item, .index = shape->array_index};
    }
    return (SceneHit){.item = -1};
}
