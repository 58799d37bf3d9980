/* What a file of readings may state in "# name: value" lines. */
#pragma once

#include "base/error.h"

/* Each text is NULL if unstated. */
typedef struct {
    char *monitor, *mode, *instrument, *date;
    char *eye; /* "left" or "right", if the readings are of that eye's view alone */
    bool synthetic;
} Provenance;

Provenance provenance_copy(const Provenance *provenance);
void provenance_clear(Provenance *provenance);

/* The caller clears *provenance, also after an error. */
bool provenance_parse(const char *text, Provenance *provenance, GError **error);

/* Appends the lines of a measurement, which states a monitor, mode, instrument and date. */
void provenance_format(const Provenance *provenance, GString *text);

/* `text` without the lines that name the monitor and the instrument. The caller frees it. */
char *provenance_remove_names(const char *text);
