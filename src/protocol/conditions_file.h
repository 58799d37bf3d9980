/* A file of conditions, and its copy in the protocol's text. Private to this directory. */
#pragma once

#include "formats/records.h"
#include "protocol/target.h"

typedef struct {
    const char *directory, *name;
    KeyMap key_map;
    const char *target_column; /* folded; NULL if the file may have a column "target", or none */
} ConditionsFile;

/* Reads the copy in `protocol_text` if there is one. Otherwise it reads the file, and appends a
 * copy. */
Records *conditions_file_read(GString *protocol_text, const ConditionsFile *file, GError **error);
