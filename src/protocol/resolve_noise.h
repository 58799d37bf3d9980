/* Gives a pattern with filtered noise its texture; private to this directory. */
#pragma once

#include "protocol/item_scope.h"

/* After the element's shape is built. Does nothing for white noise. */
bool resolve_noise_texture(const ItemScope *scope, Element *element, GError **error);
