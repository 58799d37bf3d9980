#include "analysis/level_groups.h"

#include "analysis/chance.h"

void level_group_free(LevelGroup *group)
{
    if (!group)
        return;
    g_ptr_array_unref(group->trials);
    g_array_unref(group->counts);
    g_free(group);
}

static int compare_levels(const void *first, const void *second)
{
    double a = (*(const TrialRow *const *)first)->level;
    double b = (*(const TrialRow *const *)second)->level;
    return (a > b) - (a < b);
}

bool level_group_is_success(const LevelGroup *group, const TrialRow *trial)
{
    return group->pse_response ? g_strcmp0(trial->response, group->pse_response) == 0
                               : trial->correct;
}

static GArray *count_by_level(const LevelGroup *group)
{
    g_autoptr(TrialList) sorted = g_ptr_array_copy(group->trials, NULL, NULL);
    g_ptr_array_sort(sorted, compare_levels);
    GArray *counts = g_array_new(false, false, sizeof(LevelCount));
    for (unsigned i = 0; i < sorted->len; i++) {
        const TrialRow *trial = trial_list_get(sorted, i);
        if (i == 0 || trial->level != trial_list_get(sorted, i - 1)->level)
            g_array_append_vals(counts, &(LevelCount){.level = trial->level}, 1);
        proportion_add(&g_array_index(counts, LevelCount, counts->len - 1).correct,
                       level_group_is_success(group, trial));
    }
    return counts;
}

LevelGroup *level_group_new(TrialList *trials, const TrialList *alternatives,
                            const char *pse_response)
{
    const TrialRow *first = trial_list_get(trials, 0);
    LevelGroup *group = g_new(LevelGroup, 1);
    *group = (LevelGroup){
        .observer = first->observer,
        .protocol = first->protocol,
        .protocol_version = first->protocol_version,
        .sessions = first->design->name,
        .track = first->track,
        .condition = pooling_get_condition(first),
        .pse_response = pse_response,
        .chance = pse_response ? NAN : chance_estimate(trials, alternatives),
        .trials = g_ptr_array_ref(trials),
    };
    group->counts = count_by_level(group);
    return group;
}

ProcedureDesign level_group_get_procedure(const LevelGroup *group)
{
    return trial_row_get_procedure(trial_list_get(group->trials, 0));
}

bool level_group_has_log_axis(const LevelGroup *group)
{
    ProcedureDesign procedure = level_group_get_procedure(group);
    return (group->pse_response ? procedure.is_logarithmic
                                : procedure.axis == LEVEL_AXIS_UNSPECIFIED) &&
           g_array_index(group->counts, LevelCount, 0).level > 0;
}

static double compute_mean_level(const TrialList *trials)
{
    double sum = 0;
    for (unsigned i = 0; i < trials->len; i++)
        sum += trial_list_get(trials, i)->level;
    return sum / trials->len;
}

static const char *get_declared_pse_response(const TrialList *trials)
{
    return trial_row_get_procedure(trial_list_get(trials, 0)).pse_response;
}

const char *level_group_choose_pse_response(const TrialList *trials)
{
    const char *chosen = get_declared_pse_response(trials);
    if (chosen)
        return chosen;
    g_autoptr(GPtrArray) by_response = trial_list_group_by_response(trials);
    double mean_level = compute_mean_level(trials), max_covariance = -INFINITY;
    for (unsigned i = 0; i < by_response->len; i++) {
        const TrialList *group = by_response->pdata[i];
        double covariance = group->len * (compute_mean_level(group) - mean_level);
        if (covariance > max_covariance) {
            max_covariance = covariance;
            chosen = trial_list_get(group, 0)->response;
        }
    }
    return chosen;
}

/* NULL if the trials have no psychometric function. */
static LevelGroup *create_track_group(TrialList *trials, const TrialList *session_trials)
{
    g_autoptr(TrialList) scored = trial_list_filter(trials, trial_row_is_scored);
    const char *declared = get_declared_pse_response(trials);
    if (scored->len > 0 && !declared)
        return level_group_new(scored, session_trials, NULL);
    g_autoptr(GPtrArray) by_response = trial_list_group_by_response(session_trials);
    if (by_response->len != 2 && !declared)
        return NULL;
    return level_group_new(trials, session_trials, level_group_choose_pse_response(trials));
}

static void apply_pooling(LevelGroup *group, Pooling pooling)
{
    group->sessions = pooling_get_sessions_name(trial_list_get(group->trials, 0), pooling, false);
    if (pooling.versions)
        group->protocol_version = 0;
    if (pooling.procedures)
        group->track = NULL;
}

GPtrArray *level_groups_build(const TrialList *trials, Pooling pooling)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)level_group_free);
    g_autoptr(TrialList) answered = trial_list_filter(trials, trial_row_has_usable_answer);
    g_autoptr(GPtrArray) sessions = pooling_group_by_sessions(answered, pooling, false);
    for (unsigned i = 0; i < sessions->len; i++) {
        g_autoptr(TrialList) with_level =
            trial_list_filter(sessions->pdata[i], trial_row_has_level);
        g_autoptr(GPtrArray) tracks = pooling_group_by_track(with_level, pooling);
        for (unsigned j = 0; j < tracks->len; j++) {
            LevelGroup *group = create_track_group(tracks->pdata[j], sessions->pdata[i]);
            if (!group)
                continue;
            apply_pooling(group, pooling);
            g_ptr_array_add(groups, group);
        }
    }
    return groups;
}
