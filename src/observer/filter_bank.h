/* The features of the six models of Fruend (2020) that start from a bank of oriented filters.
 * Each scale applies the same filters to an image of half the size of the one before. Features are
 * [scale][orientation][grid height][grid width], for gratings whose wave vector points 0, 45, 90
 * and 135 degrees counterclockwise from the right: orientation 0 responds to vertical edges. */
#pragma once

#include "nn/planar_conv.h"
#include "observer/dimensions.h"

enum {
    FILTER_BANK_ORIENTATION_COUNT = PLANAR_CONV_CHANNELS,
    FILTER_BANK_WAVELENGTH_PX = 4, /* at which the filters of scale 0 peak */
};

typedef enum {
    FILTER_BANK_LINEAR,
    FILTER_BANK_ENERGY,
    FILTER_BANK_LINEAR_BY_LINEAR,
    FILTER_BANK_LINEAR_BY_ENERGY,
    FILTER_BANK_SPATIAL_NORM,
    FILTER_BANK_FEATURE_NORM,
} FilterBankKind;

typedef struct {
    FilterBankKind kind;
    PlaneSize image_size;
    int scale_count; /* 1 to MODEL_MAX_SCALES */
} FilterBank;

/* The size of the scale's image or, for an energy signal, that pooled to MODEL_MAX_POOLED_AREA. */
PlaneSize filter_bank_get_grid_size(FilterBank bank, int scale);

/* A factor in the scale's features, which gives all scales the same total weight. */
float filter_bank_get_scale_gain(FilterBank bank, int scale);

/* The index of the scale's first feature. For bank.scale_count, the number of features. */
int filter_bank_get_feature_offset(FilterBank bank, int scale);

/* Both are thread-safe. `features` is padded with zeros to a multiple of SIMD_WIDTH. The backward
 * pass repeats the forward pass. */
void filter_bank_forward(float *features, const float *image, FilterBank bank);
void filter_bank_backward(float *image_gradient, const float *feature_gradient, const float *image,
                          FilterBank bank);
