/* Files of photometer readings, as labs save them. docs/calibration.md gives the rules. */
#pragma once

#include "calibration/reading_options.h"
#include "calibration/readings.h"

/* `name` is for messages. */
Readings *readings_parse(const char *name, const char *text, const ReadingOptions *options,
                         GError **error);

/* Reads and parses a file of at most 64 MiB. Without a stated date, the readings get the file's
 * modification time. Sets *text to the file's content, which the caller frees. */
Readings *readings_load(const char *path, const ReadingOptions *options, char **text,
                        GError **error);

/* The caller frees it. */
char *readings_format_text(const Readings *readings);

/* Reads back such text, however few its readings. They are all in `colors`, even gray ones. */
Readings *readings_parse_saved(const char *name, const char *text, GError **error);
