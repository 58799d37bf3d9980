/* Writes CSV (RFC 4180, UTF-8, "\n") in which users' text stays text in a spreadsheet. Each call
 * appends a cell and its comma; csv_end_row turns the last comma into a line end. */
#pragma once

#include <glib.h>

/* NULL is an empty cell. Text that a spreadsheet would evaluate gets a guard, a leading apostrophe;
 * numbers such as -0.25 do not. */
void csv_add_text(GString *csv, const char *text);

/* With 8 significant digits; one that is not finite is an empty cell. */
void csv_add_number(GString *csv, double value);
void csv_end_row(GString *csv);
void csv_add_row(GString *csv, const char *const *cells, int count);

bool csv_needs_guard(const char *text);

/* The text that csv_add_text was given, from the cell that it wrote. Points into `cell`. */
const char *csv_strip_guard(const char *cell);
