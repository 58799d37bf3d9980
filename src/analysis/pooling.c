#include "analysis/pooling.h"

#include <string.h>

typedef struct {
    Pooling pooling;
    bool join_repeats;
} SessionGrouping;

static void append_version_key(GString *key, const TrialRow *trial, const void *context)
{
    const Pooling *pooling = context;
    g_string_append_printf(key, "%s\n%d\n", trial->protocol,
                           pooling->versions ? 0 : trial->protocol_version);
}

GPtrArray *pooling_group_by_version(const TrialList *list, Pooling pooling)
{
    return trial_list_group(list, append_version_key, &pooling);
}

static const SessionDesign *get_design(const TrialRow *trial, bool join_repeats)
{
    return join_repeats ? trial->design->first_pass : trial->design;
}

static void append_sessions_key(GString *key, const TrialRow *trial, const void *context)
{
    const SessionGrouping *grouping = context;
    append_version_key(key, trial, &grouping->pooling);
    g_string_append_printf(key, "%s\n%d\n", trial->observer, trial->practice);
    if (grouping->pooling.sessions)
        return;
    const SessionDesign *design = get_design(trial, grouping->join_repeats);
    g_string_append(key, design->name);
    /* One version may have both `main` and `main` with a count. Across versions, names decide. */
    if (design->has_count && !grouping->pooling.versions)
        g_string_append_c(key, '\n');
}

GPtrArray *pooling_group_by_sessions(const TrialList *list, Pooling pooling, bool join_repeats)
{
    SessionGrouping grouping = {.pooling = pooling, .join_repeats = join_repeats};
    return trial_list_group(list, append_sessions_key, &grouping);
}

static void append_track_key(GString *key, const TrialRow *trial, const void *context)
{
    const Pooling *pooling = context;
    if (trial->track)
        g_string_append(key, pooling->procedures ? pooling_get_condition(trial) : trial->track);
}

GPtrArray *pooling_group_by_track(const TrialList *list, Pooling pooling)
{
    return trial_list_group(list, append_track_key, &pooling);
}

bool pooling_has_several_entries(const TrialList *list)
{
    for (unsigned i = 1; i < list->len; i++)
        if (strcmp(get_design(trial_list_get(list, i), true)->name,
                   get_design(trial_list_get(list, 0), true)->name) != 0)
            return true;
    return false;
}

const char *pooling_get_sessions_name(const TrialRow *trial, Pooling pooling, bool join_repeats)
{
    return pooling.sessions ? "all sessions" : get_design(trial, join_repeats)->name;
}

const char *pooling_get_condition(const TrialRow *trial)
{
    const char *separator = trial->track ? strstr(trial->track, ": ") : NULL;
    return separator ? separator + 2 : "";
}
