#include "scene/shape.h"

#include <math.h>

float shape_get_eye_shift(const Shape *shape, Eye eye)
{
    if (eye == EYE_BOTH)
        return 0;
    return (eye == EYE_LEFT ? shape->disparity_px : -shape->disparity_px) / 2;
}

Rect shape_get_eye_box(const Shape *shape, Eye eye)
{
    Rect box = shape->box;
    box.x += shape_get_eye_shift(shape, eye);
    return box;
}

Matrix2 shape_get_rotation(const Shape *shape, float pixel_aspect_ratio)
{
    if (shape->rotation == 0)
        return (Matrix2){.xx = 1, .yy = 1};
    float aspect = pixel_aspect_ratio > 0 ? pixel_aspect_ratio : 1;
    float cosine = cosf(shape->rotation);
    float sine = sinf(shape->rotation);
    return (Matrix2){.xx = cosine, .xy = -sine / aspect, .yx = sine * aspect, .yy = cosine};
}

void shape_get_arrow_vertices(const Shape *shape, Vector2 vertices[ARROW_VERTEX_COUNT])
{
    float neck = 0.5F - fminf(shape->head_px / shape->box.width, 1);
    float half_shaft = fminf(shape->stroke_px / shape->box.height, 1) / 2;
    const Vector2 upper[] = {
        {.x = -0.5F, .y = -half_shaft}, {.x = neck, .y = -half_shaft}, {.x = neck, .y = -0.5F}};
    for (int i = 0; i < 3; i++) {
        vertices[i] = upper[i];
        vertices[ARROW_VERTEX_COUNT - 1 - i] = (Vector2){.x = upper[i].x, .y = -upper[i].y};
    }
    vertices[3] = (Vector2){.x = 0.5F};
}
