/* The kinds of value that several parts of a protocol have. A TEMPLATE_ one may also be a field or
 * an expression. */
#pragma once

#include "formats/schema.h"

extern const ValueSchema TEMPLATE_NUMBER, TEMPLATE_FRACTION, TEMPLATE_BOOLEAN, TEMPLATE_LENGTH,
    TEMPLATE_DURATION, POSITION_SCHEMA, SIZE_SCHEMA, COLOR_SCHEMA, TEXT_MAPPING_SCHEMA;

extern const ValueSchema VARIABLE_SCHEMA, VARIABLES_SCHEMA;
extern const char *const VARIABLE_KIND_NAMES[]; /* by VariableKind */

#define TEMPLATE_WORD(list) SCHEMA(.scalar = SCALAR_WORD, .words = (list), .takes_fields = true)
