/* The settings of phases, responses, feedback and pages. Each list of names is in the order of its
 * enumeration. */
#pragma once

#include "protocol/schema/values.h"

/* A response's variant is its type. */
extern const ValueSchema RESPONSE_SCHEMA;
extern const ValueSchema PHASE_SCHEMA, FEEDBACK_SCHEMA, FEEDBACK_PHASE_SCHEMA, FIXATION_SCHEMA,
    KEYS_SCHEMA, SCALE_KEYS_SCHEMA, RESPONSE_MARKER_SCHEMA, PAGE_SCHEMA, PAGES_SCHEMA;

extern const char *const CLICK_MEASURE_NAMES[],
    *const KEY_EVENT_NAMES[], *const OUTCOME_NAMES[], *const RESPONSE_TYPE_NAMES[],
                                                          *const SCALE_NAMES[],
                                                              *const UNTIL_NAMES[];
