/* Which trials an analysis covers, and how it reads their fields. Private to this directory. */
#pragma once

#include "analysis/analysis.h"

/* A field that the log lacks: the name of the entry of `sessions`, with its second passes. */
#define SESSIONS_FIELD "sessions"

/* The column that holds a field in some of the input's trials. Fails with ERROR_NOT_FOUND. */
const char *selection_find_column(const Analysis *analysis, const char *field, GError **error);

/* NULL for an empty cell. */
const char *selection_get_text(const Analysis *analysis, const TrialRow *trial, const char *column);

/* NAN for NULL or a word. */
double selection_parse_number(const char *text);

/* `column` is that of the filter's field. */
bool selection_passes_filter(const Analysis *analysis, const TrialRow *trial,
                             const AnalysisFilter *filter, const char *column);

/* Sets analysis->rows to copies of the input's trials, with the spec's response and level. */
bool selection_copy_trials(Analysis *analysis, GError **error);

/* Sets analysis->trials to those of analysis->rows that pass `where`. */
bool selection_apply_filters(Analysis *analysis, GError **error);

/* Narrows analysis->trials. */
void selection_keep(Analysis *analysis, TrialPredicate predicate);

/* Whether `by` or `where` names the field. */
bool selection_mentions_field(const AnalysisSpec *spec, const char *field);

/* Returns "Tilt" of "Tilt (deg)", and sets *unit to "deg"; or to NULL if there is none. */
const char *selection_split_label(const Analysis *analysis, const char *label, const char **unit);

/* For an axis: the spec's label of the field, or else its name. Sets *unit, which may be NULL. */
const char *selection_get_label(const Analysis *analysis, const char *field, const char **unit);
