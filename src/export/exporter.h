/* What each export format is given, and what it provides. */
#pragma once

#include "image/image.h"
#include "store/trial_log.h"

#include <stdio.h>

/* Returns a new image of the stimulus of a trial that has no stored image. */
typedef Image *(*StimulusDrawFunction)(void *context, const char *observer, const char *protocol,
                                       int session, int trial, GError **error);

typedef struct {
    TrialFilter filter;
    const char *format; /* one of EXPORT_FORMATS */
    const char *path;   /* NULL for `stream`, which only the text formats can use */
    FILE *stream;
    bool force;
    bool with_images;                   /* for npz and mat */
    StimulusDrawFunction draw_stimulus; /* with_images needs it */
    void *draw_context;
} ExportOptions;

/* Rows of CSV, buffered. */
typedef struct RowWriter RowWriter;

typedef struct {
    Study *study; /* in a snapshot; the caller checks its recorded error */
    const ExportOptions *options;
    TrialEventKind event_kind; /* for a table of events */
    RowWriter *rows;           /* for a text format */
    const char *path; /* for the others: a temporary file or directory, which exists and is empty */
    int64_t row_count; /* which those set */
} ExportJob;

typedef bool (*ExportFunction)(ExportJob *job, GError **error);
