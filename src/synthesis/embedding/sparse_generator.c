/* A plan is a directed acyclic graph. Its nodes are cells of the hidden layers,
 * and a link is one tap of a kernel. Each cell of the last hidden layer computes all taps of
 * the output layer in one product. */
#include "synthesis/embedding/sparse_generator.h"

#include "linalg/vector.h"
#include "nn/relu.h"

#include <string.h>

enum {
    MAX_TAP_COUNT = UPSAMPLING_MAX_KERNEL_SIZE * UPSAMPLING_MAX_KERNEL_SIZE,
    MAX_IMAGE_CHANNELS = 3,
    UNUSED = -1,
};

typedef struct {
    PackedMatrix forward, backward;
} TapWeights;

struct SparseGeneratorWeights {
    const Sampler *sampler;
    int output_layer;
    Precision precision;
    TapWeights hidden[GENERATOR_MAX_HIDDEN_LAYERS]
                     [MAX_TAP_COUNT]; /* layer 0 has one for each cell */
    TapWeights output;                /* of all taps */
    /* Nonzero only at the central taps, which cover each pixel once. */
    float output_bias[MAX_TAP_COUNT * MAX_IMAGE_CHANNELS];
};

typedef struct {
    int layer;
    int position;  /* row-major */
    size_t offset; /* in the activations and in the gradients */
    int first_link, link_count;
} Cell;

/* From a parent to the cell that lists the link. */
typedef struct {
    int parent; /* an index into the cells; unused in layer 0 */
    const TapWeights *weights;
} Link;

struct SparseGeneratorPlan {
    const SparseGeneratorWeights *weights;
    GArray *cells; /* Cell, by layer and then by position */
    GArray *links; /* Link */
    size_t activation_floats;
    int pixel_slots[GAN_IMAGE_AREA]; /* each pixel's index among those in the mask, or UNUSED */
    int pixel_count;
};

static GanShape get_shape(const SparseGeneratorWeights *weights)
{
    return weights->sampler->generator.shape;
}

static int count_taps(GanShape shape, int layer)
{
    return layer == 0 ? GENERATOR_ROOT_CELLS
                      : shape.kernel_sizes[layer] * shape.kernel_sizes[layer];
}

/* The row-major position in `layer` that a tap reaches from a cell of the layer before, or UNUSED.
 */
static int find_tap_position(GanShape shape, int layer, int parent_position, int tap)
{
    int size = generator_get_layer_size(layer);
    int parent_size = generator_get_layer_size(layer - 1);
    int kernel_size = shape.kernel_sizes[layer];
    int y = upsampling_get_output_position(parent_position / parent_size, tap / kernel_size,
                                           kernel_size);
    int x = upsampling_get_output_position(parent_position % parent_size, tap % kernel_size,
                                           kernel_size);
    return y >= 0 && y < size && x >= 0 && x < size ? y * size + x : UNUSED;
}

static void pack_tap(TapWeights *tap, Precision precision, Matrix columns)
{
    packed_matrix_pack_right(&tap->forward, precision, columns, NO_TRANSPOSE);
    packed_matrix_pack_right(&tap->backward, precision, columns, TRANSPOSE);
}

static void clear_tap(TapWeights *tap)
{
    packed_matrix_clear(&tap->forward);
    packed_matrix_clear(&tap->backward);
}

static void pack_output_layer(SparseGeneratorWeights *weights, const Sampler *sampler)
{
    const Generator *generator = &sampler->generator;
    pack_tap(&weights->output, weights->precision,
             dense_get_weights(&generator->layers[weights->output_layer], sampler->parameters));
    const float *bias = sampler->parameters + generator->bias_offsets[weights->output_layer];
    int kernel_size = generator->shape.kernel_sizes[weights->output_layer];
    ptrdiff_t channels = generator->shape.channels;
    for (int y = (kernel_size - 1) / 2; y <= kernel_size / 2; y++)
        for (int x = (kernel_size - 1) / 2; x <= kernel_size / 2; x++)
            memcpy(weights->output_bias + (y * kernel_size + x) * channels, bias,
                   (size_t)channels * sizeof(float));
}

