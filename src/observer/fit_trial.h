/* A trial of a fit, with its origin. */
#pragma once

#include "image/image.h"

typedef struct {
    uint64_t sort_key; /* the trials are split in its order */
    int source_index;
    char image_hash[IMAGE_HASH_SIZE]; /* empty until it is replayed, if it has no stored image */
    int response;
    char *protocol;     /* may be NULL */
    int session, trial; /* 0 if unknown */
    int line;           /* in a log; otherwise 0 */
} FitTrial;

/* Of a GArray of FitTrial. */
static inline FitTrial *fit_trials_get(const GArray *trials, unsigned index)
{
    return &g_array_index(trials, FitTrial, index);
}

/* Orders trials as the study does, so that sorting a log's rows does not change a fit. */
static inline int fit_trial_compare_origins(const FitTrial *a, const FitTrial *b)
{
    int protocol_order =
        g_ascii_strcasecmp(a->protocol ? a->protocol : "", b->protocol ? b->protocol : "");
    if (protocol_order != 0)
        return protocol_order;
    if (a->session != b->session)
        return a->session < b->session ? -1 : 1;
    if (a->trial != b->trial)
        return a->trial < b->trial ? -1 : 1;
    return a->source_index - b->source_index;
}
