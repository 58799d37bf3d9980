/* What the analyses need to know of each session's design, from the protocol text that was stored
 * with it. Only the few settings concerned are read, so a text that today's protocol checks would
 * refuse can still be analyzed. */
#pragma once

#include "analysis/protocol_outline.h"
#include "math/inference.h"
#include "store/study.h"

typedef struct SessionDesign SessionDesign;

/* One entry of a protocol's `sessions`. The sessions of one `count` share it. */
struct SessionDesign {
    const char *name; /* without the number that `count` appends */
    bool has_count;
    const ProtocolOutline *outline;
    const char *trial_kind;          /* "" if the protocol has only one */
    const SessionDesign *first_pass; /* the entry that `repeats` leads back to, or this one */
    bool has_random_pixels;          /* its trials show noise or jiggle */
    const char *const *tabulate;     /* the protocol's fields, in lower case; NULL-terminated */
    const char *const *tracks_by;    /* likewise */
    GHashTable *procedures;          /* private */
};

typedef struct SessionDesigns SessionDesigns;

/* Of one observer's sessions or, for NULL, everyone's. Errors are left in the study. */
SessionDesigns *session_designs_load(Study *study, const char *observer);
void session_designs_free(SessionDesigns *designs);

/* Never NULL: a session that its protocol does not list gets a design of its own. The result
 * belongs to `designs`. */
const SessionDesign *session_designs_find(SessionDesigns *designs, const char *observer,
                                          const char *protocol, int session_number,
                                          const char *session_name);

/* The list of its trial's phases, which may be absent. */
ConfigNode session_design_get_phases(const SessionDesign *design);

/* A procedure's `axis`. */
typedef enum {
    LEVEL_AXIS_UNSPECIFIED, /* logarithmic if the levels allow it */
    LEVEL_AXIS_DECIBELS,
    LEVEL_AXIS_SIGNED,
} LevelAxis;

typedef struct {
    bool is_adaptive;
    LevelAxis axis;
    bool is_logarithmic;      /* by its `axis` or its `factor`, which matters for a PSE */
    const char *pse_response; /* case-folded: the response whose PSE it seeks; or NULL */
    Interval range;           /* NAN if it has none */
    double slope; /* the geometric mean of its `slopes`, or NAN if the protocol gives none */
} ProcedureDesign;

/* Of a track, which may be NULL. */
ProcedureDesign session_design_get_procedure(const SessionDesign *design, const char *track);
