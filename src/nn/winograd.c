/* Computes each tile of 4x4 outputs with 36 multiplications at stride 1, and 81 at stride 2, where
 * direct convolution takes 144 (Lavin and Gray 2016).
 *
 * At stride 1, Winograd's F(4, 3) computes four outputs along one axis from six product terms. The
 * points 0, 1, -1, 2, -1/2 and infinity amplify rounding errors less than the usual ones.
 *
 * A map of 2x2 pixels is one tile, most of whose taps are on the padding. Its two outputs along one
 * axis take three terms: y0 = w1 (t0 + t1) + (w2 - w1) t1, and y1 = w1 (t0 + t1) + (w0 - w1) t0.
 *
 * At stride 2, four outputs come from nine inputs t0..t8: y_i = w0 t_2i + w1 t_2i+1 + w2 t_2i+2.
 * The middle tap takes four direct products. The outer two taps are a filter of stride 1 on the
 * even inputs, which F(4, 2) computes with five, at the points 0, 1, -1, 2 and infinity. So there
 * are nine terms, with six distinct weights. In all cases,
 *
 *     y = output' ((kernel w) * (input t)).
 *
 * The same applies along the other axis. Across channels, each term is a matrix product. One row of
 * terms is processed at a time, so that it stays in the cache. */
#include "nn/winograd.h"

#include "nn/workspace.h"

enum { KERNEL_SIZE = 3, MAX_TERM_COUNT = 9, OUTPUT_TILE_SIZE = 4 };

/* The weight gradient sums over tiles, so it gains from larger chunks than the other passes. */
enum { WEIGHT_GRADIENT_CHUNK_TILES = 96 };

/* Floats between terms that have different weights, so that they map to different cache sets. */
enum { TERM_GAP = 80 };

/* A linear map from the pixels of a tile to terms, along one axis. */
typedef struct {
    int term_count;
    int tile_size;
    int tile_stride;
    int padding; /* leading pixels that overlap the previous tile */
    float coefficients[MAX_TERM_COUNT][MAX_TERM_COUNT]; /* [term_count][tile_size] */
} Transform;

static const Transform STRIDE_1_INPUT = {
    .term_count = 6,
    .tile_size = OUTPUT_TILE_SIZE + 2,
    .tile_stride = OUTPUT_TILE_SIZE,
    .padding = 1,
    .coefficients = {{1, 3 / 2.0F, -2, -3 / 2.0F, 1, 0},
                     {0, -1, -5 / 2.0F, -1 / 2.0F, 1, 0},
                     {0, 1, 1 / 2.0F, -5 / 2.0F, 1, 0},
                     {0, -1 / 2.0F, -1, 1 / 2.0F, 1, 0},
                     {0, 2, -1, -2, 1, 0},
                     {0, 1, 3 / 2.0F, -2, -3 / 2.0F, 1}},
};

static const Transform STRIDE_1_OUTPUT = {
    .term_count = 6,
    .tile_size = OUTPUT_TILE_SIZE,
    .tile_stride = OUTPUT_TILE_SIZE,
    .coefficients = {{1, 0, 0, 0},
                     {1, 1, 1, 1},
                     {1, -1, 1, -1},
                     {1, 2, 4, 8},
                     {1, -1 / 2.0F, 1 / 4.0F, -1 / 8.0F},
                     {0, 0, 0, 1}},
};

static const Transform STRIDE_1_KERNEL = {
    .term_count = WINOGRAD_WEIGHT_COUNT,
    .tile_size = KERNEL_SIZE,
    .tile_stride = KERNEL_SIZE,
    .coefficients = {{1, 0, 0},
                     {-1 / 3.0F, -1 / 3.0F, -1 / 3.0F},
                     {1 / 3.0F, -1 / 3.0F, 1 / 3.0F},
                     {1 / 15.0F, 2 / 15.0F, 4 / 15.0F},
                     {-16 / 15.0F, 8 / 15.0F, -4 / 15.0F},
                     {0, 0, 1}},
};

static const Transform SIZE_2_INPUT = {
    .term_count = 3,
    .tile_size = 2,
    .tile_stride = 2,
    .coefficients = {{1, 1}, {0, 1}, {1, 0}},
};

