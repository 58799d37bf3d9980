/* Copies a directory of images into a study. */
#pragma once

#include "image/codec.h"
#include "stimuli/manifest.h"
#include "store/study.h"

typedef struct {
    const char *set;
    ImageEncoding encoding;
    bool as_gray;           /* converts color to its luminance */
    bool append;            /* the set may exist, and gain stimuli */
    const char *conversion; /* stored in place of what image_read reports, unless NULL */
} ImportOptions;

typedef struct {
    int added_count;
    int present_count; /* entries that the set already had */
    int color_count;   /* entries in color, or with transparency */
    int clipped_count; /* of those, the ones with colors outside the gamut of sRGB */
} ImportResult;

/* Stores all entries or none, in one transaction. Importing the same entries again changes nothing.
 * Decodes on all threads. */
bool stimuli_import(Study *study, const Manifest *manifest, const ImportOptions *options,
                    ImportResult *result, GError **error);
