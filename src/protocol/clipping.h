/* Whether shapes that add to or multiply one another stay within the display's range, on each gun
 * and for each eye. Noise counts to twice its SD. */
#pragma once

#include "protocol/resolver_types.h"

typedef struct ClippingChecker ClippingChecker;

/* For scenes whose textures are in resolver->textures. */
ClippingChecker *clipping_checker_new(Resolver *resolver);
void clipping_checker_free(ClippingChecker *checker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClippingChecker, clipping_checker_free)

bool clipping_check_scene(ClippingChecker *checker, const Scene *scene, GError **error);

/* True if the scene would pass whatever the phases of its carriers. */
bool clipping_holds_for_all_phases(ClippingChecker *checker, const Scene *scene);
