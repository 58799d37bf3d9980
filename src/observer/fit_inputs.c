/* With the features as the rows of F, the coordinates are the rows of the Cholesky factor L of
 * F F'. Weights v on those correspond to the weights F' L'^-1 v on the features. */
#include "observer/fit_inputs.h"

#include "linalg/cholesky.h"
#include "linalg/vector.h"

#include <string.h>

/* Like that of the energy features of DEFAULT_TASK, for which the paper's SGD is tuned. */
static constexpr double STANDARD_SQUARED_NORM = 1000;

static constexpr size_t MAX_CACHED_PIXEL_BYTES = (size_t)128 << 20;
static constexpr size_t MAX_CHUNK_BYTES = (size_t)96 << 20;
static constexpr size_t MAX_BLOCK_BYTES = (size_t)1 << 30;

enum {
    MAX_CHUNK_ROWS = 256,
    GRAM_TILE_COLUMNS = 128,
    CNN_FLOATS_PER_PIXEL = 14 * CNN_MAX_BATCH_SIZE, /* of its workspace in training */
    SOLVER_FLOATS_PER_WEIGHT = 64,                  /* of L-BFGS's history and folds */
};

static size_t count_bytes(int rows, int columns)
{
    return (size_t)rows * (size_t)columns * sizeof(float);
}

static bool uses_coordinates(const ObserverTask *task, int feature_count, int image_count)
{
    return !observer_task_is_default(task) && feature_count > image_count;
}

/* The number of images whose features are computed at a time. */
static int get_chunk_rows(int feature_count)
{
    return (int)MIN(MAX_CHUNK_BYTES / count_bytes(1, feature_count), MAX_CHUNK_ROWS);
}

FitInputsMemory fit_inputs_estimate_memory(ModelKind kind, const ObserverTask *task,
                                           int image_count)
{
    int pixel_count = observer_task_count_pixels(task);
    if (kind == MODEL_CNN) {
        size_t pixel_bytes = count_bytes(image_count, pixel_count);
        return (FitInputsMemory){.min_bytes =
                                     count_bytes(CNN_FLOATS_PER_PIXEL, pixel_count) +
                                     (pixel_bytes <= MAX_CACHED_PIXEL_BYTES ? pixel_bytes : 0)};
    }
    int feature_count = model_count_features(kind, task);
    bool has_coordinates = uses_coordinates(task, feature_count, image_count);
    int column_count = has_coordinates ? image_count : feature_count;
    size_t fit_bytes = count_bytes(SOLVER_FLOATS_PER_WEIGHT * task->response_count, column_count);
    FitInputsMemory memory = {.min_bytes = count_bytes(image_count, column_count) + fit_bytes};
    if (has_coordinates) {
        memory.min_bytes +=
            count_bytes(2 * MIN(get_chunk_rows(feature_count), image_count), feature_count);
        memory.buffer_bytes = MIN(count_bytes(image_count, feature_count), MAX_BLOCK_BYTES);
    }
    return memory;
}

static void compute_column_means(float *means, Matrix matrix)
{
    for (int row = 0; row < matrix.rows; row++)
        vector_add_scaled(means, 1 / (float)matrix.rows, matrix_get_row(matrix, row),
                          (size_t)matrix.columns);
}

static void add_to_rows(Matrix matrix, float scale, const float *vector)
{
#pragma omp parallel for
    for (int row = 0; row < matrix.rows; row++)
        vector_add_scaled(matrix_get_row(matrix, row), scale, vector, (size_t)matrix.columns);
}

/* Fills `buffer` with the features, relative to the origin, of the images from `first` on. Returns
 * the rows that it filled. */
static Matrix compute_rows(Matrix buffer, const FitInputs *inputs, int first)
{
    ImageList images = image_list_slice(inputs->samples.images, first, buffer.rows);
    buffer.rows = images.count;
    model_compute_features(buffer, images, inputs->extractor);
    add_to_rows(buffer, -1, inputs->origin);
    return buffer;
}

