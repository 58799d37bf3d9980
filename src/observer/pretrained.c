#include "observer/pretrained.h"

#include "linalg/vector.h"
#include "nn/bilinear.h"
#include "nn/gray_stem.h"
#include "nn/max_pool.h"
#include "nn/relu.h"

#include <math.h>
#include <string.h>

enum {
    MIN_INPUT_SIZE = 64,
    MAX_INPUT_SIZE = 256,
    MAX_ACTIVATIONS = LAYER_GRAPH_MAX_LAYERS + 1,
    LARGE_MAP_SIZE = 16,
    EARLY_BATCH_SIZE = 3,
};

struct PretrainedNetwork {
    LayerGraph graph;
    PlaneSize image_size;
    float output_scale; /* of global average pooling, or else 1 */
    float *parameters;
    Tensor stem_offsets; /* from gray_stem_fold */
    char *hash;
};

static int divide_rounding_up(int dividend, int divisor)
{
    return (dividend + divisor - 1) / divisor;
}

static int get_input_size(PlaneSize image_size)
{
    int cell_count =
        divide_rounding_up(2 * MAX(image_size.width, image_size.height), LAYER_GRAPH_STRIDE);
    return CLAMP(cell_count * LAYER_GRAPH_STRIDE, MIN_INPUT_SIZE, MAX_INPUT_SIZE);
}

/* Of the last activation. */
static int get_output_area(PlaneSize image_size)
{
    int size = get_input_size(image_size) / LAYER_GRAPH_STRIDE;
    return size * size;
}

int pretrained_get_feature_count(Architecture architecture, PlaneSize image_size)
{
    int channel_count = architecture == ARCHITECTURE_RESNET50 ? 2048 : 512;
    return channel_count * (architecture_is_resnet(architecture) ? 1 : get_output_area(image_size));
}

/* A normalized convolution has no bias, so the folded bias replaces that of the normalization. */
static bool fold_batch_norm(GraphLayer *layer, float *parameters, const float *statistics)
{
    size_t size = (size_t)layer->batch_norm.size;
    g_autofree float *bias = g_new0(float, size);
    if (!batch_norm_fold(dense_get_weights(&layer->conv.dense, parameters), bias,
                         &layer->batch_norm, parameters, statistics))
        return false;
    layer->bias_offset = layer->batch_norm.bias_offset;
    memcpy(parameters + layer->bias_offset, bias, size * sizeof *bias);
    return true;
}

static bool fold_batch_norms(PretrainedNetwork *network, const Safetensors *tensors, GError **error)
{
    LayerGraph *graph = &network->graph;
    if (graph->statistics_layout.size == 0)
        return true;
    float *statistics = parameters_load(&graph->statistics_layout, tensors, "", error);
    if (!statistics)
        return false;
    bool ok = true;
    for (int i = 0; ok && i < graph->layer_count; i++)
        if (graph->layers[i].has_batch_norm)
            ok = fold_batch_norm(&graph->layers[i], network->parameters, statistics);
    g_aligned_free(statistics);
    if (!ok)
        return fail(error, "%s: a running_var tensor has a negative variance",
                    safetensors_get_origin(tensors));
    return true;
}

/* A deeper ResNet has all the tensors of a shallower one, so it would load without an error. */
static bool check_depth(Architecture architecture, const Safetensors *tensors, GError **error)
{
    const char *extra_tensor =
        architecture == ARCHITECTURE_RESNET18 ? "layer1.2.conv1.weight" : "layer3.6.conv1.weight";
    if (safetensors_get_shape(tensors, extra_tensor).sizes[0] == 0)
        return true;
    return fail(error, "%s: has the tensor %s, so it is a deeper ResNet than its name says",
                safetensors_get_origin(tensors), extra_tensor);
}

PretrainedNetwork *pretrained_new(Architecture architecture, PlaneSize image_size,
                                  const Safetensors *tensors, Precision precision,
                                  GradientMode gradient_mode, GError **error)
{
    if (!check_depth(architecture, tensors, error))
        return NULL;
    g_autoptr(PretrainedNetwork) network = g_new0(PretrainedNetwork, 1);
    LayerGraph *graph = &network->graph;
    layer_graph_init(graph, architecture, get_input_size(image_size));
    network->image_size = image_size;
    network->output_scale =
        architecture_is_resnet(architecture) ? 1 / (float)get_output_area(image_size) : 1;
    network->parameters = parameters_load(&graph->parameter_layout, tensors, "", error);
    if (!network->parameters || !fold_batch_norms(network, tensors, error))
        return NULL;
    network->stem_offsets =
        gray_stem_fold(&graph->layers[0].conv, network->parameters, precision, gradient_mode);
#pragma omp parallel
    {
#pragma omp single nowait
        network->hash = parameters_compute_hash(&graph->parameter_layout, tensors);
#pragma omp for schedule(dynamic)
        for (int i = 1; i < graph->layer_count; i++)
            if (graph->layers[i].pool_size == 0)
                conv_prepare(&graph->layers[i].conv, network->parameters, precision, gradient_mode);
    }
    return g_steal_pointer(&network);
}

