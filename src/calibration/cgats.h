/* The .ti3 files of ArgyllCMS and DisplayCAL. Private to this directory. */
#pragma once

#include "base/error.h"

bool cgats_is_ti3(const char *text);

/* The header and the rows of its first table, each on its original line; the caller frees it. Its
 * drive levels are percentages, and *unit_factor converts its XYZ to cd/m². */
char *cgats_extract_table(const char *text, double *unit_factor, GError **error);
