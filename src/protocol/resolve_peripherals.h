/* Resolves the phases' markers and fixation windows. Errors go to the resolver. */
#pragma once

#include "protocol/resolver_types.h"

/* After the phase's duration and `until`. */
void resolve_phase_peripherals(Resolver *resolver, const PhaseSpec *spec, Phase *phase);

/* After all phases and feedback: rejects onset markers that would come faster than the rig's pulses
 * can. */
void resolve_check_marker_intervals(Resolver *resolver);