static const Transform SIZE_2_OUTPUT = {
    .term_count = 3,
    .tile_size = 2,
    .tile_stride = 2,
    .coefficients = {{1, 1}, {1, 0}, {0, 1}},
};

static const Transform SIZE_2_KERNEL = {
    .term_count = 3,
    .tile_size = KERNEL_SIZE,
    .tile_stride = KERNEL_SIZE,
    .coefficients = {{0, 1, 0}, {0, -1, 1}, {1, -1, 0}},
};

static const Transform STRIDE_2_INPUT = {
    .term_count = 9,
    .tile_size = 2 * OUTPUT_TILE_SIZE + 1,
    .tile_stride = 2 * OUTPUT_TILE_SIZE,
    .padding = 1,
    .coefficients = {{0, 1},
                     {0, 0, 0, 1},
                     {0, 0, 0, 0, 0, 1},
                     {0, 0, 0, 0, 0, 0, 0, 1},
                     {2, 0, -1, 0, -2, 0, 1},
                     {0, 0, -2, 0, -1, 0, 1},
                     {0, 0, 2, 0, -3, 0, 1},
                     {0, 0, -1, 0, 0, 0, 1},
                     {0, 0, 2, 0, -1, 0, -2, 0, 1}},
};

static const Transform STRIDE_2_OUTPUT = {
    .term_count = 9,
    .tile_size = OUTPUT_TILE_SIZE,
    .tile_stride = OUTPUT_TILE_SIZE,
    .coefficients = {{1},
                     {0, 1},
                     {0, 0, 1},
                     {0, 0, 0, 1},
                     {1},
                     {1, 1, 1, 1},
                     {1, -1, 1, -1},
                     {1, 2, 4, 8},
                     {0, 0, 0, 1}},
};

static const Transform STRIDE_2_KERNEL = {
    .term_count = WINOGRAD_WEIGHT_COUNT,
    .tile_size = KERNEL_SIZE,
    .tile_stride = KERNEL_SIZE,
    .coefficients = {{0, 1},
                     {1 / 2.0F},
                     {-1 / 2.0F, 0, -1 / 2.0F},
                     {-1 / 6.0F, 0, 1 / 6.0F},
                     {1 / 6.0F, 0, 2 / 6.0F},
                     {0, 0, 1}},
};

typedef struct {
    const Transform *input, *output, *kernel;
    int first_weight_term_count; /* the leading terms, which share the first weight */
    int chunk_tiles;
} Algorithm;

static const Algorithm *get_algorithm(int stride, int input_size)
{
    static const Algorithm size_2 = {.input = &SIZE_2_INPUT,
                                     .output = &SIZE_2_OUTPUT,
                                     .kernel = &SIZE_2_KERNEL,
                                     .first_weight_term_count = 1,
                                     .chunk_tiles = 48};
    if (stride == 1 && input_size == 2)
        return &size_2;
    static const Algorithm algorithms[] = {
        {.input = &STRIDE_1_INPUT,
         .output = &STRIDE_1_OUTPUT,
         .kernel = &STRIDE_1_KERNEL,
         .first_weight_term_count = 1,
         .chunk_tiles = 48},
        {.input = &STRIDE_2_INPUT,
         .output = &STRIDE_2_OUTPUT,
         .kernel = &STRIDE_2_KERNEL,
         .first_weight_term_count = 4,
         .chunk_tiles = 24},
    };
    return &algorithms[stride - 1];
}

static int get_weight_index(const Algorithm *algorithm, int term)
{
    return MAX(0, term - algorithm->first_weight_term_count + 1);
}

/* One row of terms, each a matrix [tiles][channels]. Terms that share a weight are contiguous, and
 * are multiplied as one matrix. */
typedef struct {
    Matrix first;
    size_t offsets[MAX_TERM_COUNT];
} TermRow;

static TermRow reserve_term_row(const Algorithm *algorithm, ScratchBuffer *buffer, int rows,
                                int columns)
{
    TermRow terms = {.first = matrix_view_padded(NULL, rows, columns)};
    size_t term_size = matrix_count_floats(terms.first);
    int term_count = algorithm->input->term_count;
    for (int term = 0; term < term_count; term++)
        terms.offsets[term] =
            (size_t)term * term_size + (size_t)get_weight_index(algorithm, term) * TERM_GAP;
    terms.first.data = scratch_reserve(buffer, terms.offsets[term_count - 1] + term_size);
    return terms;
}

