/* Compiles a protocol file, which docs/protocols.md describes. */
#pragma once

#include "protocol/spec.h"

/* `name` is a file, or else a shipped protocol: "arcs" or "protocols/arcs.yaml". */
Protocol *protocol_load(const char *name, GError **error);

/* `file_name` is for messages, and for finding files of conditions. */
Protocol *protocol_parse(const char *file_name, const char *text, GError **error);

/* Whether the protocol is the experiment that was stored with that text. Adding `analyses` may have
 * moved blank lines and comments, so a file that has them is compared without those. */
bool protocol_matches_text(const Protocol *protocol, const char *stored_text);

void protocol_free(Protocol *protocol);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Protocol, protocol_free)
