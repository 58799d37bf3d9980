/* ResNet follows He et al. (2016), with the stride in a bottleneck's 3x3 layer as in torchvision.
 * VGG follows Simonyan and Zisserman (2015), configurations A and E. */
#include "observer/layer_graph.h"

enum { RESNET_STAGE_COUNT = 4, VGG_STAGE_COUNT = 5, FIRST_STAGE_CHANNELS = 64 };

#define CONV_SHAPE(channels_, kernel_size_, stride_)                                               \
    ((ConvShape){.out_channels = (channels_), .kernel_size = (kernel_size_), .stride = (stride_)})

static int get_channel_count(const LayerGraph *graph, int activation_index)
{
    return activation_index ? graph->layers[activation_index - 1].channels
                            : LAYER_GRAPH_INPUT_CHANNELS;
}

static GraphLayer *add_layer(LayerGraph *graph, int input_index, int stride, int channels)
{
    int input_size = input_index ? graph->layers[input_index - 1].size : graph->input_size;
    GraphLayer *layer = &graph->layers[graph->layer_count++];
    *layer =
        (GraphLayer){.input_index = input_index, .size = input_size / stride, .channels = channels};
    return layer;
}

static void add_max_pool(LayerGraph *graph, int pool_size)
{
    int input_index = graph->layer_count;
    GraphLayer *layer = add_layer(graph, input_index, 2, get_channel_count(graph, input_index));
    layer->pool_size = pool_size;
}

static GraphLayer *add_conv(LayerGraph *graph, int input_index, ConvShape shape, const char *name)
{
    GraphLayer *layer = add_layer(graph, input_index, shape.stride, shape.out_channels);
    shape.in_channels = get_channel_count(graph, input_index);
    shape.input_size = layer->size * shape.stride;
    conv_declare(&layer->conv, shape, &graph->parameter_layout, name);
    layer->has_relu = true;
    return layer;
}

/* `number` counts a block's convolutions from 1. The one on its shortcut is 0, and has no ReLU. */
static GraphLayer *add_normalized_conv(LayerGraph *graph, int input_index, ConvShape shape,
                                       const char *block_name, int number)
{
    bool is_shortcut = number == 0;
    g_autofree char *conv_name = is_shortcut ? g_strconcat(block_name, "downsample.0", NULL)
                                             : g_strdup_printf("%sconv%d", block_name, number);
    g_autofree char *norm_name = is_shortcut ? g_strconcat(block_name, "downsample.1", NULL)
                                             : g_strdup_printf("%sbn%d", block_name, number);
    GraphLayer *layer = add_conv(graph, input_index, shape, conv_name);
    batch_norm_declare(&layer->batch_norm, shape.out_channels, 1, &graph->parameter_layout,
                       &graph->statistics_layout, norm_name);
    layer->has_batch_norm = true;
    layer->has_relu = !is_shortcut;
    return layer;
}

static void add_residual_block(LayerGraph *graph, const char *name, int width, int stride,
                               bool is_bottleneck)
{
    int input_index = graph->layer_count;
    int shortcut_index = input_index;
    int out_channels = is_bottleneck ? 4 * width : width;
    if (stride > 1 || out_channels != get_channel_count(graph, input_index)) {
        add_normalized_conv(graph, input_index, CONV_SHAPE(out_channels, 1, stride), name, 0);
        shortcut_index = graph->layer_count;
    }
    if (is_bottleneck) {
        add_normalized_conv(graph, input_index, CONV_SHAPE(width, 1, 1), name, 1);
        add_normalized_conv(graph, graph->layer_count, CONV_SHAPE(width, 3, stride), name, 2);
        add_normalized_conv(graph, graph->layer_count, CONV_SHAPE(out_channels, 1, 1), name, 3);
    } else {
        add_normalized_conv(graph, input_index, CONV_SHAPE(width, 3, stride), name, 1);
        add_normalized_conv(graph, graph->layer_count, CONV_SHAPE(width, 3, 1), name, 2);
    }
    graph->layers[graph->layer_count - 1].shortcut_index = shortcut_index;
}

static void build_resnet(LayerGraph *graph, const int *block_counts, bool is_bottleneck)
{
    add_normalized_conv(graph, 0, CONV_SHAPE(FIRST_STAGE_CHANNELS, 7, 2), "", 1);
    add_max_pool(graph, 3);
    for (int stage = 0; stage < RESNET_STAGE_COUNT; stage++)
        for (int block = 0; block < block_counts[stage]; block++) {
            g_autofree char *name = g_strdup_printf("layer%d.%d.", stage + 1, block);
            int stride = stage > 0 && block == 0 ? 2 : 1;
            add_residual_block(graph, name, FIRST_STAGE_CHANNELS << stage, stride, is_bottleneck);
        }
}

static void build_vgg(LayerGraph *graph, const int *conv_counts)
{
    int module_index = 0; /* in torch.nn.Sequential, where ReLUs and pools count too */
    for (int stage = 0; stage < VGG_STAGE_COUNT; stage++) {
        ConvShape shape = CONV_SHAPE(FIRST_STAGE_CHANNELS << MIN(stage, 3), 3, 1);
        for (int i = 0; i < conv_counts[stage]; i++) {
            g_autofree char *name = g_strdup_printf("features.%d", module_index);
            GraphLayer *layer = add_conv(graph, graph->layer_count, shape, name);
            layer->bias_offset = conv_declare_bias(&layer->conv, &graph->parameter_layout, name);
            module_index += 2;
        }
        add_max_pool(graph, 2);
        module_index++;
    }
}

void layer_graph_init(LayerGraph *graph, Architecture architecture, int input_size)
{
    static const int STAGE_DEPTHS[ARCHITECTURE_COUNT][VGG_STAGE_COUNT] = {
        [ARCHITECTURE_RESNET18] = {2, 2, 2, 2},
        [ARCHITECTURE_RESNET50] = {3, 4, 6, 3},
        [ARCHITECTURE_VGG11] = {1, 1, 2, 2, 2},
        [ARCHITECTURE_VGG19] = {2, 2, 4, 4, 4},
    };
    graph->input_size = input_size;
    if (architecture_is_resnet(architecture))
        build_resnet(graph, STAGE_DEPTHS[architecture], architecture == ARCHITECTURE_RESNET50);
    else
        build_vgg(graph, STAGE_DEPTHS[architecture]);
}

void layer_graph_clear(LayerGraph *graph)
{
    for (int i = 0; i < graph->layer_count; i++)
        conv_clear(&graph->layers[i].conv);
    parameter_layout_clear(&graph->parameter_layout);
    parameter_layout_clear(&graph->statistics_layout);
}