static Matrix get_term(const TermRow *terms, int term)
{
    Matrix matrix = terms->first;
    matrix.data += terms->offsets[term];
    return matrix;
}

static Matrix get_terms_for_weight(const Algorithm *algorithm, const TermRow *terms,
                                   int weight_index)
{
    if (weight_index > 0)
        return get_term(terms, weight_index + algorithm->first_weight_term_count - 1);
    Matrix first_terms = get_term(terms, 0);
    first_terms.rows *= algorithm->first_weight_term_count;
    return first_terms;
}

/* The pixel rows of one tile that contribute to a row of terms. */
typedef struct {
    int count;
    float *starts[MAX_TERM_COUNT];
    float coefficients[MAX_TERM_COUNT];
    bool is_at_left_edge, is_at_right_edge; /* where its outer pixels are zero padding */
    ptrdiff_t next_tile_offset;             /* in floats */
} TileRows;

/* For the leftmost tile whose top is at row `top` of `sample`. */
ALWAYS_INLINE TileRows find_tile_rows(const Transform *transform, int term_row, Tensor sample,
                                      int top)
{
    TileRows rows = {};
    for (int y = 0; y < transform->tile_size; y++) {
        float coefficient = transform->coefficients[term_row][y];
        int row = top + y - transform->padding;
        if (coefficient != 0 && row >= 0 && row < sample.size) {
            rows.starts[rows.count] = tensor_get_pixel(sample, 0, row, 0);
            rows.coefficients[rows.count] = coefficient;
            rows.count++;
        }
    }
    return rows;
}

ALWAYS_INLINE void apply_transform(const Transform *transform, f32x8 *out, const f32x8 *in,
                                   Transpose transpose)
{
    int out_count = transpose == NO_TRANSPOSE ? transform->term_count : transform->tile_size;
    int in_count = transpose == NO_TRANSPOSE ? transform->tile_size : transform->term_count;
    UNROLL_LOOP
    for (int i = 0; i < out_count; i++) {
        /* The compiler may drop an addition to -0, but not one to +0. */
        out[i] = -(f32x8){};
        UNROLL_LOOP
        for (int j = 0; j < in_count; j++) {
            float coefficient = transpose == NO_TRANSPOSE ? transform->coefficients[i][j]
                                                          : transform->coefficients[j][i];
            if (coefficient != 0)
                out[i] += coefficient * in[j];
        }
    }
}

/* A tile is read with a stride that the hardware prefetcher does not predict. So, as `channel`
 * advances, this prefetches the next tile's row in memory order. */
ALWAYS_INLINE void prefetch_next_tile(const Transform *transform, const float *next_start,
                                      ptrdiff_t channel)
{
    UNROLL_LOOP
    for (int line = 0; line < transform->tile_stride / 2; line++)
        __builtin_prefetch(next_start + channel * transform->tile_stride +
                           (ptrdiff_t)line * 2 * SIMD_WIDTH);
}

ALWAYS_INLINE bool is_column_inside(const Transform *transform, const TileRows *rows, int x)
{
    if (x < transform->padding)
        return !rows->is_at_left_edge;
    return x < transform->padding + transform->tile_stride || !rows->is_at_right_edge;
}

ALWAYS_INLINE void gather_tile(const Transform *transform, const TermRow *terms, float *out,
                               const TileRows *rows, ptrdiff_t stride)
{
    for (ptrdiff_t channel = 0; channel < stride; channel += SIMD_WIDTH) {
        f32x8 pixels[MAX_TERM_COUNT] = {};
        for (int row = 0; row < rows->count; row++) {
            const float *in = rows->starts[row] + channel;
            prefetch_next_tile(transform, rows->starts[row] + rows->next_tile_offset, channel);
            UNROLL_LOOP
            for (int x = 0; x < transform->tile_size; x++)
                if (is_column_inside(transform, rows, x))
                    pixels[x] +=
                        rows->coefficients[row] * f32x8_at(in + (x - transform->padding) * stride);
        }
        f32x8 transformed[MAX_TERM_COUNT];
        apply_transform(transform, transformed, pixels, NO_TRANSPOSE);
        UNROLL_LOOP
        for (int term = 0; term < transform->term_count; term++)
            f32x8_at(out + terms->offsets[term] + channel) = transformed[term];
    }
}

