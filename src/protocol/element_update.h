/* Computes an element's shape from its values; private to this directory. These functions allocate
 * only to set *error. After a failure the shape can still be drawn. */
#pragma once

#include "protocol/element.h"

/* Computes those parts of element->shape from the values. */
bool element_update_shape(Element *element, unsigned parts, GError **error);

/* Evaluates the dynamic values, and updates the parts that depend on them. */
bool element_advance(Element *element, const FrameVariables *variables, GError **error);
