/* Tables in which each row is the reading of one color: its drive levels, and its XYZ, xyY,
 * luminance or spectrum. Messages lack the file's name. Private to this directory. */
#pragma once

#include "calibration/numeric_table.h"
#include "calibration/reading_options.h"
#include "calibration/readings.h"

/* Whether some rows are of a single gun. */
bool color_table_has_guns(const NumericTable *table);

/* Appends a ColorReading for each row, and sets the column summary. */
bool color_table_extract(const NumericTable *table, const ReadingOptions *options,
                         Readings *readings, GError **error);

/* Likewise for a table of primaries, in which levels and luminances are optional. */
bool color_table_extract_primaries(const NumericTable *table, Readings *readings, GError **error);

/* Likewise for a table of readings_format_text, whose first columns are the drive levels. */
bool color_table_extract_saved(const NumericTable *table, Readings *readings, GError **error);

/* Sets *guns to 1 for each gun that a word of `name`, such as "red", "Y" or "black", names, and
 * else to 0. */
bool color_table_parse_column_name(const char *name, Vector3 *guns);
