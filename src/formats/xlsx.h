/* Reads an Excel workbook (Office Open XML) as a table. */
#pragma once

#include "base/error.h"

/* The values of the first sheet, as new CSV text with one record for each row. Fails if that would
 * exceed `max_size` bytes. Messages start with `name`. */
char *xlsx_read_as_csv(const char *path, const char *name, size_t max_size, GError **error);
