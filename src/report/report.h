/* The analyses of a study, as one HTML file. docs/report.md gives their methods. */
#pragma once

#include "analysis/pooling.h"

typedef struct {
    const char *observer;    /* NULL for all the real ones or, if there are none, the simulated */
    bool simulated;          /* selects those, even if there are real ones */
    const char *output_path; /* NULL for report.html in the study, which may be replaced */
    const char *figure_directory; /* receives each figure's files too; or NULL */
    bool force;                   /* replaces existing files */
    Pooling pooling;
    uint64_t seed;             /* of the permutation tests */
    const char *analyses_path; /* a file whose `analyses` replace the protocols' own; or NULL */

    /* For report/watch.h. */
    int reload_interval_ms; /* if not 0, the page is a draft: it reloads itself, and is not synced
                             */
    bool is_rewrite;        /* this process wrote the file that is there */
} ReportOptions;

/* Returns every statistic of the document by observer, as --json prints it. */
json_t *report_write(Study *study, const ReportOptions *options, GError **error);
