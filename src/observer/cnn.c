/* Only the ReLU outputs are saved. They are normalized again whenever a layer's input is needed,
 * into planes that stay in the L1 cache. */
#include "observer/cnn.h"

#include "nn/batch_norm.h"
#include "nn/bilinear.h"

#include <math.h>

static constexpr float RUNNING_STATISTICS_MOMENTUM = 0.1F;

enum {
    CHANNELS = CNN_CHANNEL_COUNT,
    KERNEL_AREA = CNN_KERNEL_SIZE * CNN_KERNEL_SIZE,
    LAST_LAYER = CNN_LAYER_COUNT - 1,
};

/* A batch normalization as scale * (x - mean) + bias, where scale is its weight over sd. */
typedef struct {
    float mean[CHANNELS], sd[CHANNELS], scale[CHANNELS], bias[CHANNELS];
} Normalization;

/* For each channel, the sum of one feature map and the sum of its products with another. */
typedef struct {
    double sums[CHANNELS], products[CHANNELS];
} ChannelSums;

/* The parts of a batch normalization's input gradient that come through the batch's mean and
 * variance: -scale * (constant + linear * (x - mean)). Zero in evaluation mode. */
typedef struct {
    float constant[CHANNELS], linear[CHANNELS];
} BatchGradientTerms;

/* All have the size of the layer's input. Layers of one size share all but relu_outputs. */
typedef struct {
    Planes input, conv_gradient;         /* [CHANNELS] */
    Planes norm_gradients, relu_outputs; /* [batch_size][CHANNELS] */
} LayerPlanes;

typedef struct {
    Planes images; /* [batch_size] */
    LayerPlanes layers[CNN_LAYER_COUNT];
    Normalization normalizations[CNN_LAYER_COUNT];
    PlaneBuffer image_buffer, shared_buffers[CNN_LAYER_COUNT], output_buffers[CNN_LAYER_COUNT];
} Workspace;

static thread_local Workspace thread_workspace;

static Workspace *reserve_workspace(const Cnn *cnn, int batch_size)
{
    Workspace *workspace = &thread_workspace;
    workspace->images = planes_reserve(&workspace->image_buffer, cnn->sizes[0], batch_size);
    PlaneBuffer *shared_buffer = workspace->shared_buffers;
    for (int layer = 0; layer < CNN_LAYER_COUNT; layer++) {
        PlaneSize size = cnn->sizes[layer];
        if (layer > 0 && !plane_size_equal(size, cnn->sizes[layer - 1]))
            shared_buffer++;
        Planes shared = planes_reserve(shared_buffer, size, (2 + batch_size) * CHANNELS);
        workspace->layers[layer] = (LayerPlanes){
            .input = shared,
            .conv_gradient = planes_select(shared, CHANNELS),
            .norm_gradients = planes_select(shared, 2 * CHANNELS),
            .relu_outputs =
                planes_reserve(&workspace->output_buffers[layer], size, batch_size * CHANNELS),
        };
    }
    return workspace;
}

static Planes select_sample(Planes batch, int sample)
{
    return planes_select(batch, sample * CHANNELS);
}

static PlanarConvShape get_conv_shape(int layer)
{
    return (PlanarConvShape){.in_channels = layer ? CHANNELS : 1,
                             .out_channels = CHANNELS,
                             .kernel_size = CNN_KERNEL_SIZE};
}

static PlaneSize get_pooled_size(PlaneSize size)
{
    return plane_size_get_area(size) > MODEL_MAX_POOLED_AREA ? plane_size_halve(size) : size;
}

int cnn_count_features(PlaneSize image_size)
{
    PlaneSize size = image_size;
    for (int layer = 0; layer < CNN_LAYER_COUNT; layer++)
        size = get_pooled_size(size);
    return CHANNELS * plane_size_get_area(size);
}

