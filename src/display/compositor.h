/* Draws a scene's shapes into float buffers of linear light, with the current OpenGL 3.3 context.
 */
#pragma once

#include "display/region_map.h"
#include "image/image.h"

#include <epoxy/gl.h>

typedef struct Compositor Compositor;

/* Valid until the next call to the compositor. */
typedef struct {
    /* The left and the right eye's views, bottom row first; one texture if they are the same. */
    GLuint textures[2];
    bool is_gray; /* the three channels of every texel, and of the background, are equal */

    /* Common to both eyes. Outside the regions the texels are undefined, and the picture is the
     * rounded background; the gaps cover those pixels. */
    RectList regions, gaps;
} LinearFrame;

/* The size is that of one eye's view. With an `eye_count` of 1, every shape is drawn, without
 * disparity. */
Compositor *compositor_new(int width_px, int height_px, int eye_count, GError **error);
void compositor_free(Compositor *compositor);

/* As renderer_warm_up. */
void compositor_warm_up(Compositor *compositor);

/* Copies the image. After compositor_warm_up, also waits until the driver has it. Changes the same
 * state as compositor_draw.
 */
void compositor_load_image(Compositor *compositor, int slot, const Image *image);

/* Draws all but SHAPE_DRIVE, for one eye or both. Does not allocate. Changes the bound framebuffer,
 * the viewport, the program and the vertex array, and leaves blending and scissoring disabled. */
LinearFrame compositor_draw(Compositor *compositor, const Scene *scene, Eye eye);
