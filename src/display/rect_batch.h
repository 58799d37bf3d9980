/* Draws rectangles of whole pixels, in no particular order, for the programs that use
 * shaders/quad.vert. A small square is one point, which a software renderer sets up several times
 * as fast as two triangles; any other rectangle is an instance. */
#pragma once

#include "scene/rect.h"

#include <epoxy/gl.h>

enum { RECT_QUEUE_CAPACITY = 2048 };

typedef struct {
    GLuint vertex_array, buffer;
    bool holds_points;
    int count;
    PixelRect rects[RECT_QUEUE_CAPACITY];
} RectQueue;

typedef struct {
    RectQueue points, quads;
} RectBatch;

void rect_batch_init(RectBatch *batch);
void rect_batch_clear(RectBatch *batch);

/* Ignores an empty rectangle. May flush. */
void rect_batch_add(RectBatch *batch, PixelRect rect);

/* Draws the pending rectangles with the program that is in use. */
void rect_batch_flush(RectBatch *batch);