ALWAYS_INLINE void scatter_tile(const Transform *transform, const TermRow *terms, const float *in,
                                const TileRows *rows, ptrdiff_t stride)
{
    for (ptrdiff_t channel = 0; channel < stride; channel += SIMD_WIDTH) {
        f32x8 transformed[MAX_TERM_COUNT];
        UNROLL_LOOP
        for (int term = 0; term < transform->term_count; term++)
            transformed[term] = f32x8_at(in + terms->offsets[term] + channel);
        f32x8 pixels[MAX_TERM_COUNT];
        apply_transform(transform, pixels, transformed, TRANSPOSE);
        for (int row = 0; row < rows->count; row++) {
            float *out = rows->starts[row] + channel;
            float coefficient = rows->coefficients[row];
            prefetch_next_tile(transform, rows->starts[row] + rows->next_tile_offset, channel);
            UNROLL_LOOP
            for (int x = 0; x < transform->tile_size; x++)
                if (is_column_inside(transform, rows, x))
                    f32x8_at(out + (x - transform->padding) * stride) += coefficient * pixels[x];
        }
    }
}

static int count_tiles_per_sample(const Algorithm *algorithm, int input_size)
{
    int tiles_per_row = input_size / algorithm->input->tile_stride;
    return tiles_per_row * tiles_per_row;
}

ALWAYS_INLINE void transform_tiles(const Transform *transform, Transpose transpose, TermRow terms,
                                   int term_row, Tensor tensor)
{
    ptrdiff_t tile_offset = (ptrdiff_t)transform->tile_stride * tensor.stride;
    float *tile_terms = terms.first.data;
    for (int index = 0; index < tensor.count; index++)
        for (int top = 0; top < tensor.size; top += transform->tile_stride) {
            TileRows rows =
                find_tile_rows(transform, term_row, tensor_slice(tensor, index, 1), top);
            for (int left = 0; left < tensor.size; left += transform->tile_stride) {
                bool is_last = left + transform->tile_stride == tensor.size;
                rows.is_at_left_edge = left == 0;
                rows.is_at_right_edge = is_last;
                rows.next_tile_offset =
                    is_last ? tile_offset * tensor.size - (ptrdiff_t)left * tensor.stride
                            : tile_offset;
                if (transpose == NO_TRANSPOSE)
                    gather_tile(transform, &terms, tile_terms, &rows, tensor.stride);
                else
                    scatter_tile(transform, &terms, tile_terms, &rows, tensor.stride);
                for (int i = 0; i < rows.count; i++)
                    rows.starts[i] += tile_offset;
                tile_terms += tensor.stride;
            }
        }
}

/* NO_TRANSPOSE computes a row of terms from `tensor`; TRANSPOSE adds the adjoint of that to
 * `tensor`. The branches specialize the code for each table, which eliminates its zeros. */
SIMD_DISPATCH static void transform_term_row(const Transform *transform, Transpose transpose,
                                             const TermRow *terms, int term_row, Tensor tensor)
{
    if (transform == &STRIDE_1_INPUT)
        transform_tiles(&STRIDE_1_INPUT, transpose, *terms, term_row, tensor);
    else if (transform == &STRIDE_1_OUTPUT)
        transform_tiles(&STRIDE_1_OUTPUT, transpose, *terms, term_row, tensor);
    else if (transform == &STRIDE_1_KERNEL)
        transform_tiles(&STRIDE_1_KERNEL, transpose, *terms, term_row, tensor);
    else if (transform == &SIZE_2_INPUT)
        transform_tiles(&SIZE_2_INPUT, transpose, *terms, term_row, tensor);
    else if (transform == &SIZE_2_OUTPUT)
        transform_tiles(&SIZE_2_OUTPUT, transpose, *terms, term_row, tensor);
    else if (transform == &SIZE_2_KERNEL)
        transform_tiles(&SIZE_2_KERNEL, transpose, *terms, term_row, tensor);
    else if (transform == &STRIDE_2_INPUT)
        transform_tiles(&STRIDE_2_INPUT, transpose, *terms, term_row, tensor);
    else if (transform == &STRIDE_2_OUTPUT)
        transform_tiles(&STRIDE_2_OUTPUT, transpose, *terms, term_row, tensor);
    else
        transform_tiles(&STRIDE_2_KERNEL, transpose, *terms, term_row, tensor);
}

