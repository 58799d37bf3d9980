/* Compiles the responses of a kind of trial. Errors go to protocol->document. */
#pragma once

#include "protocol/spec.h"

/* The top-level `keys`, which may be absent. */
void parse_top_level_keys(Protocol *protocol, ConfigNode keys);

/* After the kind's phases, whose list is `phases`. Sets its responses and their windows. */
void parse_responses(Protocol *protocol, TrialKind *kind, ConfigNode phases);

/* A new array of the distinct keys, as int, that the protocol's responses name. */
GArray *protocol_list_keys(const Protocol *protocol);
