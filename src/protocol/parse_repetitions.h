/* Compiles what repeats an item: in space, `array`; in time, `sequence`. Private to this directory.
 * Each returns NULL for an absent node. Call them before compiling the settings that use their
 * variables. */
#pragma once

#include "protocol/spec.h"

ArraySettings *parse_array(Protocol *protocol, const Item *item, ConfigNode node);
SequenceSettings *parse_sequence(Protocol *protocol, ConfigNode node);
