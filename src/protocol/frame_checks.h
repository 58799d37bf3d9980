/* Refuses what a phase could not show as specified on any of its refreshes. Private to this
 * directory. Errors go to resolver->error. */
#pragma once

#include "protocol/frame_probes.h"

/* Whether the element, as its shape now is, fits on the screen and can be sampled by its pixels. */
bool element_check_geometry(const Element *element, const Phase *phase, GError **error);

/* Checks the phase's scene, and its animation at every probe. `location` is the phase's. */
void frame_checks_run(Resolver *resolver, const Phase *phase, const ProbeSpace *space,
                      const char *location);

/* "FILE:LINE:COLUMN: item 'NAME': ", with the element's index if the item has several. */
void element_prefix_error(const Element *element, GError **error);