void pretrained_free(PretrainedNetwork *network)
{
    if (!network)
        return;
    layer_graph_clear(&network->graph);
    g_aligned_free(network->parameters);
    g_aligned_free(network->stem_offsets.data);
    g_free(network->hash);
    g_free(network);
}

const char *pretrained_get_hash(const PretrainedNetwork *network)
{
    return network->hash;
}

/* A view of the part of one sample of activation 0 that the image covers. */
static Matrix view_input(Tensor input, int sample, PlaneSize image_size)
{
    int long_side = MAX(image_size.width, image_size.height);
    int width = divide_rounding_up(image_size.width * input.size, long_side);
    int height = divide_rounding_up(image_size.height * input.size, long_side);
    return (Matrix){.data = tensor_get_pixel(input, sample, (input.size - height) / 2,
                                             (input.size - width) / 2),
                    .rows = height,
                    .columns = width,
                    .stride = input.size};
}

static Matrix view_image(Matrix images, int row, PlaneSize image_size)
{
    return plane_size_view_dense(image_size, matrix_get_row(images, row));
}

static Tensor reserve_activation(ScratchBuffer *buffer, const LayerGraph *graph, int index,
                                 int batch_size)
{
    if (index == 0)
        return tensor_reserve_unpadded(buffer, batch_size, graph->input_size, 1);
    const GraphLayer *layer = &graph->layers[index - 1];
    return tensor_reserve_padded(buffer, batch_size, layer->size, layer->channels);
}

static Tensor resample_images(Matrix images, const PretrainedNetwork *network)
{
    static thread_local ScratchBuffer buffer;
    Tensor input = reserve_activation(&buffer, &network->graph, 0, images.rows);
    matrix_set_zero(tensor_flatten(input));
    for (int sample = 0; sample < images.rows; sample++)
        bilinear_forward(view_input(input, sample, network->image_size),
                         view_image(images, sample, network->image_size));
    return input;
}

/* Adds the bias and `residual`, which may be NULL, and applies the ReLU, in one pass. */
SIMD_DISPATCH static void finish_conv_output(Matrix output, const float *bias,
                                             const float *residual, bool has_relu)
{
    const f32x8 min = (f32x8){} + (has_relu ? 0 : -INFINITY);
    for (ptrdiff_t row = 0; row < (ptrdiff_t)matrix_count_floats(output); row += output.stride)
        for (int column = 0; column < output.columns; column += SIMD_WIDTH) {
            f32x8 value = f32x8_at(output.data + row + column) + f32x8_at(bias + column);
            if (residual)
                value += f32x8_at(residual + row + column);
            f32x8_at(output.data + row + column) = f32x8_select(value < min, min, value);
        }
}

/* Works in chunks, so that finish_conv_output finds the output in the cache. */
static void conv_layer_forward(Tensor output, const Tensor *activations, const GraphLayer *layer,
                               const PretrainedNetwork *network)
{
    bool is_stem = layer == network->graph.layers;
    int chunk_size = is_stem ? 1 : conv_get_chunk_size(&layer->conv);
    for (int first = 0; first < output.count; first += chunk_size) {
        Tensor chunk = tensor_slice(output, first, chunk_size);
        conv_forward(chunk, tensor_slice(activations[layer->input_index], first, chunk_size),
                     &layer->conv, NULL);
        const float *residual = is_stem ? network->stem_offsets.data : NULL;
        if (layer->shortcut_index)
            residual = tensor_get_pixel(activations[layer->shortcut_index], first, 0, 0);
        finish_conv_output(tensor_as_matrix(chunk), network->parameters + layer->bias_offset,
                           residual, layer->has_relu);
    }
}

/* Computes the activations after activations[first], up to activations[last], which the caller has
 * reserved. The others are in a ring of `retained_count` buffers, so only that many stay valid. */
static void compute_activations(Tensor *activations, int first, int last, int retained_count,
                                const PretrainedNetwork *network)
{
    static thread_local ScratchBuffer buffers[MAX_ACTIVATIONS];
    const LayerGraph *graph = &network->graph;
    for (int n = first + 1; n <= last; n++) {
        const GraphLayer *layer = &graph->layers[n - 1];
        if (n < last)
            activations[n] = reserve_activation(&buffers[n % retained_count], graph, n,
                                                activations[first].count);
        if (layer->pool_size)
            max_pool_forward(activations[n], activations[layer->input_index], layer->pool_size);
        else
            conv_layer_forward(activations[n], activations, layer, network);
    }
}

