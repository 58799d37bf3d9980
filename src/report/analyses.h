/* The analyses that a protocol lists or, failing that, those that suit it. */
#pragma once

#include "report/context.h"

/* `trials` are all of one version of a protocol. Also appends to report->analysis_summaries. */
void report_add_analyses(const Report *report, const TrialList *trials);
