/* The data of psychometric functions: answers, counted by level. */
#pragma once

#include "analysis/pooling.h"

typedef struct {
    double level;
    Proportion correct; /* or the share of the group's `pse_response` */
} LevelCount;

/* The trials of one function. Its texts belong to the table. */
typedef struct {
    const char *observer, *protocol;
    int protocol_version;  /* 0 if versions are pooled */
    const char *sessions;  /* their name, without the number that `count` appends */
    const char *track;     /* NULL if the levels come from a manifest, or procedures are pooled */
    const char *condition; /* the values of `tracks_by`, or "" */
    const char *pse_response; /* whose share the function describes; NULL for accuracy */
    double chance;            /* as chance_estimate gives it */
    TrialList *trials;
    GArray *counts; /* LevelCount, by ascending level */
} LevelGroup;

/* Whether the trial counts toward the function's proportion. */
bool level_group_is_success(const LevelGroup *group, const TrialRow *trial);

/* Of answered trials with numeric levels, which may be of any tracks. `alternatives` are as the
 * `session_trials` of chance_estimate. */
LevelGroup *level_group_new(TrialList *trials, const TrialList *alternatives,
                            const char *pse_response);
void level_group_free(LevelGroup *group);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LevelGroup, level_group_free)

/* Whether its levels are positive, and their ratios are what matters. */
bool level_group_has_log_axis(const LevelGroup *group);

/* Of its first trial. */
ProcedureDesign level_group_get_procedure(const LevelGroup *group);

/* The response whose PSE the trials' procedure seeks or, failing that, the one whose share rises
 * most with the level. The trials are answered, and there is at least one. */
const char *level_group_choose_pse_response(const TrialList *trials);

/* Returns a new array of LevelGroup *, of those `trials` of a study that are valid, answered and
 * not excluded, and have a numeric level. Trials without a right answer give a PSE if there are
 * two responses, and otherwise no function. The table must outlive it. */
GPtrArray *level_groups_build(const TrialList *trials, Pooling pooling);
