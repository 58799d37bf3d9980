#include "arcs/arc_task.h"

#include "arcs/readout_patterns.h"

const BuiltInTask ARC_TASK = {
    .default_model_kind = MODEL_FEATURE_NORM,
    .default_model_path = "stimuli/observer.safetensors",
    .simplify_readout = readout_patterns_fit,
};