void cnn_declare(Cnn *cnn, PlaneSize image_size, ParameterLayout *layout)
{
    cnn->sizes[0] = image_size;
    ParameterSpec zeros = parameter_spec_per_channel(CHANNELS, 1, 0, 0);
    ParameterSpec ones = parameter_spec_per_channel(CHANNELS, 1, 1, 0);
    for (int layer = 0; layer < CNN_LAYER_COUNT; layer++) {
        cnn->sizes[layer + 1] = get_pooled_size(cnn->sizes[layer]);
        int in_channels = get_conv_shape(layer).in_channels;
        int weight_count = CHANNELS * in_channels * KERNEL_AREA;
        float init_radius = 1 / sqrtf((float)(in_channels * KERNEL_AREA));
        ParameterSpec weight = {
            .shape = {{CHANNELS, in_channels, CNN_KERNEL_SIZE, CNN_KERNEL_SIZE}},
            .axes = {{.count = weight_count, .stride = 1}},
            .size = weight_count,
            .init_radius = init_radius,
        };
        ParameterSpec bias = parameter_spec_per_channel(CHANNELS, 1, 0, init_radius);
        g_autofree char *conv = g_strdup_printf("%d", 3 * layer);
        g_autofree char *norm = g_strdup_printf("%d", 3 * layer + 2);
        CnnLayerOffsets *offsets = &cnn->offsets[layer];
        offsets->conv_weight = parameter_layout_add(layout, conv, "weight", weight);
        offsets->conv_bias = parameter_layout_add(layout, conv, "bias", bias);
        offsets->norm_weight = parameter_layout_add(layout, norm, "weight", ones);
        offsets->norm_bias = parameter_layout_add(layout, norm, "bias", zeros);
        offsets->running_mean = parameter_layout_add(layout, norm, "running_mean", zeros);
        offsets->running_variance = parameter_layout_add(layout, norm, "running_var", ones);
    }
}

ALWAYS_INLINE void accumulate_sums(ChannelSums *totals, Planes first, Planes second)
{
    for (int c = 0; c < CHANNELS; c++) {
        f32x8 sums[PLANE_STRIP_VECTORS] = {}, products[PLANE_STRIP_VECTORS] = {};
        for_each_plane_strip (strip, first) {
            UNROLL_LOOP
            for (ptrdiff_t i = 0; i < PLANE_STRIP_VECTORS; i++) {
                f32x8 value = plane_vector(first, c, strip + i * SIMD_WIDTH);
                sums[i] += value;
                products[i] += value * plane_vector(second, c, strip + i * SIMD_WIDTH);
            }
        }
        f32x8 sum = sums[0] + sums[1] + sums[2] + sums[3];
        f32x8 product = products[0] + products[1] + products[2] + products[3];
        totals->sums[c] += f32x8_sum(&sum);
        totals->products[c] += f32x8_sum(&product);
    }
}

/* `out` and `in` have the same size, and may be the same planes. */
ALWAYS_INLINE void normalize(Planes out, Planes in, const Normalization *norm)
{
    for (int c = 0; c < CHANNELS; c++) {
        float scale = norm->scale[c];
        float shift = norm->bias[c] - scale * norm->mean[c];
        for_each_plane_vector (offset, out)
            plane_vector(out, c, offset) = plane_vector(in, c, offset) * scale + shift;
    }
    planes_clear_padding(out, CHANNELS);
}

/* The result is valid until the next call. Pooling commutes with the normalization. */
ALWAYS_INLINE Planes compute_layer_input(const Workspace *workspace, int layer, int sample)
{
    if (layer == 0)
        return planes_select(workspace->images, sample);
    Planes input = workspace->layers[layer].input;
    Planes previous = select_sample(workspace->layers[layer - 1].relu_outputs, sample);
    bool is_pooled = !plane_size_equal(input.size, previous.size);
    for (int c = 0; is_pooled && c < CHANNELS; c++)
        bilinear_forward(planes_as_matrix(planes_select(input, c)),
                         planes_as_matrix(planes_select(previous, c)));
    normalize(input, is_pooled ? input : previous, &workspace->normalizations[layer - 1]);
    return input;
}

/* Uses `batch_sums` and updates the running statistics or, if it is NULL, uses those. */
static void compute_normalization(Normalization *norm, const ChannelSums *batch_sums,
                                  int batch_size, const Cnn *cnn, int layer)
{
    const CnnLayerOffsets *offsets = &cnn->offsets[layer];
    float *running_means = cnn->parameters + offsets->running_mean;
    float *running_variances = cnn->parameters + offsets->running_variance;
    double n = (double)batch_size * plane_size_get_area(cnn->sizes[layer]);
    for (size_t c = 0; c < CHANNELS; c++) {
        float mean = running_means[c], variance = running_variances[c];
        if (batch_sums) {
            mean = (float)(batch_sums->sums[c] / n);
            variance =
                (float)fmax(0, batch_sums->products[c] / n - pow(batch_sums->sums[c] / n, 2));
            float unbiased_variance = (float)(variance * n / (n - 1));
            running_means[c] += RUNNING_STATISTICS_MOMENTUM * (mean - running_means[c]);
            running_variances[c] +=
                RUNNING_STATISTICS_MOMENTUM * (unbiased_variance - running_variances[c]);
        }
        norm->mean[c] = mean;
        norm->sd[c] = sqrtf(variance + BATCH_NORM_EPSILON);
        norm->scale[c] = cnn->parameters[offsets->norm_weight + c] / norm->sd[c];
        norm->bias[c] = cnn->parameters[offsets->norm_bias + c];
    }
}

