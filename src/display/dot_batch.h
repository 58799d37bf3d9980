/* Draws a SHAPE_DOTS into the bound framebuffer, with one draw call. */
#pragma once

#include "display/shape_programs.h"

typedef struct {
    GLuint vertex_array, position_buffer;
} DotBatch;

void dot_batch_init(DotBatch *batch);
void dot_batch_clear(DotBatch *batch);

void dot_batch_draw(const DotBatch *batch, const SceneView *view, const Shape *shape,
                    const ShapeProgram *program);
