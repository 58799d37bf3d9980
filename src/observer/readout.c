/* The batch kernels take two samples at a time, so that each loaded weight is used twice, and up to
 * BLOCK_SIZE responses, whose sums stay in registers. */
#include "observer/readout.h"

#include "linalg/simd.h"

enum { BLOCK_SIZE = 4 };

/* Two samples of a batch, which are the same one at the end of an odd batch. */
typedef struct {
    float *logits[2]; /* or their gradients */
    const float *features[2], *next_features[2];
} SamplePair;

/* Calls the kernel on blocks of responses, with a constant count for each size of block. */
#define FOR_EACH_RESPONSE_BLOCK(kernel, readout, pair)                                             \
    do {                                                                                           \
        int first = 0;                                                                             \
        for (; first + BLOCK_SIZE <= (readout).response_count; first += BLOCK_SIZE)                \
            kernel(readout, pair, first, BLOCK_SIZE);                                              \
        for (; first + 2 <= (readout).response_count; first += 2)                                  \
            kernel(readout, pair, first, 2);                                                       \
        if (first < (readout).response_count)                                                      \
            kernel(readout, pair, first, 1);                                                       \
    } while (0)

ALWAYS_INLINE void forward_block(Readout readout, SamplePair pair, int first, int count)
{
    ptrdiff_t size = readout.feature_count;
    const float *weights = readout.weights + first * size;
    f32x8 sums[2][BLOCK_SIZE] = {};
    for (ptrdiff_t i = 0; i < size; i += SIMD_WIDTH) {
        UNROLL_LOOP
        for (int n = 0; n < 2 * count; n++) {
            int member = n % 2, response = n / 2;
            sums[member][response] +=
                f32x8_at(pair.features[member] + i) * f32x8_at(weights + response * size + i);
        }
    }
    UNROLL_LOOP
    for (int n = 0; n < 2 * count; n++) {
        int member = n % 2, response = n / 2;
        pair.logits[member][first + response] =
            f32x8_sum(&sums[member][response]) + readout.bias[first + response];
    }
}

SIMD_DISPATCH void readout_forward(Logits *logits, const float *const *features, int batch_size,
                                   Readout readout)
{
    for (int a = 0; a < batch_size; a += 2) {
        int b = MIN(a + 1, batch_size - 1);
        SamplePair pair = {.logits = {logits[a], logits[b]},
                           .features = {features[a], features[b]}};
        FOR_EACH_RESPONSE_BLOCK(forward_block, readout, pair);
    }
}

SIMD_DISPATCH void readout_backward_input(float *feature_gradient, const Logits logit_gradient,
                                          Readout readout)
{
    ptrdiff_t size = readout.feature_count;
    for (ptrdiff_t i = 0; i < size; i += SIMD_WIDTH) {
        f32x8 sum = {};
        for (int response = 0; response < readout.response_count; response++)
            sum += logit_gradient[response] * f32x8_at(readout.weights + response * size + i);
        f32x8_at(feature_gradient + i) = sum;
    }
}

ALWAYS_INLINE void backward_weights_block(Readout sums, SamplePair pair, int first, int count)
{
    ptrdiff_t size = sums.feature_count;
    float *weights = sums.weights + first * size;
    bool is_single = pair.logits[0] == pair.logits[1];
    float gradient_a[BLOCK_SIZE], gradient_b[BLOCK_SIZE];
    UNROLL_LOOP
    for (int response = 0; response < count; response++) {
        gradient_a[response] = pair.logits[0][first + response];
        gradient_b[response] = is_single ? 0 : pair.logits[1][first + response];
        sums.bias[first + response] += gradient_a[response] + gradient_b[response];
    }
    for (ptrdiff_t i = 0; i < size; i += SIMD_WIDTH) {
        __builtin_prefetch((i & SIMD_WIDTH ? pair.next_features[0] : pair.next_features[1]) + i, 0,
                           1);
        f32x8 value_a = f32x8_at(pair.features[0] + i), value_b = f32x8_at(pair.features[1] + i);
        UNROLL_LOOP
        for (int response = 0; response < count; response++) {
            f32x8 *sum = (f32x8 *)(weights + response * size + i);
            *sum = *sum + gradient_a[response] * value_a + gradient_b[response] * value_b;
        }
    }
}

SIMD_DISPATCH void readout_backward_weights(Readout sums, Logits *logit_gradients,
                                            const float *const *features,
                                            const float *const *next_features, int batch_size)
{
    for (int a = 0; a < batch_size; a += 2) {
        int b = MIN(a + 1, batch_size - 1);
        SamplePair pair = {.logits = {logit_gradients[a], logit_gradients[b]},
                           .features = {features[a], features[b]},
                           .next_features = {next_features[a], next_features[b]}};
        FOR_EACH_RESPONSE_BLOCK(backward_weights_block, sums, pair);
    }
}
