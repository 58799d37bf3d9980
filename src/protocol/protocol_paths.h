/* Finds protocol files, and the files that they need. Results belong to the caller. */
#pragma once

#include "protocol/spec.h"

/* The names of the shipped protocols, in byte order. */
char **protocol_list_shipped(void);

/* Fails with ERROR_NOT_FOUND, and the nearest name, if no shipped protocol is called `name`. */
char *protocol_find_shipped(const char *name, GError **error);

/* `name` is a file, or else a shipped protocol: "arcs" or "protocols/arcs.yaml". Fails as above. */
char *protocol_find_file(const char *name, GError **error);

/* Its tables of conditions, images, fonts and sounds, and the arguments of an external procedure
 * that are files beside it. Paths are relative to the protocol's directory, or absolute. */
char **protocol_list_dependencies(const Protocol *protocol);
