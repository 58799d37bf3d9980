/* The pretrained architectures as lists of layers. */
#pragma once

#include "nn/batch_norm.h"
#include "nn/conv.h"

typedef enum {
    ARCHITECTURE_RESNET18,
    ARCHITECTURE_RESNET50,
    ARCHITECTURE_VGG11,
    ARCHITECTURE_VGG19,
    ARCHITECTURE_COUNT,
} Architecture;

enum {
    LAYER_GRAPH_STRIDE = 32, /* input pixels on the side of a pixel of the last activation */
    LAYER_GRAPH_INPUT_CHANNELS = 3,
    LAYER_GRAPH_MAX_LAYERS = 64,
    LAYER_GRAPH_MAX_SKIP = 4, /* from a layer's inputs to its output, in activation indices */
};

/* layers[n] computes activation n + 1. Activation 0 is the input image. */
typedef struct {
    int input_index;    /* of an activation */
    int size, channels; /* of the output */
    int pool_size;      /* of max pooling; 0 for a convolution, which uses the fields below */
    Conv conv;
    size_t bias_offset;
    bool has_batch_norm, has_relu;
    BatchNorm batch_norm;
    int shortcut_index; /* the activation that is added before the ReLU, or 0 for none */
} GraphLayer;

typedef struct {
    GraphLayer layers[LAYER_GRAPH_MAX_LAYERS];
    int layer_count;
    int input_size;
    ParameterLayout parameter_layout;
    ParameterLayout statistics_layout; /* of the batch normalizations' running statistics */
} LayerGraph;

/* `graph` must be zeroed, and `input_size` is a multiple of LAYER_GRAPH_STRIDE. Parameters have
 * torchvision's names. */
void layer_graph_init(LayerGraph *graph, Architecture architecture, int input_size);
void layer_graph_clear(LayerGraph *graph);

static inline bool architecture_is_resnet(Architecture architecture)
{
    return architecture == ARCHITECTURE_RESNET18 || architecture == ARCHITECTURE_RESNET50;
}
