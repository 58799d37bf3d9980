/* Keeps a report current while a session runs, without disturbing it. */
#pragma once

#include "report/report.h"

/* Lowers this process to idle priority, for the processor and the disk. It then writes the report
 * again whenever the study or a protocol's file has changed, and waits while there is nothing to
 * report, until SIGINT or SIGTERM. Returns the summary of the last report, which no longer reloads
 * itself. */
json_t *report_watch(const char *study_directory, const ReportOptions *options, GError **error);
