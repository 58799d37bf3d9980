/* Runs a model on the tensor "pictures" of its own weight file. Writes the features, the logits,
 * and the images' gradient for the given "logit_gradients". Without a pretrained network, it then
 * takes ten SGD steps toward the "responses", and writes the parameters.
 * Usage: model_passes IN.safetensors OUT.safetensors [NETWORK.safetensors PRECISION] */
#include "base/file.h"
#include "observer/sgd.h"

#include <string.h>

enum { STEP_COUNT = 10 };

static float *copy_tensor(const Safetensors *input, const char *name)
{
    return safetensors_copy_tensor(input, name, safetensors_get_shape(input, name), NULL);
}

/* A new padded matrix, with a row for each index of the tensor's first axis. */
static Matrix load_matrix(const Safetensors *input, const char *name)
{
    TensorShape shape = safetensors_get_shape(input, name);
    g_autofree float *values = copy_tensor(input, name);
    size_t columns = tensor_shape_count_elements(shape) / (size_t)shape.sizes[0];
    Matrix matrix = matrix_new(shape.sizes[0], (int)columns);
    for (int row = 0; row < matrix.rows; row++)
        memcpy(matrix_get_row(matrix, row), values + (size_t)row * columns,
               columns * sizeof(float));
    return matrix;
}

/* Writes the first `columns` of each row. */
static void add_matrix(SafetensorsWriter *output, const char *name, Matrix matrix, int columns)
{
    g_autofree float *values = g_new(float, (size_t)matrix.rows *(size_t)columns);
    for (int row = 0; row < matrix.rows; row++)
        memcpy(values + (ptrdiff_t)row * columns, matrix_get_row(matrix, row),
               (size_t)columns * sizeof(float));
    safetensors_writer_add_tensor(output, name, (TensorShape){{matrix.rows, columns}}, values);
}

static void train_model(Model *model, Matrix inputs, const Safetensors *input,
                        SafetensorsWriter *output)
{
    g_autofree float *responses = copy_tensor(input, "responses");
    TrainingSample samples[SGD_BATCH_SIZE];
    for (int i = 0; i < inputs.rows; i++)
        samples[i] = (TrainingSample){.image_index = i, .response = (int)responses[i]};
    SampleSpan all = {.data = samples, .count = inputs.rows};
    const SgdOptions paper_options = {.learning_rate = 1e-3F, .cnn = {.learning_rate = 1e-3}};
    /* Every other batch omits the first sample, so that both odd and even sizes occur. */
    for (int step = 0; step < STEP_COUNT; step++)
        sgd_step(model, (SampleInputs){.rows = inputs}, samples_slice(all, step % 2, all.count),
                 samples, &paper_options);
    parameters_save(&model->layout, model->parameters, "trained.", output);
}

static PretrainedNetwork *load_network(const Model *model, const char *path,
                                       const char *precision_name)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Safetensors) weights = safetensors_read(path, NULL);
    Precision precision = PRECISION_FLOAT32;
    precision_parse(&precision, precision_name, NULL);
    PretrainedNetwork *network =
        pretrained_new(model_kind_get_architecture(model->kind), model->task.image_size, weights,
                       precision, REQUIRES_GRAD, &error);
    g_assert_no_error(error);
    return network;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Safetensors) input = safetensors_read(argv[1], NULL);
    g_autoptr(Model) model = model_load(input, &error);
    g_assert_no_error(error);
    g_autoptr(PretrainedNetwork) network = argc == 5 ? load_network(model, argv[3], argv[4]) : NULL;
    model->network = network;

    Matrix images = load_matrix(input, "pictures");
    int count = images.rows, response_count = model->task.response_count;
    g_assert(count <= SGD_BATCH_SIZE);
    Matrix features = matrix_new(count, model->readout.feature_count);
    model_forward_features(features, images, model);
    Logits logits[SGD_BATCH_SIZE], logit_gradients[SGD_BATCH_SIZE];
    model_forward(logits, images, model);
    g_autofree float *given_gradients = copy_tensor(input, "logit_gradients");
    for (int i = 0; i < count * response_count; i++)
        logit_gradients[i / response_count][i % response_count] = given_gradients[i];
    Matrix gradients = matrix_new(count, images.columns);
    model_backward(gradients, logit_gradients, images, model);

    SafetensorsWriter *output = safetensors_writer_new();
    add_matrix(output, "features", features, model_count_features(model->kind, &model->task));
    add_matrix(output, "logits", matrix_view_padded(*logits, count, MODEL_MAX_RESPONSES),
               response_count);
    add_matrix(output, "gradients", gradients, gradients.columns);
    if (!network)
        train_model(model, model->kind == MODEL_CNN ? images : features, input, output);
    g_aligned_free(images.data);
    g_aligned_free(features.data);
    g_aligned_free(gradients.data);
    g_autoptr(GBytes) bytes = safetensors_writer_finish(output);
    return !file_write_bytes(argv[2], bytes, NULL);
}
