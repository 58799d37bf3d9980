/* Copies a shipped protocol for editing. */
#pragma once

#include "base/error.h"

/* Writes the shipped protocol `name` to `output_path`, and the files that it needs beside that. The
 * copy's `name` setting is that of its file, and its first line gives editors the JSON Schema.
 * Without `force`, nothing is written if any of the files exists with other contents. Returns a new
 * list of their paths, the protocol's first. */
char **protocol_copy_shipped(const char *name, const char *output_path, bool force, GError **error);

/* The first sentence of a shipped protocol's opening comment. The caller frees it. */
char *protocol_read_summary(const char *name, GError **error);
