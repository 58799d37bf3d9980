/* What one frame shows, as plain data. Colors are linear gun fractions, from 0 to 1. */
#pragma once

#include "scene/shape.h"

#include <glib.h>

enum { SCENE_IMAGE_SLOTS = 8192 }; /* textures that a display holds at once */

/* Owns `shapes` and `points`. Initialize it with designated fields, copy it with scene_copy, and
 * release it with scene_clear or g_auto(Scene). */
typedef struct {
    Rgb background;
    float pixel_aspect_ratio; /* a pixel's width over its height, for rotations; 0 means 1 */
    bool dither;              /* noisy-bit dithering of the whole screen, in place of rounding */
    uint32_t noise_seed;      /* of this frame's dither and dynamic noise */
    bool has_stimulus;        /* lights the photodiode patch */
    uint8_t trigger;          /* sent after the flip whenever it changes */
    uint32_t pixel_code;      /* 24 bits in the top left pixel, for VPixx's Pixel Mode */

    Shape *shapes; /* in drawing order */
    int count, capacity;
    Vector2 *points; /* of polygons and dot batches, which index them */
    int point_count, point_capacity;
} Scene;

/* A crowded scene is drawn by faster routes, whose results differ in the last bits. Studies of
 * formats 1 to 3 have none, so their trials replay exactly. */
enum { SCENE_MAX_UNCROWDED_SHAPES = 64 };

static inline bool scene_is_crowded(const Scene *scene)
{
    return scene->count > SCENE_MAX_UNCROWDED_SHAPES;
}

/* Frees the storage, and leaves the scene without shapes. */
void scene_clear(Scene *scene);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scene, scene_clear)

/* Grows the storage to at least these totals. No function here allocates while the scene stays
 * within them, so call this before a trial on each scene that is built during it. */
void scene_reserve(Scene *scene, int shape_count, int point_count);

/* Removes all shapes and points, and keeps the storage. */
void scene_remove_shapes(Scene *scene);

void scene_add_shape(Scene *scene, Shape shape);

/* Appends `count` points and sets the shape's range to them. Returns them for the caller to fill;
 * the pointer is valid until the storage grows. Several shapes may share one range. */
Vector2 *scene_add_points(Scene *scene, Shape *shape, int count);

/* Adds a shape of `source`, with its points. */
void scene_copy_shape(Scene *scene, const Scene *source, const Shape *shape);

/* `copy` must be initialized, and keeps its own storage. */
void scene_copy(Scene *copy, const Scene *scene);

/* The background at the 16 bits of an image, so that an image of that color shows no edge. */
Rgb scene_get_rounded_background(const Scene *scene);

/* A gray in which text is easy to read on the background. */
Rgb scene_choose_ink(const Scene *scene);

/* The pixels that the shape may touch in that eye's view, after rotation and disparity. For
 * EYE_BOTH the disparity is ignored. */
PixelRect scene_get_shape_bounds(const Scene *scene, const Shape *shape, Eye eye);
