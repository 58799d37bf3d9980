#include "synthesis/naturalness/classifier.h"

#include "base/random_streams.h"
#include "image/image.h"
#include "linalg/vector.h"
#include "nn/max_pool.h"
#include "nn/relu.h"
#include "nn/softmax.h"

enum { WIDTH = 64, HIDDEN_FEATURES = 64, POOL_SIZE = 2, PREDICTION_CHUNK_SIZE = 32 };

/* The activation tensors. Layer n writes tensor n + 1. */
enum { INPUT, CONV1, CONV2, CONV3, CONV4, HIDDEN, LOGITS, POOL1, POOL2, TENSOR_COUNT };

static const struct {
    int size, channels;
} SHAPES[TENSOR_COUNT] = {
    [INPUT] = {.size = PATCH_SIZE, .channels = 1},
    [CONV1] = {.size = PATCH_SIZE, .channels = WIDTH},
    [CONV2] = {.size = PATCH_SIZE, .channels = WIDTH},
    [POOL1] = {.size = PATCH_SIZE / 2, .channels = WIDTH},
    [CONV3] = {.size = PATCH_SIZE / 2, .channels = 2 * WIDTH},
    [CONV4] = {.size = PATCH_SIZE / 2, .channels = 2 * WIDTH},
    [POOL2] = {.size = PATCH_SIZE / 4, .channels = 2 * WIDTH},
    [HIDDEN] = {.size = 1, .channels = HIDDEN_FEATURES},
    [LOGITS] = {.size = 1, .channels = PATCH_CLASS_COUNT},
};

static const int LAYER_INPUTS[CLASSIFIER_LAYERS] = {INPUT, CONV1, POOL1, CONV3, POOL2, HIDDEN};

typedef struct {
    Tensor activations[TENSOR_COUNT];
    Tensor gradients[TENSOR_COUNT];
} ClassifierPass;

static bool is_conv_layer(int layer)
{
    return layer < CLASSIFIER_CONV_LAYERS;
}

/* Whether the layer reads the previous layer's output through a max pool. */
static bool has_pooled_input(int layer)
{
    return LAYER_INPUTS[layer] != layer;
}

static void declare_conv_layer(Classifier *classifier, int layer, const char *name)
{
    ConvShape shape = {.in_channels = SHAPES[LAYER_INPUTS[layer]].channels,
                       .out_channels = SHAPES[layer + 1].channels,
                       .kernel_size = 3,
                       .stride = 1,
                       .input_size = SHAPES[LAYER_INPUTS[layer]].size};
    Conv *conv = &classifier->conv_layers[layer];
    conv_declare(conv, shape, &classifier->layout, name);
    classifier->bias_offsets[layer] = conv_declare_bias(conv, &classifier->layout, name);
}

static void declare_dense_layer(Classifier *classifier, int layer, const char *name)
{
    int channels = SHAPES[LAYER_INPUTS[layer]].channels;
    int area = SHAPES[LAYER_INPUTS[layer]].size * SHAPES[LAYER_INPUTS[layer]].size;
    int in_features = area * channels;
    int out_features = SHAPES[layer + 1].channels;
    int row_stride = round_up_to_simd_width(out_features);
    float init_radius = 1 / sqrtf((float)in_features);
    /* PyTorch flattens the input with channels first, and a Tensor has them last. */
    ParameterSpec weights = {
        .shape = {{out_features, in_features}},
        .axes = {{.count = out_features, .stride = 1},
                 {.count = channels, .stride = row_stride},
                 {.count = area, .stride = channels * row_stride}},
        .size = in_features * row_stride,
        .init_radius = init_radius,
    };
    ParameterSpec bias = parameter_spec_per_channel(out_features, 1, 0, init_radius);
    classifier->dense_layers[layer - CLASSIFIER_CONV_LAYERS] = (Dense){
        .in_features = in_features,
        .out_features = out_features,
        .weight_offset = parameter_layout_add(&classifier->layout, name, "weight", weights),
    };
    classifier->bias_offsets[layer] = parameter_layout_add(&classifier->layout, name, "bias", bias);
}

/* Subtracts a 3x3 kernel's mean and, optionally, its linear ramps. Then multiplies it by `gain`. */
static void make_kernel_highpass(float *kernel, ptrdiff_t tap_stride, bool removes_ramps,
                                 float gain)
{
    float mean = 0, x_ramp = 0, y_ramp = 0;
    float *tap = kernel;
    for (int y = -1; y <= 1; y++)
        for (int x = -1; x <= 1; x++, tap += tap_stride) {
            mean += *tap / 9;
            if (removes_ramps) {
                x_ramp += *tap * (float)x / 6;
                y_ramp += *tap * (float)y / 6;
            }
        }
    tap = kernel;
    for (int y = -1; y <= 1; y++)
        for (int x = -1; x <= 1; x++, tap += tap_stride)
            *tap = gain * (*tap - mean - x_ramp * (float)x - y_ramp * (float)y);
}

