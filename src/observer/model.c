#include "observer/model.h"

#include "base/random_streams.h"

#include <math.h>
#include <omp.h>

/* Of the images that all threads filter at once. Each pixel takes over 100 bytes of scratch space.
 */
enum { MAX_CONCURRENT_PIXELS = 1 << 20 };

static const char *const MODEL_NAMES[MODEL_KIND_COUNT + 1] = {
    [MODEL_LINEAR] = "linear",
    [MODEL_ENERGY] = "energy",
    [MODEL_LINEAR_BY_LINEAR] = "linear-by-linear",
    [MODEL_LINEAR_BY_ENERGY] = "linear-by-energy",
    [MODEL_SPATIAL_NORM] = "spatial-norm",
    [MODEL_FEATURE_NORM] = "feature-norm",
    [MODEL_CNN] = "cnn",
    [MODEL_RESNET18] = "resnet18",
    [MODEL_RESNET50] = "resnet50",
    [MODEL_VGG11] = "vgg11",
    [MODEL_VGG19] = "vgg19",
};

const char *model_kind_get_name(ModelKind kind)
{
    return MODEL_NAMES[kind];
}

bool model_kind_parse(ModelKind *kind, const char *name, GError **error)
{
    for (ModelKind candidate = 0; candidate < MODEL_KIND_COUNT; candidate++)
        if (g_ascii_strcasecmp(name, MODEL_NAMES[candidate]) == 0) {
            *kind = candidate;
            return true;
        }
    g_autofree char *known_names = g_strjoinv(", ", (char **)MODEL_NAMES);
    return fail_usage(error, "unknown model '%s'; the models are %s", name, known_names);
}

bool model_kind_set_parse(ModelKindSet *set, const char *names, GError **error)
{
    *set = (ModelKindSet){};
    g_auto(GStrv) list = g_strsplit(names, ",", -1);
    for (char **name = list; *name; name++) {
        ModelKind kind = MODEL_LINEAR;
        if (!model_kind_parse(&kind, g_strstrip(*name), error))
            return false;
        set->contains[kind] = true;
    }
    return true;
}

FilterBank model_get_filter_bank(ModelKind kind, const ObserverTask *task)
{
    return (FilterBank){.kind = (FilterBankKind)kind,
                        .image_size = task->image_size,
                        .scale_count = task->scale_count};
}

int model_count_features(ModelKind kind, const ObserverTask *task)
{
    if (model_kind_is_pretrained(kind))
        return pretrained_get_feature_count(model_kind_get_architecture(kind), task->image_size);
    if (kind == MODEL_CNN)
        return cnn_count_features(task->image_size);
    return filter_bank_get_feature_offset(model_get_filter_bank(kind, task), task->scale_count);
}

/* Loads the parameters from `tensors` or, if that is NULL, draws them from `random`. */
static Model *create_model(ModelKind kind, const ObserverTask *task, int feature_count,
                           Random *random, const Safetensors *tensors, GError **error)
{
    g_autoptr(Model) model = g_new0(Model, 1);
    model->kind = kind;
    model->task = *task;
    int stride = round_up_to_simd_width(feature_count);
    float init_radius = 0;
    if (kind == MODEL_CNN) {
        cnn_declare(&model->cnn, task->image_size, &model->layout);
        init_radius = 1 / sqrtf((float)feature_count);
    }
    ParameterSpec weight = {
        .shape = {{task->response_count, feature_count}},
        .axes = {{.count = task->response_count, .stride = stride},
                 {.count = feature_count, .stride = 1}},
        .size = task->response_count * stride,
        .init_radius = init_radius,
    };
    ParameterSpec bias = parameter_spec_per_channel(task->response_count, 1, 0, init_radius);
    size_t weight_offset = parameter_layout_add(&model->layout, "readout", "weight", weight);
    size_t bias_offset = parameter_layout_add(&model->layout, "readout", "bias", bias);

    model->parameters = tensors ? parameters_load(&model->layout, tensors, "", error)
                                : parameters_new_random(&model->layout, random);
    if (!model->parameters)
        return NULL;
    model->cnn.parameters = model->parameters;
    model->readout = (Readout){.weights = model->parameters + weight_offset,
                               .bias = model->parameters + bias_offset,
                               .feature_count = stride,
                               .response_count = task->response_count};
    return g_steal_pointer(&model);
}

Model *model_new(ModelKind kind, const ObserverTask *task, uint64_t seed)
{
    Random random = random_stream(seed, STREAM_MODEL_WEIGHTS, 0);
    return create_model(kind, task, model_count_features(kind, task), &random, NULL, NULL);
}

Model *model_new_readout(ModelKind kind, const ObserverTask *task, int feature_count)
{
    Random random = random_stream(0, STREAM_MODEL_WEIGHTS, 0);
    return create_model(kind, task, feature_count, &random, NULL, NULL);
}

void model_free(Model *model)
{
    if (!model)
        return;
    parameter_layout_clear(&model->layout);
    g_aligned_free(model->parameters);
    g_free(model);
}

