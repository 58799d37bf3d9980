/* The features of the small CNN of Fruend (2020): five layers, each a 3x3 convolution to four
 * channels, a ReLU and a batch normalization. A layer's output is then halved in size if it has
 * more than MODEL_MAX_POOLED_AREA pixels. Features are [channel][height][width], padded with zeros
 * to a multiple of SIMD_WIDTH. */
#pragma once

#include "nn/parameter_layout.h"
#include "nn/planar_conv.h"
#include "observer/dimensions.h"

enum {
    CNN_LAYER_COUNT = 5,
    CNN_CHANNEL_COUNT = PLANAR_CONV_CHANNELS,
    CNN_KERNEL_SIZE = 3,
    CNN_MAX_BATCH_SIZE = 16,
};

/* Where a layer's tensors are in Cnn.parameters. */
typedef struct {
    size_t conv_weight, conv_bias;
    size_t norm_weight, norm_bias, running_mean, running_variance;
} CnnLayerOffsets;

typedef struct {
    CnnLayerOffsets offsets[CNN_LAYER_COUNT];
    PlaneSize sizes[CNN_LAYER_COUNT + 1]; /* of each layer's input, and of the features */
    float *parameters;                    /* borrowed; the owner of the ParameterLayout sets it */
} Cnn;

/* Adds the tensors to `layout`, under the names that they have in a torch.nn.Sequential. */
void cnn_declare(Cnn *cnn, PlaneSize image_size, ParameterLayout *layout);

int cnn_count_features(PlaneSize image_size);

/* Evaluation mode, which uses the running statistics. Threads may share the network. The backward
 * pass repeats the forward pass. */
void cnn_forward(float *features, const float *image, const Cnn *cnn);
void cnn_backward(float *image_gradient, const float *feature_gradient, const float *image,
                  const Cnn *cnn);

/* Training mode, which uses the batch's statistics and updates the running ones. `features` has
 * a row for each image. */
void cnn_train_forward(Matrix features, const float *const *images, Cnn *cnn);

/* Backpropagates and takes one SGD step. It must follow cnn_train_forward on the same thread. */
void cnn_train_step(Matrix feature_gradients, float learning_rate, Cnn *cnn);