/* The classes differ in fine detail of low amplitude, which takes many epochs to detect from
 * PyTorch's default initialization. So the convolutions start at He's scale, the biases at 0, and
 * most kernels of the first layer as high-gain highpass filters. */
void classifier_init_highpass(Classifier *classifier)
{
    float *parameters = classifier->optimizer.parameters;
    for (int layer = 0; layer < CLASSIFIER_LAYERS; layer++) {
        size_t bias_size = (size_t)round_up_to_simd_width(SHAPES[layer + 1].channels);
        vector_scale(parameters + classifier->bias_offsets[layer], 0, bias_size);
    }
    for (int layer = 0; layer < CLASSIFIER_CONV_LAYERS; layer++) {
        Matrix weights = dense_get_weights(&classifier->conv_layers[layer].dense, parameters);
        vector_scale(weights.data, sqrtf(6), matrix_count_floats(weights));
    }
    Matrix kernels = dense_get_weights(&classifier->conv_layers[0].dense, parameters);
    for (int kernel = WIDTH / 8; kernel < WIDTH / 2; kernel++)
        make_kernel_highpass(kernels.data + kernel, kernels.stride, false, 2);
    for (int kernel = WIDTH / 2; kernel < WIDTH; kernel++)
        make_kernel_highpass(kernels.data + kernel, kernels.stride, true, 8);
}

Classifier *classifier_new(Precision precision, float learning_rate, uint64_t seed)
{
    Classifier *classifier = g_new0(Classifier, 1);
    classifier->precision = precision;
    for (int layer = 0; layer < CLASSIFIER_LAYERS; layer++) {
        g_autofree char *name = g_strdup_printf("layer%d", layer + 1);
        if (is_conv_layer(layer))
            declare_conv_layer(classifier, layer, name);
        else
            declare_dense_layer(classifier, layer, name);
    }
    AdamSettings adam = {.learning_rate = learning_rate, .beta1 = 0.9F, .beta2 = 0.999F};
    optimizer_init(&classifier->optimizer, &classifier->layout, adam,
                   random_stream(seed, STREAM_CLASSIFIER_WEIGHTS, 0));
    return classifier;
}