GBytes *model_save(const Model *model)
{
    SafetensorsWriter *writer = safetensors_writer_new();
    safetensors_writer_add_metadata(writer, "model", "%s", MODEL_NAMES[model->kind]);
    if (!observer_task_is_default(&model->task)) {
        g_autoptr(json_t) task = observer_task_to_json(&model->task);
        g_autofree char *text = json_serialize(task);
        safetensors_writer_add_metadata(writer, "task", "%s", text);
    }
    if (model->network)
        safetensors_writer_add_metadata(writer, "network", "%s",
                                        pretrained_get_hash(model->network));
    parameters_save(&model->layout, model->parameters, "", writer);
    return safetensors_writer_finish(writer);
}

Model *model_load(const Safetensors *tensors, GError **error)
{
    const char *name = safetensors_get_metadata(tensors, "model");
    ModelKind kind = MODEL_LINEAR;
    const char *task_text = safetensors_get_metadata(tensors, "task");
    g_autoptr(json_t) task_object = task_text ? json_loads(task_text, 0, NULL) : NULL;
    ObserverTask task = DEFAULT_TASK;
    if (!name || !model_kind_parse(&kind, name, NULL) ||
        (task_text && !observer_task_from_json(&task, task_object))) {
        fail(error, "%s: not an observer model; expected a file from 'model fit --out'",
             safetensors_get_origin(tensors));
        return NULL;
    }
    return create_model(kind, &task, model_count_features(kind, &task), NULL, tensors, error);
}

bool model_accepts_image(const Model *model, const Image *image)
{
    PlaneSize size = {.width = image->width, .height = image->height};
    return plane_size_equal(size, model->task.image_size) && image->channel_count == 1;
}

int model_get_batch_size(const Model *model)
{
    int batch_pixels = MODEL_BATCH_SIZE * observer_task_count_pixels(&DEFAULT_TASK);
    return CLAMP(batch_pixels / observer_task_count_pixels(&model->task), 1, MODEL_BATCH_SIZE);
}

void model_forward_features(Matrix features, Matrix images, const Model *model)
{
    if (model_kind_is_pretrained(model->kind)) {
        pretrained_forward(features, images, model->network);
        return;
    }
    for (int row = 0; row < images.rows; row++) {
        float *output = matrix_get_row(features, row);
        const float *image = matrix_get_row(images, row);
        if (model->kind == MODEL_CNN)
            cnn_forward(output, image, &model->cnn);
        else
            filter_bank_forward(output, image, model_get_filter_bank(model->kind, &model->task));
    }
}

static void features_backward(Matrix image_gradients, Matrix feature_gradients, Matrix images,
                              const Model *model)
{
    if (model_kind_is_pretrained(model->kind)) {
        pretrained_backward(image_gradients, feature_gradients, images, model->network);
        return;
    }
    for (int row = 0; row < images.rows; row++) {
        float *output = matrix_get_row(image_gradients, row);
        const float *feature_gradient = matrix_get_row(feature_gradients, row);
        const float *image = matrix_get_row(images, row);
        if (model->kind == MODEL_CNN)
            cnn_backward(output, feature_gradient, image, &model->cnn);
        else
            filter_bank_backward(output, feature_gradient, image,
                                 model_get_filter_bank(model->kind, &model->task));
    }
}

/* The result is thread-local, and valid until the next call. */
static Matrix reserve_features(int batch_size, const Model *model)
{
    static thread_local ScratchBuffer scratch;
    return tensor_as_matrix(
        tensor_reserve_padded(&scratch, batch_size, 1, model->readout.feature_count));
}

void model_forward(Logits *logits, Matrix images, const Model *model)
{
    int batch_size = model_get_batch_size(model);
    for (int first = 0; first < images.rows; first += batch_size) {
        Matrix batch = matrix_slice_rows(images, first, batch_size);
        Matrix features = reserve_features(batch.rows, model);
        model_forward_features(features, batch, model);
        const float *feature_rows[MODEL_BATCH_SIZE];
        for (int row = 0; row < batch.rows; row++)
            feature_rows[row] = matrix_get_row(features, row);
        readout_forward(logits + first, feature_rows, batch.rows, model->readout);
    }
}

void model_backward(Matrix image_gradients, Logits *logit_gradients, Matrix images,
                    const Model *model)
{
    int batch_size = model_get_batch_size(model);
    for (int first = 0; first < images.rows; first += batch_size) {
        Matrix batch = matrix_slice_rows(images, first, batch_size);
        Matrix feature_gradients = reserve_features(batch.rows, model);
        for (int row = 0; row < batch.rows; row++)
            readout_backward_input(matrix_get_row(feature_gradients, row),
                                   logit_gradients[first + row], model->readout);
        features_backward(matrix_slice_rows(image_gradients, first, batch_size), feature_gradients,
                          batch, model);
    }
}

void model_compute_features(Matrix features, ImageList images, const Model *model)
{
    int batch_size = model_get_batch_size(model);
    int pixel_count = observer_task_count_pixels(&model->task);
#pragma omp parallel num_threads(MIN(omp_get_max_threads(), MAX_CONCURRENT_PIXELS / pixel_count))
    {
        Matrix pixels = matrix_new(batch_size, pixel_count);
#pragma omp for schedule(dynamic)
        for (int first = 0; first < images.count; first += batch_size) {
            ImageList batch = image_list_slice(images, first, batch_size);
            for (int row = 0; row < batch.count; row++)
                image_to_contrasts(matrix_get_row(pixels, row), batch.data[row]);
            model_forward_features(matrix_slice_rows(features, first, batch.count),
                                   matrix_slice_rows(pixels, 0, batch.count), model);
        }
        g_aligned_free(pixels.data);
    }
}
