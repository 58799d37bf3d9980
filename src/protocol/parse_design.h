/* Compiles the settings of protocol/design.h. Errors go to protocol->document. */
#pragma once

#include "protocol/spec.h"

/* Those of a first pass, whose source of stimuli is set. */
void parse_order(Protocol *protocol, SessionSpec *session, ConfigNode settings);

/* Once all sessions are parsed. `first_sessions` has the index of the first session of each entry
 * under `sessions`, and then their count. */
void parse_counterbalance(Protocol *protocol, ConfigNode root, const int *first_sessions);
