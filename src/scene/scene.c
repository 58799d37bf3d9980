#include "scene/scene.h"

#include <math.h>
#include <string.h>

void scene_clear(Scene *scene)
{
    g_clear_pointer(&scene->shapes, g_free);
    g_clear_pointer(&scene->points, g_free);
    scene->capacity = 0;
    scene->point_capacity = 0;
    scene_remove_shapes(scene);
}

void scene_reserve(Scene *scene, int shape_count, int point_count)
{
    if (shape_count > scene->capacity) {
        scene->capacity = MAX(shape_count, 2 * scene->capacity);
        scene->shapes = g_renew(Shape, scene->shapes, scene->capacity);
    }
    if (point_count > scene->point_capacity) {
        scene->point_capacity = MAX(point_count, 2 * scene->point_capacity);
        scene->points = g_renew(Vector2, scene->points, scene->point_capacity);
    }
}

void scene_remove_shapes(Scene *scene)
{
    scene->count = 0;
    scene->point_count = 0;
}

void scene_add_shape(Scene *scene, Shape shape)
{
    scene_reserve(scene, scene->count + 1, 0);
    scene->shapes[scene->count++] = shape;
}

Vector2 *scene_add_points(Scene *scene, Shape *shape, int count)
{
    scene_reserve(scene, 0, scene->point_count + count);
    shape->first_point = scene->point_count;
    shape->point_count = count;
    scene->point_count += count;
    return scene->points + shape->first_point;
}

void scene_copy_shape(Scene *scene, const Scene *source, const Shape *shape)
{
    Shape copy = *shape;
    if (shape->point_count > 0) {
        Vector2 *points = scene_add_points(scene, &copy, shape->point_count);
        memcpy(points, source->points + shape->first_point,
               (size_t)shape->point_count * sizeof(Vector2));
    }
    scene_add_shape(scene, copy);
}

void scene_copy(Scene *copy, const Scene *scene)
{
    scene_reserve(copy, scene->count, scene->point_count);
    Scene storage = *copy;
    *copy = *scene;
    copy->shapes = storage.shapes;
    copy->capacity = storage.capacity;
    copy->points = storage.points;
    copy->point_capacity = storage.point_capacity;
    if (scene->count > 0)
        memcpy(copy->shapes, scene->shapes, (size_t)scene->count * sizeof(Shape));
    if (scene->point_count > 0)
        memcpy(copy->points, scene->points, (size_t)scene->point_count * sizeof(Vector2));
}

static float round_to_16_bits(float value)
{
    return (float)lrint((double)value * UINT16_MAX) / UINT16_MAX;
}

Rgb scene_get_rounded_background(const Scene *scene)
{
    return (Rgb){.r = round_to_16_bits(scene->background.r),
                 .g = round_to_16_bits(scene->background.g),
                 .b = round_to_16_bits(scene->background.b)};
}

PixelRect scene_get_shape_bounds(const Scene *scene, const Shape *shape, Eye eye)
{
    Rect box = shape_get_eye_box(shape, eye);
    if (shape->rotation == 0 && shape->kind != SHAPE_DOTS)
        return rect_get_pixels(box);
    Matrix2 rotation = shape_get_rotation(shape, scene->pixel_aspect_ratio);
    float width = fabsf(rotation.xx) * box.width + fabsf(rotation.xy) * box.height;
    float height = fabsf(rotation.yx) * box.width + fabsf(rotation.yy) * box.height;
    if (shape->kind == SHAPE_DOTS) {
        width += shape->dot.width;
        height += shape->dot.height;
    }
    return rect_get_pixels((Rect){.x = box.x + (box.width - width) / 2,
                                  .y = box.y + (box.height - height) / 2,
                                  .width = width,
                                  .height = height});
}

Rgb scene_choose_ink(const Scene *scene)
{
    return rgb_from_gray(scene->background.g > 0.2 ? 0 : 0.5);
}
