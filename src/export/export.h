/* Writes trials for other programs. docs/data.md describes the formats. */
#pragma once

#include "export/exporter.h"

/* The names in export.c's table of exporters. */
#define EXPORT_FORMATS                                                                             \
    "csv dictionary npz mat bids psignifit flips keys responses holds frames sounds gaze markers " \
    "scanner"

typedef struct {
    int64_t row_count;
    bool rows_are_trials;
    int64_t omitted_count; /* trials that filter.all would add */
} ExportSummary;

/* A file or directory appears whole or not at all. */
bool export_trials(Study *study, const ExportOptions *options, ExportSummary *summary,
                   GError **error);