ALWAYS_INLINE void apply_bias_and_relu(Planes map, const float *biases)
{
    for (int c = 0; c < CHANNELS; c++) {
        float bias = biases[c];
        for_each_plane_vector (offset, map) {
            f32x8 value = plane_vector(map, c, offset) + bias;
            plane_vector(map, c, offset) = f32x8_mask(~(value < 0), value);
        }
    }
    planes_clear_padding(map, CHANNELS);
}

/* `features` has a row for each image. If its `data` is NULL, they are not stored. */
SIMD_DISPATCH static void batch_forward(Matrix features, const float *const *images, const Cnn *cnn,
                                        bool is_training)
{
    int batch_size = features.rows;
    Workspace *workspace = reserve_workspace(cnn, batch_size);
    for (int sample = 0; sample < batch_size; sample++)
        planes_load(planes_select(workspace->images, sample), 1, images[sample], cnn->sizes[0]);
    for (int layer = 0; layer < CNN_LAYER_COUNT; layer++) {
        const CnnLayerOffsets *offsets = &cnn->offsets[layer];
        ChannelSums batch_sums = {};
        for (int sample = 0; sample < batch_size; sample++) {
            Planes output = select_sample(workspace->layers[layer].relu_outputs, sample);
            planar_conv_forward(output, compute_layer_input(workspace, layer, sample),
                                cnn->parameters + offsets->conv_weight, get_conv_shape(layer));
            apply_bias_and_relu(output, cnn->parameters + offsets->conv_bias);
            if (is_training)
                accumulate_sums(&batch_sums, output, output);
        }
        compute_normalization(&workspace->normalizations[layer], is_training ? &batch_sums : NULL,
                              batch_size, cnn, layer);
    }
    const LayerPlanes *last = &workspace->layers[LAST_LAYER];
    for (int sample = 0; features.data && sample < batch_size; sample++) {
        normalize(last->input, select_sample(last->relu_outputs, sample),
                  &workspace->normalizations[LAST_LAYER]);
        float *row = matrix_get_row(features, sample);
        f32x8_at(row + features.stride - SIMD_WIDTH) = (f32x8){}; /* any padding */
        planes_store(row, cnn->sizes[CNN_LAYER_COUNT], last->input, CHANNELS);
    }
}

void cnn_forward(float *features, const float *image, const Cnn *cnn)
{
    batch_forward(matrix_view_padded(features, 1, cnn_count_features(cnn->sizes[0])), &image, cnn,
                  false);
}

void cnn_train_forward(Matrix features, const float *const *images, Cnn *cnn)
{
    batch_forward(features, images, cnn, true);
}

/* Computes the layer's conv_gradient from the sample's norm_gradients, and adds to `bias_gradient`.
 */
ALWAYS_INLINE void norm_relu_backward(float *bias_gradient, const Workspace *workspace, int layer,
                                      int sample, const BatchGradientTerms *terms)
{
    const Normalization *norm = &workspace->normalizations[layer];
    Planes relu_output = select_sample(workspace->layers[layer].relu_outputs, sample);
    Planes norm_gradient = select_sample(workspace->layers[layer].norm_gradients, sample);
    Planes conv_gradient = workspace->layers[layer].conv_gradient;
    for (int c = 0; c < CHANNELS; c++) {
        float scale = norm->scale[c];
        float linear = -scale * terms->linear[c];
        float constant = -scale * terms->constant[c] - linear * norm->mean[c];
        f32x8 sums[2] = {};
        for_each_plane_strip (strip, relu_output) {
            UNROLL_LOOP
            for (ptrdiff_t i = 0; i < PLANE_STRIP_VECTORS; i++) {
                ptrdiff_t offset = strip + i * SIMD_WIDTH;
                f32x8 value = plane_vector(relu_output, c, offset);
                f32x8 gradient =
                    plane_vector(norm_gradient, c, offset) * scale + (value * linear + constant);
                gradient = f32x8_mask(value > 0, gradient);
                plane_vector(conv_gradient, c, offset) = gradient;
                sums[i % 2] += gradient;
            }
        }
        bias_gradient[c] += f32x8_sum(&sums[0]) + f32x8_sum(&sums[1]);
    }
}

/* From the layer's conv_gradient, computes the sample's norm_gradients of the preceding layer or,
 * for layer 0, the image's gradient. Returns those planes. */
