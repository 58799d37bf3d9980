/* An analysis's numbers: on the page, as CSV and as JSON. */
#pragma once

#include "analysis/analysis.h"
#include "report/context.h"

/* Its main table, and one for each effect. */
void analysis_add_tables(const Report *report, const Analysis *analysis);

/* Sets the keys of docs/analyses.md. */
void analysis_add_to_json(json_t *summary, const Analysis *analysis);
