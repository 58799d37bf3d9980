/* Feature maps with too few channels to fill a vector. Each channel is a separate zero-padded
 * plane, and vectors run along its rows. */
#pragma once

#include "linalg/matrix.h"
#include "linalg/scratch_buffer.h"

typedef struct {
    int width, height;
} PlaneSize;

static inline int plane_size_get_area(PlaneSize size)
{
    return size.width * size.height;
}

static inline bool plane_size_equal(PlaneSize first, PlaneSize second)
{
    return first.width == second.width && first.height == second.height;
}

/* Rounds up. */
static inline PlaneSize plane_size_halve(PlaneSize size)
{
    return (PlaneSize){.width = (size.width + 1) / 2, .height = (size.height + 1) / 2};
}

/* A view of [height][width] values without padding. */
static inline Matrix plane_size_view_dense(PlaneSize size, const float *values)
{
    return (Matrix){
        .data = (float *)values, .rows = size.height, .columns = size.width, .stride = size.width};
}

enum {
    PLANE_MARGIN = 3, /* zeros around a plane, at least */
    PLANE_STRIP_VECTORS = 4,
    PLANE_STRIP_WIDTH = PLANE_STRIP_VECTORS * SIMD_WIDTH,
};

/* A view of consecutive planes of one size. Rows are padded to whole strips and to an even count.
 * The padding must stay zero: an operation that does not map zero to zero is followed by
 * planes_clear_padding. */
typedef struct {
    float *data; /* the first plane's top left pixel */
    PlaneSize size;
    ptrdiff_t row_stride, plane_stride; /* in floats */
} Planes;

/* The planes from that index on. */
static inline Planes planes_select(Planes planes, int first)
{
    planes.data += first * planes.plane_stride;
    return planes;
}

/* A view of the first plane. */
static inline Matrix planes_as_matrix(Planes planes)
{
    return (Matrix){.data = planes.data,
                    .rows = planes.size.height,
                    .columns = planes.size.width,
                    .stride = (int)planes.row_stride};
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `offset` is declared, so it cannot have any. */
/* Loop over the offsets from a plane's top left pixel, in row-major order. */
#define for_each_plane_strip(offset, planes)                                                       \
    for (ptrdiff_t row_ = 0; row_ < (planes).size.height * (planes).row_stride;                    \
         row_ += (planes).row_stride)                                                              \
        for (ptrdiff_t offset = row_; (offset) < row_ + (planes).size.width;                       \
             (offset) += PLANE_STRIP_WIDTH)
#define for_each_plane_vector(offset, planes)                                                      \
    for_each_plane_strip (strip_, planes)                                                          \
        UNROLL_LOOP                                                                                \
    for (ptrdiff_t n_ = 0, offset = strip_; n_ < PLANE_STRIP_VECTORS; n_++, (offset) += SIMD_WIDTH)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The vector at that offset in the plane of that index, as an lvalue. */
#define plane_vector(planes, index, offset)                                                        \
    f32x8_at((planes).data + (index) * (planes).plane_stride + (offset))

/* Initialize with {}. */
typedef struct {
    ScratchBuffer scratch;
    PlaneSize size;
} PlaneBuffer;

/* A view of `buffer`. Its contents are kept if the size is that of the last call and the buffer
 * need not grow; otherwise they are zero. */
Planes planes_reserve(PlaneBuffer *buffer, PlaneSize size, int plane_count);

void planes_set_zero(Planes planes, int plane_count);
void planes_clear_padding(Planes planes, int plane_count);

/* Resamples the planes to `values`, which is [plane_count][size.height][size.width]. */
void planes_store(float *values, PlaneSize size, Planes planes, int plane_count);

/* The transpose of planes_store: a copy if the sizes are equal, and otherwise its backward pass. */
void planes_load(Planes planes, int plane_count, const float *values, PlaneSize size);
