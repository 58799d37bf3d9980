/* Whether the rig's stereo mode and encoding can show a phase; private to this directory. */
#pragma once

#include "protocol/element.h"

/* For its background and its duration. */
bool output_check_phase(const ResolverConfig *config, const Phase *phase, GError **error);

/* For the element's present shape. `image` is its source, or NULL. */
bool output_check_element(const Element *element, const Image *image, GError **error);
