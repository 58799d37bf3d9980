/* What the report's sections share. Each section writes to the document and to the observers'
 * summaries, and omits what the study has no data for. */
#pragma once

#include "analysis/pooling.h"
#include "math/estimate.h"
#include "observer/fit_result.h"
#include "plot/html.h"
#include "protocol/analysis_spec.h"

enum { OBSERVERS_PER_FIGURE = 6 };

typedef struct {
    const char *code;
    TrialList *trials;  /* all of theirs */
    ObserverFits *fits; /* or NULL */
    json_t *summary;    /* their part of --json */

    /* Of any model's accuracy in the arc task, from the double pass; NAN if unknown. */
    Interval prediction_ceiling;
} ReportObserver;

typedef struct {
    Study *study;
    ReportObserver *observers;
    int observer_count;
    const TrialList *trials; /* of those observers */
    Pooling pooling;
    uint64_t seed;
    HtmlDocument *document;
    bool is_quiet; /* warnings go only to the document */

    const AnalysisList *analyses;  /* in place of the protocols' own; or NULL */
    const char *analyses_protocol; /* the one that they are for; NULL for all */
    json_t *analysis_summaries;    /* an array, for --json */
    json_t *pooled_summary;        /* an object of arrays: the results over all observers */
} Report;

/* Valid, and neither practice nor excluded. It may have timed out. */
bool report_includes_trial(const TrialRow *trial);

/* The same, and answered. */
bool report_includes_answer(const TrialRow *trial);

/* NULL if the report has no observer of that code. */
ReportObserver *report_find_observer(const Report *report, const char *code);

/* The trials by protocol and version, in that order: a new array of TrialList. */
GPtrArray *report_group_by_version(const Report *report, const TrialList *trials);

/* “detect”, followed by the version if the report has several. The caller frees it. */
char *report_format_protocol(const Report *report, const TrialRow *trial);

/* The key of a summary: `name` if `trial` is of its observer's latest version of its protocol, and
 * otherwise "name, version 1". The caller frees it. */
char *report_format_version_key(const Report *report, const char *name, const TrialRow *trial);

/* A new object of the trial's "protocol" and "protocol_version". */
json_t *report_create_protocol_summary(const TrialRow *trial);

/* Appends `summary` to the array `key` of the pooled results, which takes it over, and sets its
 * "observers". Returns it. */
json_t *report_add_pooled_summary(const Report *report, const char *key, json_t *summary,
                                  int observer_count);

/* Adds an alert, and logs it. */
void report_add_warning(const Report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A new object of "value", "low" and "high". */
json_t *report_convert_estimate(Estimate estimate);

void report_add_text_cell(const Report *report, const char *text);

/* "74.6% (73.2 to 76.0)", with the 95% interval. */
void report_add_proportion_cell(const Report *report, Proportion proportion);

/* "0.031", "< 0.001", or "none" for NAN. */
void report_add_p_cell(const Report *report, double p_value);

/* Adds a figure with the file name "stem-subject" and the caption "subject: text". */
void report_add_figure(const Report *report, const Figure *figure, const char *stem,
                       const char *subject, const char *text);
void report_add_image_grid(const Report *report, const ImageGrid *grid, const char *stem,
                           const char *subject, const char *text);

/* Each adds values with their 95% intervals. `series` has all but y and the intervals. */
void report_plot_estimates(Figure *figure, Series series, const Estimate *estimates);
void report_plot_proportions(Figure *figure, Series series, const Proportion *proportions);
