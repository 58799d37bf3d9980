#include "display/rect_batch.h"

#include "display/shader_program.h"

/* As in shaders/quad.vert. */
enum { ATTRIBUTE_QUAD, ATTRIBUTE_IS_POINT };

static void initialize_queue(RectQueue *queue, bool holds_points)
{
    queue->count = 0;
    queue->holds_points = holds_points;
    glGenVertexArrays(1, &queue->vertex_array);
    glBindVertexArray(queue->vertex_array);
    glGenBuffers(1, &queue->buffer);
    glBindBuffer(GL_ARRAY_BUFFER, queue->buffer);
    glVertexAttribIPointer(ATTRIBUTE_QUAD, 4, GL_INT, sizeof(PixelRect), NULL);
    glVertexAttribDivisor(ATTRIBUTE_QUAD, holds_points ? 0 : 1);
    glEnableVertexAttribArray(ATTRIBUTE_QUAD);
}

void rect_batch_init(RectBatch *batch)
{
    initialize_queue(&batch->points, true);
    initialize_queue(&batch->quads, false);
    glEnable(GL_PROGRAM_POINT_SIZE);
}

void rect_batch_clear(RectBatch *batch)
{
    glDeleteBuffers(2, (GLuint[]){batch->points.buffer, batch->quads.buffer});
    glDeleteVertexArrays(2, (GLuint[]){batch->points.vertex_array, batch->quads.vertex_array});
}

static void flush_queue(RectQueue *queue)
{
    if (queue->count == 0)
        return;
    glBindVertexArray(queue->vertex_array);
    glBindBuffer(GL_ARRAY_BUFFER, queue->buffer);
    glBufferData(GL_ARRAY_BUFFER, queue->count * (GLsizeiptr)sizeof(PixelRect), queue->rects,
                 GL_STREAM_DRAW);
    glVertexAttrib1f(ATTRIBUTE_IS_POINT, queue->holds_points ? 1 : 0);
    if (queue->holds_points)
        glDrawArrays(GL_POINTS, 0, queue->count);
    else
        glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, queue->count);
    queue->count = 0;
}

void rect_batch_add(RectBatch *batch, PixelRect rect)
{
    int width = rect.right - rect.left;
    int height = rect.bottom - rect.top;
    if (width <= 0 || height <= 0)
        return;
    RectQueue *queue = width == height && width <= MAX_POINT_PX ? &batch->points : &batch->quads;
    if (queue->count == RECT_QUEUE_CAPACITY)
        flush_queue(queue);
    queue->rects[queue->count++] = rect;
}

void rect_batch_flush(RectBatch *batch)
{
    flush_queue(&batch->points);
    flush_queue(&batch->quads);
}