bool winograd_supports_shape(int stride, int input_size, int in_channels)
{
    return stride <= 2 && input_size % get_algorithm(stride, input_size)->input->tile_stride == 0 &&
           in_channels >= SIMD_WIDTH;
}

int winograd_get_chunk_size(int stride, int input_size)
{
    const Algorithm *algorithm = get_algorithm(stride, input_size);
    return MAX(1, algorithm->chunk_tiles / count_tiles_per_sample(algorithm, input_size));
}

/* One 3x3 sample, each of whose pixels is a matrix [in_channels][out_channels]. */
static Tensor view_kernel_as_tensor(Matrix kernel)
{
    int tap_size = kernel.rows / (KERNEL_SIZE * KERNEL_SIZE) * kernel.stride;
    return (Tensor){.data = kernel.data,
                    .count = 1,
                    .size = KERNEL_SIZE,
                    .channels = tap_size,
                    .stride = tap_size};
}

static TermRow reserve_weight_row(const Algorithm *algorithm, Matrix kernel)
{
    int in_channels = kernel.rows / (KERNEL_SIZE * KERNEL_SIZE);
    return reserve_term_row(algorithm, &workspace.weights, in_channels, kernel.columns);
}

void winograd_prepare(WinogradWeights *weights, Matrix kernel, Precision precision,
                      GradientMode mode)
{
    const Algorithm *algorithm = get_algorithm(weights->stride, weights->input_size);
    weights->precision = precision;
#pragma omp parallel for schedule(dynamic)
    for (int row = 0; row < algorithm->kernel->term_count; row++) {
        TermRow transformed = reserve_weight_row(algorithm, kernel);
        transform_term_row(algorithm->kernel, NO_TRANSPOSE, &transformed, row,
                           view_kernel_as_tensor(kernel));
        for (int column = 0; column < algorithm->kernel->term_count; column++) {
            Matrix matrix = get_term(&transformed, column);
            packed_matrix_pack_right(&weights->forward[row][column], precision, matrix,
                                     NO_TRANSPOSE);
            if (mode == REQUIRES_GRAD)
                packed_matrix_pack_right(&weights->backward[row][column], precision, matrix,
                                         TRANSPOSE);
        }
    }
}

/* The backward pass is the forward pass with the two transforms exchanged. */
static void convolve(Tensor out, Tensor in, const WinogradWeights *weights, Transpose transpose,
                     const float *bias)
{
    const Algorithm *algorithm = get_algorithm(weights->stride, weights->input_size);
    bool is_forward = transpose == NO_TRANSPOSE;
    const Transform *in_transform = is_forward ? algorithm->input : algorithm->output;
    const Transform *out_transform = is_forward ? algorithm->output : algorithm->input;
    int input_size = weights->input_size;
    int chunk_size = winograd_get_chunk_size(weights->stride, input_size);
    for (int first = 0; first < out.count; first += chunk_size) {
        Tensor in_chunk = tensor_slice(in, first, chunk_size);
        Tensor out_chunk = tensor_slice(out, first, chunk_size);
        int tile_count = in_chunk.count * count_tiles_per_sample(algorithm, input_size);
        TermRow inputs = reserve_term_row(algorithm, &workspace.inputs, tile_count, in.channels);
        TermRow products =
            reserve_term_row(algorithm, &workspace.outputs, tile_count, out.channels);
        bias_forward(tensor_as_matrix(out_chunk), bias);
        for (int row = 0; row < algorithm->input->term_count; row++) {
            const PackedMatrix *weight_row =
                (is_forward ? weights->forward
                            : weights->backward)[get_weight_index(algorithm, row)];
            transform_term_row(in_transform, NO_TRANSPOSE, &inputs, row, in_chunk);
            for (int column = 0; column < algorithm->kernel->term_count; column++) {
                packed_matrix_pack_left(&workspace.left, weights->precision,
                                        get_terms_for_weight(algorithm, &inputs, column),
                                        NO_TRANSPOSE);
                packed_matrix_multiply(get_terms_for_weight(algorithm, &products, column),
                                       OUTPUT_OVERWRITE, &workspace.left, &weight_row[column]);
            }
            transform_term_row(out_transform, TRANSPOSE, &products, row, out_chunk);
        }
    }
}

