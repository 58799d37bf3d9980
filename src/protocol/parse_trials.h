/* Compiles the phases of trials, and their feedback. */
#pragma once

#include "protocol/spec.h"

/* Both need the items. */
void parse_trial_kinds(Protocol *protocol, ConfigNode kinds);
void parse_feedback(Protocol *protocol, ConfigNode feedback);

/* A kind of trial whose one phase shows that list of items. */
TrialKind *parse_page_items(Protocol *protocol, ConfigNode show);
