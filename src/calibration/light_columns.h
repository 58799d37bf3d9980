/* The columns of a table that hold a measured light: XYZ, xyY, a luminance, or one for each
 * wavelength. Messages lack the file's name. Private to this directory. */
#pragma once

#include "calibration/numeric_table.h"
#include "calibration/reading_options.h"
#include "calibration/readings.h"

/* Each column is NULL if the table has none. Initialize with {}. */
typedef struct {
    const NumericColumn *luminance;
    double unit_factor;                     /* to cd/m² */
    const NumericColumn *big_x, *big_z;     /* tristimulus values */
    const NumericColumn *small_x, *small_y; /* chromaticity */
    GPtrArray *radiances;                   /* const NumericColumn *, by wavelength */
    Spectrum *wavelengths;                  /* one sample for each of those */
} LightColumns;

/* With `is_relative`, luminances may have any scale, or be absent. */
bool light_columns_find(const NumericTable *table, const ReadingOptions *options, bool is_relative,
                        LightColumns *columns, GError **error);
void light_columns_clear(LightColumns *columns);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LightColumns, light_columns_clear)

/* Sets the reading's light and spectrum. A spectrum gives the color, and a luminance its scale. */
void light_columns_read(const LightColumns *columns, int row, ColorReading *reading);

/* A sentence on which columns are used. The caller frees it. */
char *light_columns_summarize(const LightColumns *columns);

/* Fails unless spectrum_is_complete. */
bool light_columns_check_wavelengths(const Spectrum *spectrum, GError **error);
