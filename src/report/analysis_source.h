/* Where the report finds a protocol's `analyses`. */
#pragma once

#include "protocol/analysis_spec.h"
#include "report/context.h"

/* The protocol file that the study last ran, if it is still there, and otherwise the copy that was
 * stored then; so an edit takes effect without another session. The result is a new list, or NULL
 * if there are no `analyses`. `trial` is any of the protocol's. */
AnalysisList *analysis_source_load(const Report *report, const TrialRow *trial);

/* For --analyses: reads a file that has `analyses`, and may be a whole protocol. Sets *protocol to
 * a new copy of its `name`, or to NULL. */
AnalysisList *analysis_source_read_file(const char *path, char **protocol, GError **error);