void winograd_forward(Tensor out, Tensor in, const WinogradWeights *weights, const float *bias)
{
    convolve(out, in, weights, NO_TRANSPOSE, bias);
}

void winograd_backward_input(Tensor in_gradient, Tensor out_gradient,
                             const WinogradWeights *weights)
{
    convolve(in_gradient, out_gradient, weights, TRANSPOSE, NULL);
}

/* The gradient of one row of transformed weights, from one row of terms of one chunk. */
static void backward_weight_row(const TermRow *weight_gradients, OutputMode mode, int term_row,
                                Tensor in, Tensor out_gradient, const WinogradWeights *weights)
{
    const Algorithm *algorithm = get_algorithm(weights->stride, weights->input_size);
    Precision precision = weights->precision;
    int tile_count = in.count * count_tiles_per_sample(algorithm, in.size);
    TermRow inputs = reserve_term_row(algorithm, &workspace.inputs, tile_count, in.channels);
    TermRow outputs =
        reserve_term_row(algorithm, &workspace.outputs, tile_count, out_gradient.channels);
    transform_term_row(algorithm->input, NO_TRANSPOSE, &inputs, term_row, in);
    transform_term_row(algorithm->output, NO_TRANSPOSE, &outputs, term_row, out_gradient);
    for (int column = 0; column < algorithm->kernel->term_count; column++) {
        packed_matrix_pack_left(&workspace.left, precision,
                                get_terms_for_weight(algorithm, &inputs, column), TRANSPOSE);
        packed_matrix_pack_right(&workspace.right, precision,
                                 get_terms_for_weight(algorithm, &outputs, column), NO_TRANSPOSE);
        packed_matrix_multiply(get_term(weight_gradients, column), mode, &workspace.left,
                               &workspace.right);
    }
}

void winograd_backward_weights(Matrix kernel_gradient, Tensor in, Tensor out_gradient,
                               const WinogradWeights *weights)
{
    const Algorithm *algorithm = get_algorithm(weights->stride, weights->input_size);
    TermRow weight_gradients = reserve_weight_row(algorithm, kernel_gradient);
    int tiles_per_sample = count_tiles_per_sample(algorithm, in.size);
    int chunk_size = MAX(1, WEIGHT_GRADIENT_CHUNK_TILES / tiles_per_sample);
    OutputMode mode = OUTPUT_OVERWRITE;
    for (int row = 0; row < algorithm->input->term_count; row++) {
        for (int first = 0; first < in.count; first += chunk_size) {
            backward_weight_row(&weight_gradients, mode, row, tensor_slice(in, first, chunk_size),
                                tensor_slice(out_gradient, first, chunk_size), weights);
            mode = OUTPUT_ACCUMULATE;
        }
        /* The gradients of rows that share their weights accumulate first. */
        if (row >= algorithm->first_weight_term_count - 1) {
            transform_term_row(algorithm->kernel, TRANSPOSE, &weight_gradients,
                               get_weight_index(algorithm, row),
                               view_kernel_as_tensor(kernel_gradient));
            mode = OUTPUT_OVERWRITE;
        }
    }
}

void winograd_clear(WinogradWeights *weights)
{
    for (int row = 0; row < WINOGRAD_WEIGHT_COUNT; row++)
        for (int column = 0; column < WINOGRAD_WEIGHT_COUNT; column++) {
            packed_matrix_clear(&weights->forward[row][column]);
            packed_matrix_clear(&weights->backward[row][column]);
        }
}