static Planes conv_backward(const Workspace *workspace, int layer, int sample, const Cnn *cnn)
{
    const LayerPlanes *planes = &workspace->layers[layer];
    Planes gradient = select_sample(planes->norm_gradients, sample);
    planar_conv_backward_input(gradient, planes->conv_gradient,
                               cnn->parameters + cnn->offsets[layer].conv_weight,
                               get_conv_shape(layer));
    if (layer == 0 || plane_size_equal(cnn->sizes[layer], cnn->sizes[layer - 1]))
        return gradient;
    Planes unpooled = select_sample(workspace->layers[layer - 1].norm_gradients, sample);
    for (int c = 0; c < CHANNELS; c++)
        bilinear_backward(planes_as_matrix(planes_select(unpooled, c)),
                          planes_as_matrix(planes_select(gradient, c)));
    return unpooled;
}

SIMD_DISPATCH void cnn_backward(float *image_gradient, const float *feature_gradient,
                                const float *image, const Cnn *cnn)
{
    batch_forward((Matrix){.rows = 1}, &image, cnn, false);
    const Workspace *workspace = &thread_workspace;
    Planes gradient = workspace->layers[LAST_LAYER].norm_gradients;
    planes_load(gradient, CHANNELS, feature_gradient, cnn->sizes[CNN_LAYER_COUNT]);
    for (int layer = LAST_LAYER; layer >= 0; layer--) {
        float unused_bias_gradient[CHANNELS] = {};
        norm_relu_backward(unused_bias_gradient, workspace, layer, 0, &(BatchGradientTerms){});
        gradient = conv_backward(workspace, layer, 0, cnn);
    }
    planes_store(image_gradient, cnn->sizes[0], gradient, 1);
}

/* On entry `sums` is that of the layer's norm_gradients with its ReLU outputs, and on return that
 * of the preceding layer. */
ALWAYS_INLINE void train_layer(ChannelSums *sums, const Workspace *workspace, int layer,
                               int batch_size, float learning_rate, Cnn *cnn)
{
    const Normalization *norm = &workspace->normalizations[layer];
    const CnnLayerOffsets *offsets = &cnn->offsets[layer];
    double value_count = (double)batch_size * plane_size_get_area(cnn->sizes[layer]);
    BatchGradientTerms terms;
    for (size_t c = 0; c < CHANNELS; c++) {
        double weight_gradient = (sums->products[c] - norm->mean[c] * sums->sums[c]) / norm->sd[c];
        terms.constant[c] = (float)(sums->sums[c] / value_count);
        terms.linear[c] = (float)(weight_gradient / norm->sd[c] / value_count);
        cnn->parameters[offsets->norm_weight + c] -= learning_rate * (float)weight_gradient;
        cnn->parameters[offsets->norm_bias + c] -= learning_rate * (float)sums->sums[c];
    }

    *sums = (ChannelSums){};
    PlanarConvShape shape = get_conv_shape(layer);
    float *weights = cnn->parameters + offsets->conv_weight;
    f32x8 weight_gradients[CHANNELS * CHANNELS * KERNEL_AREA] = {};
    float bias_gradient[CHANNELS] = {};
    for (int sample = 0; sample < batch_size; sample++) {
        norm_relu_backward(bias_gradient, workspace, layer, sample, &terms);
        planar_conv_backward_weights(weight_gradients,
                                     compute_layer_input(workspace, layer, sample),
                                     workspace->layers[layer].conv_gradient, shape.in_channels);
        if (layer > 0)
            accumulate_sums(sums, conv_backward(workspace, layer, sample, cnn),
                            select_sample(workspace->layers[layer - 1].relu_outputs, sample));
    }
    for (int i = 0; i < CHANNELS * shape.in_channels * KERNEL_AREA; i++)
        weights[i] -= learning_rate * f32x8_sum(&weight_gradients[i]);
    for (size_t c = 0; c < CHANNELS; c++)
        cnn->parameters[offsets->conv_bias + c] -= learning_rate * bias_gradient[c];
}

SIMD_DISPATCH void cnn_train_step(Matrix feature_gradients, float learning_rate, Cnn *cnn)
{
    const Workspace *workspace = &thread_workspace;
    const LayerPlanes *last = &workspace->layers[LAST_LAYER];
    ChannelSums sums = {};
    for (int sample = 0; sample < feature_gradients.rows; sample++) {
        Planes gradient = select_sample(last->norm_gradients, sample);
        planes_load(gradient, CHANNELS, matrix_get_row(feature_gradients, sample),
                    cnn->sizes[CNN_LAYER_COUNT]);
        accumulate_sums(&sums, gradient, select_sample(last->relu_outputs, sample));
    }
    for (int layer = LAST_LAYER; layer >= 0; layer--)
        train_layer(&sums, workspace, layer, feature_gradients.rows, learning_rate, cnn);
}
