/* The number by which an observer's blocks, sessions and keys are counterbalanced. It is stored
 * with their sessions, so it stays theirs in every copy of the study. */
#pragma once

#include "protocol/spec.h"
#include "store/sessions.h"

/* After so many observers, all combinations of the orders have come equally often. `study` and
 * `code` may be NULL; the blocks of a set of images that is not found count as one order. */
int64_t observer_number_compute_cycle(Study *study, const Protocol *protocol, const char *code);

/* The number for an observer who has none in this protocol; 0 if the protocol needs none. It gives
 * one of the orders that the fewest observers of that kind have. Among those, it prefers the number
 * that the code ends with, so that rigs which share out the codes share out the orders too. */
int observer_number_choose(Study *study, const Protocol *protocol, const char *code,
                           ObserverKind kind);
