#include "nn/planar_conv.h"

enum {
    MAX_KERNEL_SIZE = 2 * PLANE_MARGIN + 1,
    ACCUMULATOR_COUNT = 8, /* enough to keep two FMA units busy */
};

/* Of a vector of a block, which is part of a strip or the same strip of two rows. */
ALWAYS_INLINE ptrdiff_t get_vector_offset(int vector, ptrdiff_t row_stride)
{
    return vector / PLANE_STRIP_VECTORS * row_stride +
           (ptrdiff_t)(vector % PLANE_STRIP_VECTORS) * SIMD_WIDTH;
}

/* Adds one row of the kernel. The accumulators are [out_channels][vector_count]. */
ALWAYS_INLINE void accumulate_kernel_row(f32x8 sums[ACCUMULATOR_COUNT], const float *in,
                                         ptrdiff_t row_stride, const float *weights,
                                         PlanarConvShape shape)
{
    const int vector_count = ACCUMULATOR_COUNT / shape.out_channels;
    const int filter_size = shape.in_channels * shape.kernel_size * shape.kernel_size;
    UNROLL_LOOP
    for (int x = 0; x < shape.kernel_size; x++) {
        UNROLL_LOOP
        for (int i = 0; i < ACCUMULATOR_COUNT; i++)
            sums[i] += weights[i / vector_count * filter_size + x] *
                       f32x8_at(in + get_vector_offset(i % vector_count, row_stride) + x);
    }
}

/* Computes two vectors of four output channels, or eight vectors of one, from `offset` on. */
ALWAYS_INLINE void correlate_block(Planes out, Planes in, ptrdiff_t offset, const float *weights,
                                   PlanarConvShape shape)
{
    const int vector_count = ACCUMULATOR_COUNT / shape.out_channels;
    const float *corner = in.data + offset - shape.kernel_size / 2 * (in.row_stride + 1);
    f32x8 sums[ACCUMULATOR_COUNT] = {};
    for (int channel = 0; channel < shape.in_channels; channel++, corner += in.plane_stride) {
        const float *row = corner;
        for (int y = 0; y < shape.kernel_size;
             y++, row += in.row_stride, weights += shape.kernel_size)
            accumulate_kernel_row(sums, row, in.row_stride, weights, shape);
    }
    UNROLL_LOOP
    for (int i = 0; i < ACCUMULATOR_COUNT; i++)
        plane_vector(out, i / vector_count,
                     offset + get_vector_offset(i % vector_count, in.row_stride)) = sums[i];
}

ALWAYS_INLINE void correlate(Planes out, Planes in, const float *weights, int in_channels,
                             int out_channels, int kernel_size)
{
    const PlanarConvShape shape = {
        .in_channels = in_channels, .out_channels = out_channels, .kernel_size = kernel_size};
    const int block_height = out_channels == 1 ? 2 : 1;
    const int block_width = ACCUMULATOR_COUNT / out_channels / block_height * SIMD_WIDTH;
    for (int y = 0; y < in.size.height; y += block_height)
        for (int x = 0; x < in.size.width; x += block_width)
            correlate_block(out, in, y * in.row_stride + x, weights, shape);
}

/* Constant arguments give each shape its own unrolled kernel. */
SIMD_DISPATCH void planar_conv_forward(Planes out, Planes in, const float *weights,
                                       PlanarConvShape shape)
{
    if (shape.out_channels == 1 && shape.kernel_size == 3)
        correlate(out, in, weights, shape.in_channels, 1, 3);
    else if (shape.out_channels == 1)
        correlate(out, in, weights, shape.in_channels, 1, MAX_KERNEL_SIZE);
    else if (shape.kernel_size != 3)
        correlate(out, in, weights, shape.in_channels, PLANAR_CONV_CHANNELS, MAX_KERNEL_SIZE);
    else if (shape.in_channels == 1)
        correlate(out, in, weights, 1, PLANAR_CONV_CHANNELS, 3);
    else
        correlate(out, in, weights, PLANAR_CONV_CHANNELS, PLANAR_CONV_CHANNELS, 3);
    planes_clear_padding(out, shape.out_channels);
}

/* A forward pass with the channel axes exchanged and each kernel rotated by 180 degrees. */
void planar_conv_backward_input(Planes in_gradient, Planes out_gradient, const float *weights,
                                PlanarConvShape shape)
{
    float flipped[PLANAR_CONV_CHANNELS * PLANAR_CONV_CHANNELS * MAX_KERNEL_SIZE * MAX_KERNEL_SIZE];
    int tap_count = shape.kernel_size * shape.kernel_size;
    for (int out = 0; out < shape.out_channels; out++)
        for (int in = 0; in < shape.in_channels; in++) {
            int last_tap = (in * shape.out_channels + out + 1) * tap_count - 1;
            for (int tap = 0; tap < tap_count; tap++)
                flipped[last_tap - tap] = *weights++;
        }
    PlanarConvShape transposed = {.in_channels = shape.out_channels,
                                  .out_channels = shape.in_channels,
                                  .kernel_size = shape.kernel_size};
    planar_conv_forward(in_gradient, out_gradient, flipped, transposed);
}

SIMD_DISPATCH void planar_conv_backward_weights(f32x8 *weight_gradients, Planes in,
                                                Planes out_gradient, int in_channels)
{
    for (int channel = 0; channel < in_channels; channel++)
        for (int y = 0; y < 3; y++) {
            f32x8 sums[PLANAR_CONV_CHANNELS][3] = {}; /* [out_channels][x] */
            const float *corner = planes_select(in, channel).data + (y - 1) * in.row_stride - 1;
            for_each_plane_vector (offset, in) {
                UNROLL_LOOP
                for (int i = 0; i < PLANAR_CONV_CHANNELS * 3; i++)
                    sums[i / 3][i % 3] += plane_vector(out_gradient, i / 3, offset) *
                                          f32x8_at(corner + offset + i % 3);
            }
            UNROLL_LOOP
            for (int i = 0; i < PLANAR_CONV_CHANNELS * 3; i++)
                weight_gradients[(i / 3 * in_channels + channel) * 9 + y * 3 + i % 3] +=
                    sums[i / 3][i % 3];
        }
}
