/* Compiles pages of instructions, and formats their texts. */
#pragma once

#include "protocol/spec.h"

/* One page or a list, each a text or a mapping. An absent node gives none. Errors go to
 * protocol->document. */
PageList parse_pages(Protocol *protocol, ConfigNode list);

/* The page's text for the trial whose fields are set, and for the session's score so far. If *error
 * is already set, it is kept. */
const char *page_format_text(const Protocol *protocol, const Page *page, Score score,
                             GString *buffer, GError **error);