/* products = left * right'. */
static void multiply_rows(Matrix products, Matrix left, Matrix right)
{
#pragma omp parallel for schedule(dynamic)
    for (int first = 0; first < right.rows; first += GRAM_TILE_COLUMNS) {
        Matrix right_tile = matrix_slice_rows(right, first, GRAM_TILE_COLUMNS);
        Matrix tile = {.data = products.data + first,
                       .rows = left.rows,
                       .columns = right_tile.rows,
                       .stride = products.stride};
        matrix_multiply(tile, OUTPUT_OVERWRITE, left, NO_TRANSPOSE, right_tile, TRANSPOSE);
    }
}

/* Computes the lower triangle of F F'. The features of a block of images are kept, while those of
 * all later images pass through `chunk_buffer`. A block is a whole number of chunks. */
static void compute_gram(Matrix gram, const FitInputs *inputs, Matrix block_buffer,
                         Matrix chunk_buffer)
{
    for (int start = 0; start < gram.rows; start += block_buffer.rows) {
        Matrix block = compute_rows(block_buffer, inputs, start);
        for (int first = start; first < gram.rows; first += chunk_buffer.rows) {
            Matrix chunk = first < start + block.rows
                               ? matrix_slice_rows(block, first - start, chunk_buffer.rows)
                               : compute_rows(chunk_buffer, inputs, first);
            Matrix products = matrix_slice_rows(gram, first, chunk.rows);
            products.data += start;
            multiply_rows(products, chunk, matrix_slice_rows(block, 0, first - start + chunk.rows));
        }
    }
}

static void compute_coordinates(FitInputs *inputs, size_t buffer_bytes)
{
    ImageList images = inputs->samples.images;
    int feature_count = inputs->extractor->readout.feature_count;
    int chunk_rows = MIN(get_chunk_rows(feature_count), images.count);
    size_t extra_chunks =
        MIN(buffer_bytes, MAX_BLOCK_BYTES) / count_bytes(chunk_rows, feature_count);
    Matrix chunk = matrix_new(chunk_rows, feature_count);
    Matrix block =
        matrix_new(MIN((1 + (int)extra_chunks) * chunk_rows, images.count), feature_count);

    /* Near the mean, so that the products do not lose the variance to rounding. */
    inputs->origin = g_new0(float, feature_count);
    compute_column_means(inputs->origin, compute_rows(chunk, inputs, 0));

    inputs->samples.rows = matrix_new(images.count, images.count);
    compute_gram(inputs->samples.rows, inputs, block, chunk);
    g_aligned_free(block.data);
    g_aligned_free(chunk.data);
    cholesky_factor_semidefinite(inputs->samples.rows);
}

static void standardize_rows(FitInputs *inputs)
{
    Matrix rows = inputs->samples.rows;
    inputs->column_means = g_new0(float, rows.stride);
    compute_column_means(inputs->column_means, rows);
    add_to_rows(rows, -1, inputs->column_means);
    double mean_square = 0;
    for (int row = 0; row < rows.rows; row++) {
        const float *values = matrix_get_row(rows, row);
        mean_square += vector_dot(values, values, (size_t)rows.stride) / (double)rows.rows;
    }
    if (mean_square > 0)
        inputs->feature_scale = (float)sqrt(STANDARD_SQUARED_NORM / mean_square);
    vector_scale(rows.data, inputs->feature_scale, matrix_count_floats(rows));
}

static Matrix cache_pixels(ImageList images, int pixel_count)
{
    if (count_bytes(images.count, pixel_count) > MAX_CACHED_PIXEL_BYTES)
        return (Matrix){};
    Matrix pixels = matrix_new(images.count, pixel_count);
    for (int row = 0; row < images.count; row++)
        image_to_contrasts(matrix_get_row(pixels, row), images.data[row]);
    return pixels;
}

FitInputs *fit_inputs_new(ModelKind kind, const ObserverTask *task,
                          const PretrainedNetwork *network, ImageList images, size_t buffer_bytes)
{
    FitInputs *inputs = g_new(FitInputs, 1);
    *inputs = (FitInputs){
        .samples = {.images = images}, .feature_scale = 1, .extractor = model_new(kind, task, 0)};
    inputs->extractor->network = network;
    if (kind == MODEL_CNN) {
        inputs->samples.rows = cache_pixels(images, observer_task_count_pixels(task));
        return inputs;
    }
    int feature_count = inputs->extractor->readout.feature_count;
    if (uses_coordinates(task, model_count_features(kind, task), images.count)) {
        compute_coordinates(inputs, buffer_bytes);
    } else {
        inputs->samples.rows = matrix_new(images.count, feature_count);
        model_compute_features(inputs->samples.rows, images, inputs->extractor);
    }
    if (!observer_task_is_default(task))
        standardize_rows(inputs);
    return inputs;
}

