/* Photometer readings in memory. readings_file.h reads and writes them. */
#pragma once

#include "calibration/provenance.h"
#include "color/spectrum.h"

typedef struct {
    double level; /* drive, from 0 to 1 */
    double cd_m2; /* NAN where the cell is missing */
    int line;
    int column; /* from 1, if the file has several columns of repeats; otherwise 0 */
} Reading;

/* A reading of one gun, or of a mixture. */
typedef struct {
    Vector3 drive;      /* of each gun, from 0 to 1 */
    Light light;        /* all NAN where the reading is missing */
    Spectrum *spectrum; /* at any scale; or NULL */
    int line;
} ColorReading;

/* Either `values` or `colors` is empty. */
typedef struct {
    char *name;           /* of the file, for messages */
    GArray *values;       /* Reading, in the file's order */
    GArray *colors;       /* ColorReading, likewise */
    int other_ramp_count; /* that are validated with this one, and share its false-alarm rate */
    Provenance provenance;
    char *column_summary; /* a sentence on which columns and unit were used; NULL unless parsed */
} Readings;

/* Empty. */
Readings *readings_new(const char *name);
void readings_free(Readings *readings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Readings, readings_free)

static inline Reading *readings_get(const Readings *readings, unsigned index)
{
    return &g_array_index(readings->values, Reading, index);
}

static inline unsigned readings_count_colors(const Readings *readings)
{
    return readings->colors->len;
}

static inline ColorReading *readings_get_color(const Readings *readings, unsigned index)
{
    return &g_array_index(readings->colors, ColorReading, index);
}

/* Takes over the reading's spectrum. */
void readings_add_color(Readings *readings, ColorReading reading);

/* A reading of that gun alone at its highest measured level, or NULL. */
const ColorReading *readings_find_brightest(const Readings *readings, int gun,
                                            bool needs_chromaticity);

/* The only gun above 0, or -1. */
int drive_find_gun(Vector3 drive);
bool drive_is_gray(Vector3 drive);
bool drive_is_black(Vector3 drive);
