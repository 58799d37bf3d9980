/* ResNet and VGG as frozen feature extractors. The input is a mid-gray square of about twice
 * the image's longer side, from 64 to 256 pixels. The image is resampled bilinearly to fit it,
 * copied to all three channels, and normalized with ImageNet's mean and SD. */
#pragma once

#include "nn/planes.h"
#include "observer/layer_graph.h"

typedef struct PretrainedNetwork PretrainedNetwork;

/* `tensors` has torchvision's or timm's names. pretrained_backward needs REQUIRES_GRAD. */
PretrainedNetwork *pretrained_new(Architecture architecture, PlaneSize image_size,
                                  const Safetensors *tensors, Precision precision,
                                  GradientMode gradient_mode, GError **error);
void pretrained_free(PretrainedNetwork *network);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PretrainedNetwork, pretrained_free)

/* ResNet's pooled channels, or VGG's last pooling layer as [size][size][512]. */
int pretrained_get_feature_count(Architecture architecture, PlaneSize image_size);

/* SHA-256 of the weights that are used. The network owns it. */
const char *pretrained_get_hash(const PretrainedNetwork *network);

/* Each matrix has a row for each image. Both run on the calling thread, and threads may share the
 * network. The backward pass repeats the forward pass. */
void pretrained_forward(Matrix features, Matrix images, const PretrainedNetwork *network);
void pretrained_backward(Matrix image_gradients, Matrix feature_gradients, Matrix images,
                         const PretrainedNetwork *network);
