/* What comes with Tachisto for DEFAULT_TASK. arcs/arc_task.h defines it. */
#pragma once

#include "observer/samples.h"
#include "observer/simplified_readout.h"

typedef struct {
    /* The shipped model, which was fitted to the true targets; for file_get_data_path. */
    ModelKind default_model_kind;
    const char *default_model_path;

    /* Called after each fit. Thread-safe. */
    SimplifiedReadout (*simplify_readout)(const Model *model, SampleInputs inputs, SampleSpan test);
} BuiltInTask;
