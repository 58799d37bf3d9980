/* Finds images for which a model predicts given probabilities (Fruend 2020, experiment 2). */
#pragma once

#include "observer/model.h"

/* The largest error that is accepted in any response's probability, after rounding to 8 bits. */
static constexpr float IMAGE_OPTIMIZER_TOLERANCE = 0.01F;

typedef struct {
    /* Inputs. */
    int response;
    float probability; /* of that response; the others divide the rest evenly */
    Random random;     /* for the initial noise */

    /* Outputs, for the best image found. */
    uint8_t *levels;             /* [height][width], which the caller provides */
    float predicted_probability; /* of `response` */
    float max_error;             /* over the probabilities of all responses */
    int step_count;
} ImageTarget;

/* Up to MODEL_BATCH_SIZE targets, on the calling thread. Their results are independent. */
void image_optimizer_run(ImageTarget *targets, int target_count, const Model *model);
