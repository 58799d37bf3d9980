/* `classification-image`. */
#pragma once

#include "analysis/analysis.h"

/* The `detail` of a row that has an image. Arrays are [height][width], top row first. */
typedef struct {
    int width, height, cell_px;
    float *values, *standard_errors; /* in contrast */
    double critical_z;     /* that any cell exceeds by chance with a probability of at most 0.05 */
    int significant_count; /* of the cells that do */
    int peak;              /* the index of the cell with the largest |z| */
} ClassificationImage;
