/* The images that the exported trials showed, as arrays. */
#pragma once

#include "export/column_table.h"
#include "export/exporter.h"

/* The image of one role in each trial. */
typedef struct {
    char *name;
    int width, height;
    int channel_count; /* the most that any of its images has */
    float *values; /* [trial][height][width][channel_count], linear; NAN where a trial had none */
} ImageStack;

/* A new array of ImageStack: the stored stimuli, each of the random images, and the drawn stimuli.
 * It is empty without with_images. */
GArray *image_stacks_load(const ExportJob *job, const ColumnTable *table, GError **error);
