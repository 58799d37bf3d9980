/* Turns sound items into the cues of resolver->sounds; private to this directory. Errors go to the
 * resolver. */
#pragma once

#include "protocol/resolver_types.h"

enum { TRIAL_MAX_SOUNDS = 256 };

/* `phase` is one of resolver->spec's, with its duration resolved. */
void resolve_sound(Resolver *resolver, const Item *item, const Phase *phase);

/* After all phases and feedback: gives resolver->spec its cues, and rejects sounds that outlast the
 * trial or whose sum would be clipped. */
void resolve_finish_sounds(Resolver *resolver);
