/* An observer model: a feature extractor, and a linear readout that gives a logit for each
 * response. */
#pragma once

#include "image/image.h"
#include "observer/cnn.h"
#include "observer/filter_bank.h"
#include "observer/pretrained.h"
#include "observer/readout.h"
#include "observer/task.h"

enum { MODEL_BATCH_SIZE = 24 };

typedef enum {
    MODEL_LINEAR = FILTER_BANK_LINEAR,
    MODEL_ENERGY = FILTER_BANK_ENERGY,
    MODEL_LINEAR_BY_LINEAR = FILTER_BANK_LINEAR_BY_LINEAR,
    MODEL_LINEAR_BY_ENERGY = FILTER_BANK_LINEAR_BY_ENERGY,
    MODEL_SPATIAL_NORM = FILTER_BANK_SPATIAL_NORM,
    MODEL_FEATURE_NORM = FILTER_BANK_FEATURE_NORM,
    MODEL_CNN,
    /* In the order of Architecture. */
    MODEL_RESNET18,
    MODEL_RESNET50,
    MODEL_VGG11,
    MODEL_VGG19,
    MODEL_KIND_COUNT,
} ModelKind;

const char *model_kind_get_name(ModelKind kind);

/* Ignores letter case. */
bool model_kind_parse(ModelKind *kind, const char *name, GError **error);

static inline bool model_kind_is_pretrained(ModelKind kind)
{
    return kind >= MODEL_RESNET18;
}

static inline Architecture model_kind_get_architecture(ModelKind kind)
{
    return (Architecture)(kind - MODEL_RESNET18);
}

typedef struct {
    bool contains[MODEL_KIND_COUNT];
} ModelKindSet;

/* Replaces `set` by the models in a comma-separated list. */
bool model_kind_set_parse(ModelKindSet *set, const char *names, GError **error);

typedef struct {
    ModelKind kind;
    ObserverTask task;
    ParameterLayout layout;
    float *parameters;
    Readout readout; /* points into `parameters` */
    Cnn cnn;         /* for MODEL_CNN; likewise */
    /* Borrowed. For a pretrained kind, the caller sets it before computing any features. */
    const PretrainedNetwork *network;
} Model;

/* The readout starts at zero, except that of the CNN, whose layers need a nonzero gradient. */
Model *model_new(ModelKind kind, const ObserverTask *task, uint64_t seed);

/* Only a readout, of other features than the kind's. It cannot be applied to images. */
Model *model_new_readout(ModelKind kind, const ObserverTask *task, int feature_count);

void model_free(Model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Model, model_free)

/* A safetensors file, with the metadata "model", "task" unless that is DEFAULT_TASK, and, if
 * pretrained, "network" (its hash). */
GBytes *model_save(const Model *model);
Model *model_load(const Safetensors *tensors, GError **error);

/* Without the padding of Readout.feature_count. */
int model_count_features(ModelKind kind, const ObserverTask *task);

/* Of a kind before MODEL_CNN. */
FilterBank model_get_filter_bank(ModelKind kind, const ObserverTask *task);

/* Whether `image` is gray, and has the size of the model's input. */
bool model_accepts_image(const Model *model, const Image *image);

/* How many images are best computed at a time: up to MODEL_BATCH_SIZE, and fewer if large. */
int model_get_batch_size(const Model *model);

/* `images` has a row for each image. Both run on the calling thread, and threads may share the
 * model. The backward pass repeats the forward pass. */
void model_forward(Logits *logits, Matrix images, const Model *model);
void model_backward(Matrix image_gradients, Logits *logit_gradients, Matrix images,
                    const Model *model);

/* The first part of model_forward. `features` has readout.feature_count columns. */
void model_forward_features(Matrix features, Matrix images, const Model *model);

/* A view of gray images of one size. */
typedef struct {
    Image **data;
    int count;
} ImageList;

/* Up to `count` images, starting at `first`. */
static inline ImageList image_list_slice(ImageList images, int first, int count)
{
    return (ImageList){.data = images.data + first, .count = MIN(count, images.count - first)};
}

/* As model_forward_features, on all threads. */
void model_compute_features(Matrix features, ImageList images, const Model *model);
