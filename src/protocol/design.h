/* The compiled settings of docs/designs.md: how often and in which order trials come, what is
 * counterbalanced, and the program that may choose them. Names of columns are case-folded. */
#pragma once

#include "protocol/counterbalance.h"
#include "protocol/page_spec.h"

typedef struct {
    const double *weights; /* of each condition, or NULL */
    bool is_sequential;
    FieldList limited_columns;
    int max_runs[PROTOCOL_MAX_LISTED_FIELDS]; /* for each of those */
    FieldList blocks_by;
    bool has_sequential_blocks;
    CounterbalanceMethod block_counterbalance;
    PageList block_instructions;
} OrderSettings;

/* `method: external`. */
typedef struct {
    const char *const *argv; /* NULL if the session has no such procedure */
    double timeout_ms;
} ExternalCommand;

/* Consecutive sessions that move together. */
typedef struct {
    int first, count;
} SessionGroup;

/* What is counterbalanced for the whole protocol. Blocks are so for each session. */
typedef struct {
    CounterbalanceFactor keys, sessions;
    SessionGroup *session_groups; /* [sessions.item_count], in the file's order */
    bool is_used;                 /* for those two, or for any session's blocks */
} ProtocolCounterbalance;
