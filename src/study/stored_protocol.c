#include "study/stored_protocol.h"

Protocol *stored_protocol_parse(const SessionInfo *session, const SessionSpec **spec,
                                GError **error)
{
    Protocol *protocol = protocol_parse("(stored protocol)", session->protocol_text, error);
    /* Every demo is a new session of a protocol that has only one. */
    if (protocol)
        *spec = protocol_get_session(protocol, CLAMP(session->number, 1, protocol->session_count),
                                     session->observer_number);
    return protocol;
}