void fit_inputs_free(FitInputs *inputs)
{
    if (!inputs)
        return;
    g_aligned_free(inputs->samples.rows.data);
    model_free(inputs->extractor);
    g_free(inputs->column_means);
    g_free(inputs->origin);
    g_free(inputs);
}

Model *fit_inputs_new_model(const FitInputs *inputs, uint64_t seed)
{
    const Model *extractor = inputs->extractor;
    if (inputs->origin)
        return model_new_readout(extractor->kind, &extractor->task, inputs->samples.rows.columns);
    return model_new(extractor->kind, &extractor->task, seed);
}

static Matrix view_weights(Readout readout)
{
    return matrix_view_padded(readout.weights, readout.response_count, readout.feature_count);
}

/* For a readout of features from which `offset` was subtracted: makes it one of the features. */
static void absorb_offset(Readout readout, const float *offset)
{
    for (int response = 0; response < readout.response_count; response++)
        readout.bias[response] -= vector_dot(matrix_get_row(view_weights(readout), response),
                                             offset, (size_t)readout.feature_count);
}

/* Replaces each row v of `weights` by L'^-1 v. */
static void solve_image_weights(Matrix weights, const FitInputs *inputs)
{
    /* By back substitution, with each element of L recovered from the standardized rows. */
    Matrix rows = inputs->samples.rows;
    double inverse_scale = 1.0 / inputs->feature_scale;
    for (int response = 0; response < weights.rows; response++) {
        float *solution = matrix_get_row(weights, response);
        g_autofree double *residuals = g_new0(double, rows.rows);
        for (int i = 0; i < rows.rows; i++)
            residuals[i] = solution[i];
        for (int i = rows.rows - 1; i >= 0; i--) {
            const float *row = matrix_get_row(rows, i);
            double value = residuals[i] / (row[i] * inverse_scale + inputs->column_means[i]);
            for (int j = 0; j < i; j++)
                residuals[j] -= value * (row[j] * inverse_scale + inputs->column_means[j]);
            solution[i] = (float)value;
        }
    }
}

/* Converts a readout of the coordinates, which it overwrites, to a zeroed one of the features. */
static void expand_readout(Readout readout, Readout reduced, const FitInputs *inputs)
{
    Matrix image_weights = view_weights(reduced);
    solve_image_weights(image_weights, inputs);
    int image_count = inputs->samples.images.count;
    Matrix buffer =
        matrix_new(MIN(get_chunk_rows(readout.feature_count), image_count), readout.feature_count);
    for (int first = 0; first < image_count; first += buffer.rows) {
        Matrix chunk = compute_rows(buffer, inputs, first);
        Matrix chunk_weights = image_weights;
        chunk_weights.data += first;
        chunk_weights.columns = chunk.rows;
        matrix_multiply(view_weights(readout), OUTPUT_ACCUMULATE, chunk_weights, NO_TRANSPOSE,
                        chunk, NO_TRANSPOSE);
    }
    g_aligned_free(buffer.data);
    memcpy(readout.bias, reduced.bias, (size_t)readout.response_count * sizeof(float));
    absorb_offset(readout, inputs->origin);
}

Model *fit_inputs_restore_model(const FitInputs *inputs, const Model *trained)
{
    g_autoptr(Model) copy = fit_inputs_new_model(inputs, 0);
    memcpy(copy->parameters, trained->parameters, trained->layout.size * sizeof(float));
    copy->network = inputs->extractor->network;
    if (!inputs->column_means)
        return g_steal_pointer(&copy);
    Matrix weights = view_weights(copy->readout);
    vector_scale(weights.data, inputs->feature_scale, matrix_count_floats(weights));
    absorb_offset(copy->readout, inputs->column_means);
    if (!inputs->origin)
        return g_steal_pointer(&copy);
    Model *model = model_new(trained->kind, &trained->task, 0);
    model->network = copy->network;
    expand_readout(model->readout, copy->readout, inputs);
    return model;
}
