/* The JSON lines of `method: external`, which docs/designs.md describes. */
#pragma once

#include "base/json.h"
#include "session/stimulus_source.h"
#include "store/trial_log.h"

/* A new array with an object of export columns for each valid trial that the filter selects. */
json_t *external_messages_load_results(Study *study, const TrialFilter *filter);

/* A new object with the row's columns. */
json_t *external_messages_describe_condition(const StimulusSource *source,
                                             const Stimulus *stimulus);

/* A new object of texts by folded name. Sets *ends_session if the line asks for that. */
json_t *external_messages_parse_answer(const char *line, const Protocol *protocol,
                                       bool *ends_session, GError **error);