SparseGeneratorWeights *sparse_generator_weights_new(const Sampler *sampler)
{
    const Generator *generator = &sampler->generator;
    SparseGeneratorWeights *weights = g_new0(SparseGeneratorWeights, 1);
    weights->sampler = sampler;
    weights->output_layer = generator->output_layer;
    weights->precision = generator->layers[0].forward.precision;
    for (int layer = 0; layer < weights->output_layer; layer++) {
        Matrix columns = dense_get_weights(&generator->layers[layer], sampler->parameters);
        columns.columns = generator_count_channels(generator->shape, layer);
        for (int tap = 0; tap < count_taps(generator->shape, layer); tap++) {
            pack_tap(&weights->hidden[layer][tap], weights->precision, columns);
            columns.data += round_up_to_simd_width(columns.columns);
        }
    }
    pack_output_layer(weights, sampler);
    return weights;
}

void sparse_generator_weights_free(SparseGeneratorWeights *weights)
{
    for (int layer = 0; layer < weights->output_layer; layer++)
        for (int tap = 0; tap < MAX_TAP_COUNT; tap++)
            clear_tap(&weights->hidden[layer][tap]);
    clear_tap(&weights->output);
    g_free(weights);
}

/* Marks the cells of the layer before `layer` that reach a position in `is_needed`. */
static void mark_parents(bool *is_parent_needed, const bool *is_needed, GanShape shape, int layer)
{
    int parent_size = generator_get_layer_size(layer - 1);
    for (int parent = 0; parent < parent_size * parent_size; parent++)
        for (int tap = 0; tap < count_taps(shape, layer); tap++) {
            int position = find_tap_position(shape, layer, parent, tap);
            if (position != UNUSED && is_needed[position])
                is_parent_needed[parent] = true;
        }
}

static void append_links(SparseGeneratorPlan *plan, int layer, int position)
{
    const TapWeights *taps = plan->weights->hidden[layer];
    if (layer == 0) {
        g_array_append_vals(plan->links, &(Link){.weights = &taps[position]}, 1);
        return;
    }
    GanShape shape = get_shape(plan->weights);
    for (int index = 0; index < (int)plan->cells->len; index++) {
        const Cell *parent = &g_array_index(plan->cells, Cell, index);
        for (int tap = 0; parent->layer == layer - 1 && tap < count_taps(shape, layer); tap++) {
            Link link = {.parent = index, .weights = &taps[tap]};
            if (find_tap_position(shape, layer, parent->position, tap) == position)
                g_array_append_val(plan->links, link);
        }
    }
}

static void append_cell(SparseGeneratorPlan *plan, int layer, int position)
{
    Cell cell = {.layer = layer,
                 .position = position,
                 .offset = plan->activation_floats,
                 .first_link = (int)plan->links->len};
    append_links(plan, layer, position);
    cell.link_count = (int)plan->links->len - cell.first_link;
    g_array_append_val(plan->cells, cell);
    int channels = generator_count_channels(get_shape(plan->weights), layer);
    plan->activation_floats += (size_t)round_up_to_simd_width(channels) * HOG_BATCH_SIZE;
}

SparseGeneratorPlan *sparse_generator_plan_new(const SparseGeneratorWeights *weights,
                                               const bool *pixel_mask)
{
    SparseGeneratorPlan *plan = g_new(SparseGeneratorPlan, 1);
    *plan = (SparseGeneratorPlan){.weights = weights,
                                  .cells = g_array_new(false, false, sizeof(Cell)),
                                  .links = g_array_new(false, false, sizeof(Link))};
    bool is_needed[GENERATOR_MAX_LAYERS][GAN_IMAGE_AREA] = {};
    for (int pixel = 0; pixel < GAN_IMAGE_AREA; pixel++) {
        is_needed[weights->output_layer][pixel] = pixel_mask[pixel];
        plan->pixel_slots[pixel] = pixel_mask[pixel] ? plan->pixel_count++ : UNUSED;
    }
    for (int layer = weights->output_layer; layer > 0; layer--)
        mark_parents(is_needed[layer - 1], is_needed[layer], get_shape(weights), layer);
    for (int layer = 0; layer < weights->output_layer; layer++)
        for (int position = 0; position < GAN_IMAGE_AREA; position++)
            if (is_needed[layer][position])
                append_cell(plan, layer, position);
    return plan;
}

void sparse_generator_plan_free(SparseGeneratorPlan *plan)
{
    g_array_unref(plan->cells);
    g_array_unref(plan->links);
    g_free(plan);
}

