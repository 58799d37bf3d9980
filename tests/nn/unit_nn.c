/* The convolutions, against plain loops in double precision.
 *
 * A convolution is linear in its input and in its weights. So for any output gradient g, the dot
 * product g . out equals both in_gradient . in and weight_gradient . weights. */
#include "nn/conv.h"
#include "nn/planar_conv.h"

#include <math.h>

static void fill_normal(Matrix matrix, Random *random)
{
    for (int row = 0; row < matrix.rows; row++)
        for (int column = 0; column < matrix.columns; column++)
            matrix_get_row(matrix, row)[column] = (float)random_normal(random);
}

static double compute_dot(const float *left, const float *right, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (double)left[i] * right[i];
    return sum;
}

/* `out_pixel` is the index within the whole batch. */
static double convolve_directly(const Conv *conv, const float *parameters, Tensor in, int out_pixel,
                                int out_channel)
{
    int out_size = conv_get_output_size(conv);
    int kernel_size = conv->shape.kernel_size;
    int top = out_pixel / out_size % out_size * conv->shape.stride - kernel_size / 2;
    int left = out_pixel % out_size * conv->shape.stride - kernel_size / 2;
    Matrix weights = dense_get_weights(&conv->dense, parameters);
    double sum = 0;
    for (int tap = 0; tap < kernel_size * kernel_size; tap++) {
        int y = top + tap / kernel_size;
        int x = left + tap % kernel_size;
        if (MIN(x, y) < 0 || MAX(x, y) >= in.size)
            continue;
        const float *pixel = tensor_get_pixel(in, out_pixel / (out_size * out_size), y, x);
        for (int c = 0; c < in.channels; c++)
            sum += (double)pixel[c] * matrix_get_row(weights, tap * in.channels + c)[out_channel];
    }
    return sum;
}

static void check_conv(ConvShape shape, Precision precision)
{
    enum { BATCH_SIZE = 27 };
    Random random = random_stream(2, "conv", 0);
    ParameterLayout layout = {};
    Conv conv;
    conv_declare(&conv, shape, &layout, "layer");
    float *parameters = parameters_new_random(&layout, &random);
    float *gradients = simd_alloc_floats(layout.size);
    ScratchBuffer buffers[4] = {};
    Tensor in = tensor_reserve_padded(&buffers[0], BATCH_SIZE, shape.input_size, shape.in_channels);
    Tensor out = tensor_reserve_padded(&buffers[1], BATCH_SIZE, conv_get_output_size(&conv),
                                       shape.out_channels);
    Tensor in_gradient = tensor_reserve_padded(&buffers[2], in.count, in.size, in.channels);
    Tensor out_gradient = tensor_reserve_padded(&buffers[3], out.count, out.size, out.channels);
    fill_normal(tensor_as_matrix(in), &random);
    fill_normal(tensor_as_matrix(out_gradient), &random);
    conv_prepare(&conv, parameters, precision, REQUIRES_GRAD);
    conv_forward(out, in, &conv, NULL);
    conv_backward_input(in_gradient, out_gradient, &conv);
    conv_backward_weights(gradients, in, out_gradient, &conv);

    double tolerance = precision == PRECISION_INT16 ? 8e-3 : 1e-4;
    Matrix outputs = tensor_as_matrix(out);
    for (int pixel = 0; pixel < outputs.rows; pixel++)
        for (int channel = 0; channel < outputs.columns; channel++) {
            double expected = convolve_directly(&conv, parameters, in, pixel, channel);
            g_assert_cmpfloat_with_epsilon(matrix_get_row(outputs, pixel)[channel], expected,
                                           tolerance);
        }
    double out_dot = compute_dot(out.data, out_gradient.data, tensor_count_floats(out));
    double in_dot = compute_dot(in.data, in_gradient.data, tensor_count_floats(in));
    double weight_dot = compute_dot(parameters, gradients, layout.size);
    tolerance *= sqrt((double)tensor_count_floats(out));
    g_assert_cmpfloat_with_epsilon(in_dot, out_dot, tolerance);
    g_assert_cmpfloat_with_epsilon(weight_dot, out_dot, tolerance);

    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++)
        scratch_clear(&buffers[i]);
    g_aligned_free(parameters);
    g_aligned_free(gradients);
    conv_clear(&conv);
    parameter_layout_clear(&layout);
}

static void test_conv(void)
{
    /* The first two and the last three use Winograd's algorithm, and the others im2col. */
    static const ConvShape shapes[] = {
        {.in_channels = 11, .out_channels = 21, .kernel_size = 3, .stride = 2, .input_size = 16},
        {.in_channels = 17, .out_channels = 9, .kernel_size = 3, .stride = 2, .input_size = 8},
        {.in_channels = 1, .out_channels = 10, .kernel_size = 3, .stride = 2, .input_size = 32},
        {.in_channels = 3, .out_channels = 8, .kernel_size = 7, .stride = 2, .input_size = 10},
        {.in_channels = 9, .out_channels = 9, .kernel_size = 1, .stride = 2, .input_size = 4},
        {.in_channels = 12, .out_channels = 5, .kernel_size = 3, .stride = 1, .input_size = 5},
        {.in_channels = 19, .out_channels = 17, .kernel_size = 3, .stride = 1, .input_size = 8},
        {.in_channels = 16, .out_channels = 16, .kernel_size = 3, .stride = 1, .input_size = 4},
        {.in_channels = 13, .out_channels = 18, .kernel_size = 3, .stride = 1, .input_size = 2},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        check_conv(shapes[i], PRECISION_FLOAT32);
        check_conv(shapes[i], precision_get_fastest());
    }
}

