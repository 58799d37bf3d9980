/* Compiles an item's `sound`. Errors go to protocol->document. */
#pragma once

#include "protocol/spec.h"

void parse_sound(Protocol *protocol, Item *item, ConfigNode settings);

bool protocol_has_sounds(const Protocol *protocol);
