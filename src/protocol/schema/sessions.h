/* The settings of sessions and their procedures. Each list of names is in the order of its
 * enumeration. */
#pragma once

#include "protocol/schema/values.h"

/* A session's variant is "repeats" or "first-pass", and a procedure's its method. */
extern const ValueSchema SESSION_SCHEMA, PROCEDURE_SCHEMA;
extern const ValueSchema STEPS_SCHEMA, CRITERION_SCHEMA, COUNTERBALANCE_SCHEMA;

/* "external" follows the values of Method. */
extern const char *const METHOD_NAMES[];
extern const char *const AXIS_NAMES[], *const COUNTERBALANCE_NAMES[],
                                           *const ORDER_NAMES[], *const SECOND_PASS_ORDER_NAMES[];
