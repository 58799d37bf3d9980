/* Resolves a trial's responses: their windows, targets and scales. */
#pragma once

#include "protocol/resolver_types.h"

/* After the trial's phases, and which of them show the stimulus. Errors go to resolver->error. */
void resolve_responses(Resolver *resolver);

/* The scale of the response that gives `value` in that phase or feedback: the last that has begun,
 * or else the first. False if the trial has none. It may be called before resolve_responses. */
bool resolve_value_scale(Resolver *resolver, const PhaseSpec *phase, ResponseScale *scale);

/* What the trial's response of that index was resolved from. */
const ResponseSettings *resolver_get_response_settings(const Resolver *resolver, int index);
