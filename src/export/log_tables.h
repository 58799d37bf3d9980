/* The logs as CSV, and the dictionary of the trial log's columns. */
#pragma once

#include "export/exporter.h"

bool export_csv(ExportJob *job, GError **error);
bool export_events(ExportJob *job, GError **error);
bool export_dictionary(ExportJob *job, GError **error);
