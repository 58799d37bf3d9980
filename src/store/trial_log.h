/* Reads trials back, as the rows of the views trial_log, flip_log and key_log. */
#pragma once

#include "store/study.h"
#include "store/trial_columns.h"

typedef struct {
    const char *observer; /* NULL for all; a simulated or demo one needs no `all` */
    bool all;             /* adds practice, void, excluded, simulated and demo trials */
    const char *protocol; /* NULL for all */
    /* A number, or a name, which may lack the number that `count` adds; NULL for all. */
    const char *session;
    int first_trial; /* of each session, for trial_log_scan; 0 for all */
} TrialFilter;

/* `cells` are texts or NULL, valid during the call. Returning false stops the scan. */
typedef bool (*TrialRowVisitor)(void *context, const char *const *cells, int count);

/* The columns of trial_log_scan: TRIAL_COLUMNS, then those of the responses, then the fields of the
 * manifests and conditions, then the variables; with filter->protocol, only those of that protocol.
 * A new array of LogColumn, whose names are distinct and owned by the study. */
GArray *trial_log_list_columns(Study *study, const TrialFilter *filter);

/* Visits the header, then each trial in order of observer, protocol, session and trial. The scan
 * reads one snapshot, in bounded memory. It records ERROR_NOT_FOUND if the filter names what the
 * study does not have. */
void trial_log_scan(Study *study, const TrialFilter *filter, TrialRowVisitor visit, void *context);

typedef enum {
    TRIAL_EVENTS_FLIPS,
    TRIAL_EVENTS_KEYS,
    TRIAL_EVENTS_RESPONSES,
    TRIAL_EVENTS_HOLDS,
    TRIAL_EVENTS_FRAMES,
    TRIAL_EVENTS_SOUNDS,
    TRIAL_EVENTS_GAZE,
    TRIAL_EVENTS_MARKERS,
    TRIAL_EVENTS_SCANNER, /* of the whole sittings */
} TrialEventKind;

/* The same for the flips, the key events and so on of those trials. */
void trial_log_scan_events(Study *study, const TrialFilter *filter, TrialEventKind kind,
                           TrialRowVisitor visit, void *context);

/* How many trials the filter would select with `all`. */
int64_t trial_log_count(Study *study, const TrialFilter *filter);
