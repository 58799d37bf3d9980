/* Compiles an item's `gabor`, `noise` and `dot_field`; private to this directory. */
#pragma once

#include "protocol/spec.h"

/* Each takes the item's mapping. */
void parse_pattern(Protocol *protocol, Item *item, ConfigNode settings);
void parse_dot_field(Protocol *protocol, Item *item, ConfigNode settings);