/* The index of the activation before the first layer with small maps. That layer starts a stage, so
 * no later layer reads an earlier activation. */
static int find_last_large_activation(const LayerGraph *graph)
{
    int index = 0;
    while (index < graph->layer_count - 1 && graph->layers[index].size >= LARGE_MAP_SIZE)
        index++;
    return index;
}

/* The early layers have large maps and few weights, so they take a few images at a time, whose
 * activations stay in the cache. The late layers take the whole batch, and read their weights once.
 */
static Tensor compute_last_activation(Matrix images, const PretrainedNetwork *network)
{
    static thread_local ScratchBuffer middle_buffer, last_buffer;
    const LayerGraph *graph = &network->graph;
    int middle_index = find_last_large_activation(graph), last_index = graph->layer_count;
    Tensor middle = reserve_activation(&middle_buffer, graph, middle_index, images.rows);
    Tensor activations[MAX_ACTIVATIONS];
    for (int first = 0; first < images.rows; first += EARLY_BATCH_SIZE) {
        activations[0] =
            resample_images(matrix_slice_rows(images, first, EARLY_BATCH_SIZE), network);
        activations[middle_index] = tensor_slice(middle, first, EARLY_BATCH_SIZE);
        compute_activations(activations, 0, middle_index, LAYER_GRAPH_MAX_SKIP + 1, network);
    }
    activations[middle_index] = middle;
    activations[last_index] = reserve_activation(&last_buffer, graph, last_index, images.rows);
    compute_activations(activations, middle_index, last_index, LAYER_GRAPH_MAX_SKIP + 1, network);
    return activations[last_index];
}

void pretrained_forward(Matrix features, Matrix images, const PretrainedNetwork *network)
{
    Matrix output = tensor_flatten(compute_last_activation(images, network));
    matrix_set_zero(features);
    for (int row = 0; row < output.rows; row++)
        for (int first = 0; first < output.columns; first += features.columns)
            vector_add_scaled(matrix_get_row(features, row), network->output_scale,
                              matrix_get_row(output, row) + first, (size_t)features.columns);
}

/* Adds to the gradients of the inputs of the layer that computes activation `index`. */
static void layer_backward(Tensor *gradients, const Tensor *activations, const GraphLayer *layer,
                           int index)
{
    static thread_local ScratchBuffer scratch;
    Tensor output_gradient = gradients[index];
    Tensor input_gradient = gradients[layer->input_index];
    if (layer->pool_size) {
        max_pool_backward(input_gradient, output_gradient, activations[layer->input_index],
                          activations[index], layer->pool_size);
        return;
    }
    size_t output_floats = tensor_count_floats(output_gradient);
    if (layer->has_relu)
        relu_backward(output_gradient.data, output_gradient.data, activations[index].data,
                      output_floats, 0);
    if (layer->shortcut_index)
        vector_add_scaled(gradients[layer->shortcut_index].data, 1, output_gradient.data,
                          output_floats);
    Tensor increment = input_gradient;
    increment.data = scratch_reserve(&scratch, tensor_count_floats(increment));
    conv_backward_input(increment, output_gradient, &layer->conv);
    vector_add_scaled(input_gradient.data, 1, increment.data, tensor_count_floats(increment));
}

void pretrained_backward(Matrix image_gradients, Matrix feature_gradients, Matrix images,
                         const PretrainedNetwork *network)
{
    static thread_local ScratchBuffer buffers[MAX_ACTIVATIONS], last_buffer;
    const LayerGraph *graph = &network->graph;
    Tensor activations[MAX_ACTIVATIONS] = {resample_images(images, network)};
    activations[graph->layer_count] =
        reserve_activation(&last_buffer, graph, graph->layer_count, images.rows);
    compute_activations(activations, 0, graph->layer_count, MAX_ACTIVATIONS, network);

    Tensor gradients[MAX_ACTIVATIONS] = {};
    for (int n = 0; n <= graph->layer_count; n++) {
        gradients[n] = reserve_activation(&buffers[n], graph, n, images.rows);
        matrix_set_zero(tensor_as_matrix(gradients[n]));
    }
    Matrix output_gradient = tensor_flatten(gradients[graph->layer_count]);
    for (int row = 0; row < output_gradient.rows; row++)
        for (int first = 0; first < output_gradient.columns; first += feature_gradients.columns)
            vector_add_scaled(matrix_get_row(output_gradient, row) + first, network->output_scale,
                              matrix_get_row(feature_gradients, row),
                              (size_t)feature_gradients.columns);
    for (int n = graph->layer_count; n > 0; n--)
        layer_backward(gradients, activations, &graph->layers[n - 1], n);

    for (int sample = 0; sample < images.rows; sample++)
        bilinear_backward(view_image(image_gradients, sample, network->image_size),
                          view_input(gradients[0], sample, network->image_size));
}
