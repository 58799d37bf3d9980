/* The fields that a trial gets from its position in the session and from its observer:
 * first_trial, trial_number, block, observer_number and key_RESPONSE. */
#pragma once

#include "base/json.h"
#include "protocol/spec.h"

typedef struct {
    int observer_number;
    int block, trial_number; /* from 1; the second counts valid trials */
    bool is_first_trial;     /* since the observer last looked away */
} DesignState;

/* A new object of texts, with those that the protocol refers to or that its analysis needs. A
 * variable, or one of the NULL-terminated `columns`, hides the field of its name. */
json_t *design_fields_build(const Protocol *protocol, const SessionSpec *spec,
                            const char *const *columns, DesignState state);

bool design_fields_need_observer_number(const Protocol *protocol);

/* Whether the protocol refers to first_trial or trial_number. */
bool design_fields_depend_on_position(const Protocol *protocol);

/* Gives the top-level responses of a resolved trial the keys that this observer has for them. */
void design_fields_assign_keys(const Protocol *protocol, int observer_number, TrialSpec *spec);
