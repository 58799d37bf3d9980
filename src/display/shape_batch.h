/* Draws shapes into the bound framebuffer, in order. Consecutive shapes that have the same program
 * and texture become the instances of one draw call, which OpenGL blends in order. */
#pragma once

#include "display/shape_programs.h"

typedef struct ShapeBatch ShapeBatch;

ShapeBatch *shape_batch_new(void);
void shape_batch_free(ShapeBatch *batch);

/* Takes any kind but SHAPE_DOTS and SHAPE_DRIVE. `texture` is 0 if the shape has none. May flush.
 */
void shape_batch_add(ShapeBatch *batch, const SceneView *view, const Shape *shape,
                     const ShapeProgram *program, GLuint texture);

/* Draws the shapes that are pending. */
void shape_batch_flush(ShapeBatch *batch, const SceneView *view);
