#include "scene/shape_depth.h"

#include <math.h>

Vector2 scene_to_shape_offset(const Scene *scene, const Shape *shape, Eye eye, Vector2 point)
{
    Rect box = shape_get_eye_box(shape, eye);
    float x = point.x - box.x - box.width / 2;
    float y = point.y - box.y - box.height / 2;
    Matrix2 rotation = shape_get_rotation(shape, scene->pixel_aspect_ratio);
    return (Vector2){.x = rotation.yy * x - rotation.xy * y,
                     .y = rotation.xx * y - rotation.yx * x};
}

static float measure_box_depth(Vector2 offset, float width, float height)
{
    return fminf(width / 2 - fabsf(offset.x), height / 2 - fabsf(offset.y));
}

/* `vertices` are in units of the box's size. */
static float measure_polygon_depth(Vector2 offset, Rect box, const Vector2 *vertices, int count)
{
    float min_distance = INFINITY;
    bool is_inside = false;
    for (int i = 0; i < count; i++) {
        Vector2 next = vertices[(i + 1) % count];
        Vector2 start = {.x = vertices[i].x * box.width - offset.x,
                         .y = vertices[i].y * box.height - offset.y};
        Vector2 end = {.x = next.x * box.width - offset.x, .y = next.y * box.height - offset.y};
        Vector2 edge = {.x = end.x - start.x, .y = end.y - start.y};
        float along = -(start.x * edge.x + start.y * edge.y) /
                      fmaxf(edge.x * edge.x + edge.y * edge.y, 1e-12F);
        along = CLAMP(along, 0, 1);
        min_distance =
            fminf(min_distance, hypotf(start.x + along * edge.x, start.y + along * edge.y));
        if ((start.y > 0) != (end.y > 0) && start.x - start.y * edge.x / edge.y > 0)
            is_inside = !is_inside;
    }
    return is_inside ? min_distance : -min_distance;
}

float scene_measure_shape_depth(const Scene *scene, const Shape *shape, Vector2 offset)
{
    Rect box = shape->box;
    Vector2 arrow[ARROW_VERTEX_COUNT];
    switch (shape->kind) {
    case SHAPE_ELLIPSE:
    case SHAPE_DOTS:
        return (0.5F - hypotf(offset.x / box.width, offset.y / box.height)) *
               fminf(box.width, box.height);
    case SHAPE_CROSS:
        return fmaxf(measure_box_depth(offset, box.width, shape->stroke_px),
                     measure_box_depth(offset, shape->stroke_px, box.height));
    case SHAPE_ARROW:
        shape_get_arrow_vertices(shape, arrow);
        return measure_polygon_depth(offset, box, arrow, ARROW_VERTEX_COUNT);
    case SHAPE_POLYGON:
        return measure_polygon_depth(offset, box, scene->points + shape->first_point,
                                     shape->point_count);
    default:
        return measure_box_depth(offset, box.width, box.height);
    }
}
