/* A second table with the colors of the guns, for readings that have only their luminances. Private
 * to this directory. */
#pragma once

#include "calibration/numeric_table.h"
#include "calibration/readings.h"

/* Whether the table has a row for each wavelength. */
bool primaries_table_has_spectra(const NumericTable *table);

/* Gives each gun's brightest readings, and black's, the colors that `text` has for them. `name` is
 * for messages. */
bool primaries_apply(const char *name, const char *text, Readings *readings, GError **error);