void sparse_generator_pass_clear(SparseGeneratorPass *pass)
{
    scratch_clear(&pass->activations);
    scratch_clear(&pass->gradients);
    scratch_clear(&pass->taps);
    scratch_clear(&pass->pixels);
    packed_matrix_clear(&pass->packed);
    for (int index = 0; index < SPARSE_GENERATOR_MAX_PARENTS; index++)
        packed_matrix_clear(&pass->packed_parents[index]);
}

/* [batch_size][channels], within the activations or the gradients. */
static Matrix view_cell(const ScratchBuffer *buffer, int index, const SparseGeneratorPlan *plan,
                        const SparseGeneratorPass *pass)
{
    const Cell *cell = &g_array_index(plan->cells, Cell, index);
    return matrix_view_padded(buffer->data + cell->offset, pass->batch_size,
                              generator_count_channels(get_shape(plan->weights), cell->layer));
}

/* [batch_size][tap][image channel]. */
static Matrix reserve_taps(const SparseGeneratorPlan *plan, SparseGeneratorPass *pass)
{
    const Dense *output = &plan->weights->sampler->generator.layers[plan->weights->output_layer];
    return tensor_as_matrix(
        tensor_reserve_padded(&pass->taps, pass->batch_size, 1, output->out_features));
}

/* [slot][image channel][HOG_BATCH_SIZE]. */
static Matrix reserve_pixels(const SparseGeneratorPlan *plan, SparseGeneratorPass *pass)
{
    int rows = plan->pixel_count * get_shape(plan->weights).channels;
    return tensor_as_matrix(tensor_reserve_padded(&pass->pixels, rows, 1, HOG_BATCH_SIZE));
}

/* NO_TRANSPOSE adds a cell's taps to the pixels that they reach. TRANSPOSE is its adjoint. */
static void transfer_taps(Matrix pixels, Matrix taps, Transpose transpose, const Cell *cell,
                          const SparseGeneratorPlan *plan)
{
    GanShape shape = get_shape(plan->weights);
    for (int column = 0; column < taps.columns; column++) {
        int pixel = find_tap_position(shape, plan->weights->output_layer, cell->position,
                                      column / shape.channels);
        if (pixel == UNUSED || plan->pixel_slots[pixel] == UNUSED)
            continue;
        float *values = matrix_get_row(pixels, plan->pixel_slots[pixel] * shape.channels +
                                                   column % shape.channels);
        for (int row = 0; row < taps.rows; row++) {
            if (transpose == NO_TRANSPOSE)
                values[row] += matrix_get_row(taps, row)[column];
            else
                matrix_get_row(taps, row)[column] += values[row];
        }
    }
}

static void forward_cell(int index, const SparseGeneratorPlan *plan, SparseGeneratorPass *pass)
{
    const SparseGeneratorWeights *weights = plan->weights;
    const Sampler *sampler = weights->sampler;
    const Cell *cell = &g_array_index(plan->cells, Cell, index);
    Matrix activations = view_cell(&pass->activations, index, plan, pass);
    for (int i = 0; i < cell->link_count; i++) {
        const Link *link = &g_array_index(plan->links, Link, cell->first_link + i);
        const PackedMatrix *parent =
            cell->layer == 0 ? &pass->packed : &pass->packed_parents[link->parent];
        packed_matrix_multiply(activations, i == 0 ? OUTPUT_OVERWRITE : OUTPUT_ACCUMULATE, parent,
                               &link->weights->forward);
    }
    const float *bias = sampler->parameters + sampler->generator.bias_offsets[cell->layer];
    /* Only the root cells have separate biases. */
    if (cell->layer == 0)
        bias += (ptrdiff_t)cell->position * activations.stride;
    bias_relu_forward(activations, bias);
    if (cell->layer != weights->output_layer - 1) {
        packed_matrix_pack_left(&pass->packed_parents[index], weights->precision, activations,
                                NO_TRANSPOSE);
        return;
    }
    Matrix taps = reserve_taps(plan, pass);
    bias_forward(taps, weights->output_bias);
    packed_matrix_pack_left(&pass->packed, weights->precision, activations, NO_TRANSPOSE);
    packed_matrix_multiply(taps, OUTPUT_ACCUMULATE, &pass->packed, &weights->output.forward);
    transfer_taps(reserve_pixels(plan, pass), taps, NO_TRANSPOSE, cell, plan);
}

