/* Converts the tables of formats/schema.h to a JSON Schema (draft 7). */
#pragma once

#include "base/json.h"
#include "formats/schema.h"

/* A new object. It expects keys and words in the tables' letter case, and has no rule that relates
 * two values. */
json_t *json_schema_build(const ValueSchema *root, const char *title);
