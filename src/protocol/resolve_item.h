/* Turns items into shapes, textures and an animation; private to this directory. */
#pragma once

#include "base/random.h"
#include "protocol/resolver_types.h"

/* Adds the shown items to the phase's scene, and checks it on every refresh. Patterns and dot
 * fields take their seeds from `random`. Errors go to resolver->error. */
void resolve_items(Resolver *resolver, const PhaseSpec *phase_spec, const ShownItems *shown,
                   Phase *phase, Random *random);

/* Whether that item of the phase changes from one refresh to the next by its settings. */
bool phase_animates_item(const Phase *phase, int item_index);