void sparse_generator_forward(HogPixels pixels, Matrix latents, const SparseGeneratorPlan *plan,
                              SparseGeneratorPass *pass)
{
    pass->batch_size = latents.rows;
    scratch_reserve(&pass->activations, plan->activation_floats);
    Matrix outputs = reserve_pixels(plan, pass);
    matrix_set_zero(outputs);
    packed_matrix_pack_left(&pass->packed, plan->weights->precision, latents, NO_TRANSPOSE);
    for (int index = 0; index < (int)plan->cells->len; index++)
        forward_cell(index, plan, pass);

    vector_tanh(outputs.data, matrix_count_floats(outputs));
    int channels = get_shape(plan->weights).channels;
    for (int pixel = 0; pixel < GAN_IMAGE_AREA; pixel++) {
        int slot = plan->pixel_slots[pixel];
        for (int row = 0; slot != UNUSED && row < latents.rows; row++) {
            float sum = 0;
            for (int c = 0; c < channels; c++)
                sum += matrix_get_row(outputs, slot * channels + c)[row];
            pixels[pixel][row] = 0.5F + sum * (0.5F / (float)channels);
        }
    }
}

/* Replaces the outputs of tanh by the gradients of its inputs. */
static void backward_pixels(HogPixels pixel_gradient, const SparseGeneratorPlan *plan,
                            SparseGeneratorPass *pass)
{
    Matrix outputs = reserve_pixels(plan, pass);
    int channels = get_shape(plan->weights).channels;
    for (int pixel = 0; pixel < GAN_IMAGE_AREA; pixel++) {
        int slot = plan->pixel_slots[pixel];
        for (int c = 0; slot != UNUSED && c < channels; c++) {
            float *values = matrix_get_row(outputs, slot * channels + c);
            for (int row = 0; row < pass->batch_size; row++)
                values[row] = pixel_gradient[pixel][row] * (0.5F / (float)channels) *
                              (1 - values[row] * values[row]);
        }
    }
}

/* Completes the gradient of a cell's preactivations, and packs it into `pass->packed`. */
static void backward_cell(int index, const SparseGeneratorPlan *plan, SparseGeneratorPass *pass)
{
    const SparseGeneratorWeights *weights = plan->weights;
    const Cell *cell = &g_array_index(plan->cells, Cell, index);
    Matrix gradient = view_cell(&pass->gradients, index, plan, pass);
    if (cell->layer == weights->output_layer - 1) {
        Matrix taps = reserve_taps(plan, pass);
        matrix_set_zero(taps);
        transfer_taps(reserve_pixels(plan, pass), taps, TRANSPOSE, cell, plan);
        packed_matrix_pack_left(&pass->packed, weights->precision, taps, NO_TRANSPOSE);
        packed_matrix_multiply(gradient, OUTPUT_OVERWRITE, &pass->packed,
                               &weights->output.backward);
    }
    relu_backward(gradient.data, gradient.data,
                  view_cell(&pass->activations, index, plan, pass).data,
                  matrix_count_floats(gradient), 0);
    packed_matrix_pack_left(&pass->packed, weights->precision, gradient, NO_TRANSPOSE);
}

static void backward_layer(Matrix latent_gradient, int layer, const SparseGeneratorPlan *plan,
                           SparseGeneratorPass *pass)
{
    for (int index = 0; index < (int)plan->cells->len; index++) {
        const Cell *cell = &g_array_index(plan->cells, Cell, index);
        if (cell->layer == layer - 1)
            matrix_set_zero(view_cell(&pass->gradients, index, plan, pass));
        if (cell->layer != layer)
            continue;
        backward_cell(index, plan, pass);
        for (int i = 0; i < cell->link_count; i++) {
            const Link *link = &g_array_index(plan->links, Link, cell->first_link + i);
            Matrix parent_gradient = layer == 0
                                         ? latent_gradient
                                         : view_cell(&pass->gradients, link->parent, plan, pass);
            packed_matrix_multiply(parent_gradient, OUTPUT_ACCUMULATE, &pass->packed,
                                   &link->weights->backward);
        }
    }
}

void sparse_generator_backward(Matrix latent_gradient, HogPixels pixel_gradient,
                               const SparseGeneratorPlan *plan, SparseGeneratorPass *pass)
{
    scratch_reserve(&pass->gradients, plan->activation_floats);
    backward_pixels(pixel_gradient, plan, pass);
    for (int layer = plan->weights->output_layer - 1; layer >= 0; layer--)
        backward_layer(latent_gradient, layer, plan, pass);
}
