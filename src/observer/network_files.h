/* Finds and loads the weights of a pretrained network in the directory of --networks. */
#pragma once

#include "observer/model.h"

typedef struct {
    const char *directory; /* NULL if the option was not given */
    Precision precision;
} NetworkOptions;

/* Loads the one .safetensors file under the directory whose path contains the model's name. */
PretrainedNetwork *network_files_load(NetworkOptions options, ModelKind kind, PlaneSize image_size,
                                      GradientMode gradient_mode, GError **error);
