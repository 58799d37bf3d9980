/* A protocol's `analyses`. They are no part of the experiment, so they are parsed on their own and
 * left out of the text that identifies a version. */
#pragma once

#include "formats/config.h"
#include "protocol/analysis_spec.h"

/* Of the document with that root; NULL if it has no `analyses`. Errors go to the document. */
AnalysisList *parse_analyses(ConfigNode root);

/* Checks the analyses, and returns a new copy of the document's text without them. */
char *parse_experiment_text(ConfigNode root, const char *text);