void classifier_free(Classifier *classifier)
{
    for (size_t i = 0; i < G_N_ELEMENTS(classifier->conv_layers); i++)
        conv_clear(&classifier->conv_layers[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(classifier->dense_layers); i++)
        dense_clear(&classifier->dense_layers[i]);
    optimizer_clear(&classifier->optimizer);
    parameter_layout_clear(&classifier->layout);
    g_free(classifier);
}

/* In reverse order, so that the threads start with the largest layers. */
static void prepare_layers(Classifier *classifier, GradientMode mode)
{
    const float *parameters = classifier->optimizer.parameters;
#pragma omp parallel for schedule(dynamic)
    for (int layer = CLASSIFIER_LAYERS - 1; layer >= 0; layer--)
        if (is_conv_layer(layer))
            conv_prepare(&classifier->conv_layers[layer], parameters, classifier->precision, mode);
        else
            dense_prepare(&classifier->dense_layers[layer - CLASSIFIER_CONV_LAYERS], parameters,
                          classifier->precision, mode);
}

/* The tensors are in thread-local buffers, and valid until the thread's next call. */
static ClassifierPass begin_pass(const Patch *patches, int count)
{
    static thread_local ScratchBuffer activation_buffers[TENSOR_COUNT];
    static thread_local ScratchBuffer gradient_buffers[TENSOR_COUNT];
    Tensor input = tensor_reserve_unpadded(&activation_buffers[INPUT], count, PATCH_SIZE, 1);
    for (int i = 0; i < count; i++)
        levels_to_contrasts(tensor_get_pixel(input, i, 0, 0), patches[i].pixels, PATCH_AREA);
    ClassifierPass pass = {.activations[INPUT] = input};
    for (int i = INPUT + 1; i < TENSOR_COUNT; i++) {
        pass.activations[i] = tensor_reserve_padded(&activation_buffers[i], count, SHAPES[i].size,
                                                    SHAPES[i].channels);
        pass.gradients[i] =
            tensor_reserve_padded(&gradient_buffers[i], count, SHAPES[i].size, SHAPES[i].channels);
    }
    return pass;
}

/* Replaces the logits by probabilities, and returns the summed cross-entropy. */
static double run_forward_pass(const ClassifierPass *pass, const Classifier *classifier,
                               const Patch *patches)
{
    for (int layer = 0; layer < CLASSIFIER_LAYERS; layer++) {
        Tensor in = pass->activations[LAYER_INPUTS[layer]];
        Tensor out = pass->activations[layer + 1];
        const float *bias = classifier->optimizer.parameters + classifier->bias_offsets[layer];
        if (has_pooled_input(layer))
            max_pool_forward(in, pass->activations[layer], POOL_SIZE);
        if (is_conv_layer(layer))
            conv_forward(out, in, &classifier->conv_layers[layer], bias);
        else
            dense_forward(tensor_as_matrix(out), tensor_flatten(in),
                          &classifier->dense_layers[layer - CLASSIFIER_CONV_LAYERS], bias);
        if (layer + 1 != LOGITS)
            relu_forward(out.data, tensor_count_floats(out), 0);
    }
    Matrix logits = tensor_as_matrix(pass->activations[LOGITS]);
    double loss = 0;
    for (int i = 0; i < logits.rows; i++)
        loss += softmax(matrix_get_row(logits, i), PATCH_CLASS_COUNT, patches[i].label);
    return loss;
}

static void backward_cross_entropy(const ClassifierPass *pass, const Patch *patches, int batch_size)
{
    Matrix probabilities = tensor_as_matrix(pass->activations[LOGITS]);
    Matrix gradient = tensor_as_matrix(pass->gradients[LOGITS]);
    for (int row = 0; row < gradient.rows; row++)
        for (int label = 0; label < gradient.stride; label++) {
            float one_hot = label == patches[row].label ? 1 : 0;
            matrix_get_row(gradient, row)[label] =
                (matrix_get_row(probabilities, row)[label] - one_hot) / (float)batch_size;
        }
}

static void run_backward_pass(float *gradients, const ClassifierPass *pass,
                              const Classifier *classifier)
{
    for (int layer = CLASSIFIER_LAYERS - 1; layer >= 0; layer--) {
        Tensor in = pass->activations[LAYER_INPUTS[layer]];
        Tensor in_gradient = pass->gradients[LAYER_INPUTS[layer]];
        Tensor out_gradient = pass->gradients[layer + 1];
        bias_backward(gradients + classifier->bias_offsets[layer], tensor_as_matrix(out_gradient));
        if (is_conv_layer(layer)) {
            conv_backward_weights(gradients, in, out_gradient, &classifier->conv_layers[layer]);
            if (layer == 0)
                return;
            conv_backward_input(in_gradient, out_gradient, &classifier->conv_layers[layer]);
        } else {
            const Dense *dense = &classifier->dense_layers[layer - CLASSIFIER_CONV_LAYERS];
            dense_backward_weights(gradients, tensor_flatten(in), tensor_as_matrix(out_gradient),
                                   dense);
            dense_backward_input(tensor_flatten(in_gradient), tensor_as_matrix(out_gradient),
                                 dense);
        }
        Tensor previous_out = pass->activations[layer];
        Tensor previous_gradient = pass->gradients[layer];
        if (has_pooled_input(layer)) {
            matrix_set_zero(tensor_as_matrix(previous_gradient));
            max_pool_backward(previous_gradient, in_gradient, previous_out, in, POOL_SIZE);
        }
        relu_backward(previous_gradient.data, previous_gradient.data, previous_out.data,
                      tensor_count_floats(previous_out), 0);
    }
}

double classifier_compute_gradient(Classifier *classifier, const Patch *patches, int count)
{
    prepare_layers(classifier, REQUIRES_GRAD);
    double chunk_losses[OPTIMIZER_CHUNK_COUNT] = {};
#pragma omp parallel for schedule(dynamic)
    for (int chunk = 0; chunk < OPTIMIZER_CHUNK_COUNT; chunk++) {
        int first = count * chunk / OPTIMIZER_CHUNK_COUNT;
        int end = count * (chunk + 1) / OPTIMIZER_CHUNK_COUNT;
        if (first == end)
            continue;
        ClassifierPass pass = begin_pass(patches + first, end - first);
        chunk_losses[chunk] = run_forward_pass(&pass, classifier, patches + first);
        backward_cross_entropy(&pass, patches + first, count);
        run_backward_pass(classifier->optimizer.gradients[chunk], &pass, classifier);
    }
    double mean_loss = 0;
    for (int chunk = 0; chunk < OPTIMIZER_CHUNK_COUNT; chunk++)
        mean_loss += chunk_losses[chunk] / count;
    return mean_loss;
}

double classifier_predict(Classifier *classifier, int *predicted_labels, const Patch *patches,
                          int count)
{
    prepare_layers(classifier, NO_GRAD);
    double mean_loss = 0;
#pragma omp parallel for ordered schedule(dynamic)
    for (int first = 0; first < count; first += PREDICTION_CHUNK_SIZE) {
        ClassifierPass pass =
            begin_pass(patches + first, MIN(PREDICTION_CHUNK_SIZE, count - first));
        double chunk_loss = run_forward_pass(&pass, classifier, patches + first);
        Matrix probabilities = tensor_as_matrix(pass.activations[LOGITS]);
        for (int i = 0; predicted_labels && i < probabilities.rows; i++)
            predicted_labels[first + i] =
                argmax(matrix_get_row(probabilities, i), PATCH_CLASS_COUNT);
#pragma omp ordered
        mean_loss += chunk_loss / count;
    }
    return mean_loss;
}
