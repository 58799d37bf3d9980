/* A simulated observer's linear template, for reverse correlation. */
#pragma once

#include "protocol/resolver_types.h"

/* The template's response to the resolved trial's noise, in the SDs that white noise gives it. With
 * two samples of noise, the second's minus the first's. NAN without noise or a template.
 * `parameters` are indexed by SimulatedParameter, with lengths in pixels. */
double simulated_template_apply(const Resolver *resolver, const double *parameters);
