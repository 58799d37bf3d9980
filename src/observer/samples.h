/* Labeled samples, and a model's loss and accuracy on them. */
#pragma once

#include "math/inference.h"
#include "observer/model.h"

/* A view of what a model is trained on. observer/fit_inputs.h makes it. */
typedef struct {
    /* A row for each image: its features or, for the CNN, its contrasts. For the CNN `data` may be
     * NULL, to save memory. */
    Matrix rows;
    ImageList images; /* needed only then */
} SampleInputs;

/* For the CNN. `buffer` has space for one image, and may be what is returned. */
const float *sample_inputs_get_contrasts(SampleInputs inputs, int image_index, float *buffer);

typedef struct {
    int image_index; /* in SampleInputs */
    int response;
} TrainingSample;

/* A view. The samples of one image are adjacent. */
typedef struct {
    const TrainingSample *data;
    int count;
} SampleSpan;

static inline SampleSpan samples_slice(SampleSpan samples, int start, int end)
{
    return (SampleSpan){.data = samples.data + start, .count = end - start};
}

/* The end of the first `fraction` of the samples, rounded up to a boundary between images. */
int samples_find_split(SampleSpan samples, double fraction);

typedef struct {
    double loss;         /* the mean negative log likelihood */
    Proportion accuracy; /* of the most likely response */
} SampleScore;

/* `hits` is NULL, or gets a '1' or '0' for each sample: whether its response was predicted. */
SampleScore samples_evaluate(SampleSpan samples, SampleInputs inputs, const Model *model,
                             char *hits);