/* Neither side fills whole blocks of the kernels. */
enum { PLANE_WIDTH = 40, PLANE_HEIGHT = 9, PLANE_AREA = PLANE_WIDTH * PLANE_HEIGHT };

/* `in` is [in_channels][PLANE_HEIGHT][PLANE_WIDTH], and `filter` is one output channel's weights.
 */
static double correlate_directly(const float *in, const float *filter, PlanarConvShape shape,
                                 int pixel)
{
    int kernel_size = shape.kernel_size;
    double sum = 0;
    for (int i = 0; i < shape.in_channels * kernel_size * kernel_size; i++) {
        int channel = i / (kernel_size * kernel_size);
        int y = pixel / PLANE_WIDTH + i / kernel_size % kernel_size - kernel_size / 2;
        int x = pixel % PLANE_WIDTH + i % kernel_size - kernel_size / 2;
        if (MIN(x, y) >= 0 && x < PLANE_WIDTH && y < PLANE_HEIGHT)
            sum += (double)filter[i] * in[channel * PLANE_AREA + y * PLANE_WIDTH + x];
    }
    return sum;
}

static void check_planar_conv(PlanarConvShape shape)
{
    enum { CHANNELS = PLANAR_CONV_CHANNELS, MAX_WEIGHTS = CHANNELS * CHANNELS * 7 * 7 };
    Random random = random_stream(3, "planar", 0);
    float weights[MAX_WEIGHTS], in[CHANNELS][PLANE_AREA], out_gradient[CHANNELS][PLANE_AREA];
    fill_normal(matrix_view_padded(weights, 1, MAX_WEIGHTS), &random);
    fill_normal(matrix_view_padded((float *)in, CHANNELS, PLANE_AREA), &random);
    fill_normal(matrix_view_padded((float *)out_gradient, CHANNELS, PLANE_AREA), &random);
    PlaneSize size = {.width = PLANE_WIDTH, .height = PLANE_HEIGHT};
    PlaneBuffer buffer = {};
    Planes in_planes = planes_reserve(&buffer, size, 4 * CHANNELS);
    Planes in_gradient_planes = planes_select(in_planes, CHANNELS);
    Planes out_planes = planes_select(in_planes, 2 * CHANNELS);
    Planes out_gradient_planes = planes_select(in_planes, 3 * CHANNELS);
    [[maybe_unused]] g_auto(ScratchBuffer) storage = buffer.scratch;
    planes_load(in_planes, CHANNELS, *in, size);
    planes_load(out_gradient_planes, CHANNELS, *out_gradient, size);
    planar_conv_forward(out_planes, in_planes, weights, shape);
    planar_conv_backward_input(in_gradient_planes, out_gradient_planes, weights, shape);

    ptrdiff_t filter_size = (ptrdiff_t)shape.in_channels * shape.kernel_size * shape.kernel_size;
    float pixels[PLANE_AREA];
    double out_dot = 0;
    for (int c = 0; c < shape.out_channels; c++) {
        planes_store(pixels, size, planes_select(out_planes, c), 1);
        for (int i = 0; i < PLANE_AREA; i++) {
            double expected = correlate_directly((float *)in, weights + c * filter_size, shape, i);
            g_assert_cmpfloat_with_epsilon(pixels[i], expected, 1e-4);
        }
        out_dot += compute_dot(pixels, out_gradient[c], PLANE_AREA);
    }
    double in_dot = 0;
    for (int c = 0; c < shape.in_channels; c++) {
        planes_store(pixels, size, planes_select(in_gradient_planes, c), 1);
        in_dot += compute_dot(pixels, in[c], PLANE_AREA);
    }
    g_assert_cmpfloat_with_epsilon(in_dot, out_dot, 1e-2);

    if (shape.kernel_size != 3 || shape.out_channels != CHANNELS)
        return;
    f32x8 weight_gradients[MAX_WEIGHTS] = {};
    planar_conv_backward_weights(weight_gradients, in_planes, out_gradient_planes,
                                 shape.in_channels);
    double weight_dot = 0;
    for (int i = 0; i < MAX_WEIGHTS; i++)
        weight_dot += (double)weights[i] * f32x8_sum(&weight_gradients[i]);
    g_assert_cmpfloat_with_epsilon(weight_dot, out_dot, 1e-2);
}

static void test_planar_conv(void)
{
    for (int i = 0; i < 8; i++)
        check_planar_conv((PlanarConvShape){.in_channels = i & 1 ? PLANAR_CONV_CHANNELS : 1,
                                            .out_channels = i & 2 ? PLANAR_CONV_CHANNELS : 1,
                                            .kernel_size = i & 4 ? 7 : 3});
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/nn/conv", test_conv);
    g_test_add_func("/nn/planar-conv", test_planar_conv);
    return g_test_run();
}
