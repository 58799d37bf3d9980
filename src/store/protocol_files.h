/* The protocol file of each session's latest sitting, which is where a report finds `analyses`. A
 * session's own protocol text lacks them. */
#pragma once

#include "store/sessions.h"

typedef struct {
    char *path; /* absolute, on the computer that ran the sitting */
    char *text;
} ProtocolFile;

void protocol_file_clear(ProtocolFile *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ProtocolFile, protocol_file_clear)

/* Within a transaction. */
void protocol_files_store(Study *study, int64_t session, const char *path, const char *text);

/* That of the latest sitting of the protocol by that kind of observer. Both members are NULL if
 * there is none. */
ProtocolFile protocol_files_load_latest(Study *study, const char *protocol, ObserverKind kind);

/* Of all sessions, each once: a new array that owns them. */
GPtrArray *protocol_files_list_paths(Study *study);

/* The distinct texts of the protocol's sessions, the latest first: a new array that owns them. */
GPtrArray *protocol_files_list_versions(Study *study, const char *protocol);
