#pragma once

#include "protocol/spec.h"

/* Compiles `simulated_observer`, after the kinds of trial. Errors go to protocol->document. */
void parse_simulation(Protocol *protocol, ConfigNode settings);
