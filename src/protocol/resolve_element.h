/* Evaluates the settings of one element; private to this directory. */
#pragma once

#include "protocol/item_scope.h"

/* Puts its shape at that index of the phase's scene, unless an earlier step of its sequence is
 * there; and, if it changes, adds it to the phase's animation. */
void resolve_element(const ItemScope *scope, int shape_index);
