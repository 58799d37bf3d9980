#include "nn/planes.h"

#include "nn/bilinear.h"

#include <string.h>

static int round_up(int count, int multiple)
{
    return (count + multiple - 1) / multiple * multiple;
}

Planes planes_reserve(PlaneBuffer *buffer, PlaneSize size, int plane_count)
{
    /* A row's left margin is also the right margin of the row above. */
    ptrdiff_t row_stride = SIMD_WIDTH + round_up(size.width, PLANE_STRIP_WIDTH);
    ptrdiff_t plane_stride = row_stride * (round_up(size.height, 2) + 2 * PLANE_MARGIN + 1);
    if (!plane_size_equal(size, buffer->size))
        scratch_clear(&buffer->scratch);
    buffer->size = size;
    float *data = scratch_reserve(&buffer->scratch, (size_t)(plane_stride * plane_count));
    return (Planes){.data = data + PLANE_MARGIN * row_stride + SIMD_WIDTH,
                    .size = size,
                    .row_stride = row_stride,
                    .plane_stride = plane_stride};
}

void planes_set_zero(Planes planes, int plane_count)
{
    for (int i = 0; i < plane_count; i++)
        matrix_set_zero(planes_as_matrix(planes_select(planes, i)));
}

void planes_clear_padding(Planes planes, int plane_count)
{
    PlaneSize size = planes.size;
    size_t padding = (size_t)(round_up(size.width, PLANE_STRIP_WIDTH) - size.width);
    for (int i = 0; i < plane_count; i++) {
        Matrix plane = planes_as_matrix(planes_select(planes, i));
        for (int y = 0; padding && y < size.height; y++)
            memset(matrix_get_row(plane, y) + size.width, 0, padding * sizeof(float));
        if (size.height % 2)
            memset(matrix_get_row(plane, size.height), 0, (size_t)plane.stride * sizeof(float));
    }
}

void planes_store(float *values, PlaneSize size, Planes planes, int plane_count)
{
    for (int i = 0; i < plane_count; i++, values += plane_size_get_area(size))
        bilinear_forward(plane_size_view_dense(size, values),
                         planes_as_matrix(planes_select(planes, i)));
}

void planes_load(Planes planes, int plane_count, const float *values, PlaneSize size)
{
    for (int i = 0; i < plane_count; i++, values += plane_size_get_area(size))
        bilinear_backward(planes_as_matrix(planes_select(planes, i)),
                          plane_size_view_dense(size, values));
}
