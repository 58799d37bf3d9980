/* A behavioral data set of BIDS 1.11: a file of events for each sitting, since each has its own
 * clock. */
#pragma once

#include "export/exporter.h"

bool export_bids(ExportJob *job, GError **error);
