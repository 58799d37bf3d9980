/* Grids of the images that trials showed, at their true contrast. */
#pragma once

#include "report/context.h"

/* Completes `layout` with the gray scale and the size of the trial's image. NULL if it has none. */
ImageGrid *stimulus_grid_new(const Report *report, ImageGridLayout *layout, const TrialRow *trial);

/* Leaves the cell empty unless the trial's image is gray, and has the size in `layout`. */
void stimulus_grid_set_cell(const Report *report, ImageGrid *grid, const ImageGridLayout *layout,
                            int cell, const TrialRow *trial);
