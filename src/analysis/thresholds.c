#include "analysis/thresholds.h"

#include "store/names.h"

#include <string.h>

static bool group_covers_session(const LevelGroup *group, int session_number)
{
    for (unsigned i = 0; i < group->trials->len; i++)
        if (trial_list_get(group->trials, i)->session == session_number)
            return true;
    return false;
}

static bool have_same_sessions(const LevelGroup *a, const LevelGroup *b)
{
    return a->observer == b->observer && a->protocol == b->protocol &&
           a->protocol_version == b->protocol_version && a->sessions == b->sessions;
}

static int compare_tracks(const void *first, const void *second)
{
    const LevelGroup *a = ((const ThresholdEstimate *)first)->group;
    const LevelGroup *b = ((const ThresholdEstimate *)second)->group;
    int order = strverscmp(a->condition, b->condition);
    return order ? order : g_strcmp0(a->track, b->track);
}

/* Takes ownership of `groups`. */
static Thresholds *fit_groups(GPtrArray *groups)
{
    Thresholds *thresholds = g_new(Thresholds, 1);
    ThresholdEstimate *estimates = g_new(ThresholdEstimate, groups->len);
    int count = (int)groups->len;
    *thresholds = (Thresholds){.estimates = estimates, .count = count, .groups = groups};
    for (int i = 0; i < count; i++)
        estimates[i] = (ThresholdEstimate){.group = groups->pdata[i],
                                           .fit = threshold_fit_group(groups->pdata[i])};
    for (int start = 0, end = 0; start < count; start = end) {
        while (end < count && have_same_sessions(estimates[start].group, estimates[end].group))
            end++;
        qsort(estimates + start, (size_t)(end - start), sizeof *estimates, compare_tracks);
    }
    return thresholds;
}

Thresholds *thresholds_estimate(const TrialList *trials, Pooling pooling)
{
    return fit_groups(level_groups_build(trials, pooling));
}

Thresholds *thresholds_estimate_observer(Study *study, const char *observer, const char *protocol,
                                         int session_number, GError **error)
{
    /* The protocol is selected afterwards, since a filter fails where no session has begun. */
    TrialTable *table =
        trial_table_load_study(study, &(TrialFilter){.observer = observer, .all = true}, error);
    if (!table)
        return NULL;
    g_autoptr(TrialList) trials = trial_list_from_table(table);
    const char *stored_name = names_resolve(study, NAME_OF_PROTOCOL, protocol);
    g_autoptr(TrialList) selected = g_ptr_array_new();
    for (unsigned i = 0; i < trials->len; i++)
        if (strcmp(trial_list_get(trials, i)->protocol, stored_name) == 0)
            g_ptr_array_add(selected, trials->pdata[i]);
    GPtrArray *groups = level_groups_build(selected, (Pooling){});
    for (unsigned i = groups->len; session_number != 0 && i-- > 0;)
        if (!group_covers_session(groups->pdata[i], session_number))
            g_ptr_array_remove_index(groups, i);
    Thresholds *thresholds = fit_groups(groups);
    thresholds->table = table;
    return thresholds;
}

void thresholds_free(Thresholds *thresholds)
{
    if (!thresholds)
        return;
    g_free(thresholds->estimates);
    g_ptr_array_unref(thresholds->groups);
    trial_table_free(thresholds->table);
    g_free(thresholds);
}

bool threshold_covers_session(const ThresholdEstimate *estimate, int session_number)
{
    return group_covers_session(estimate->group, session_number);
}

const char *threshold_get_track_name(const ThresholdEstimate *estimate)
{
    return estimate->group->track ? estimate->group->track : "level";
}

char *threshold_format_level(const ThresholdEstimate *estimate, double level)
{
    Interval interval = estimate->fit.function.threshold_interval;
    double resolution = fabs(level) / (interval.high - interval.low);
    int digits = (int)fmax(3, fmax(ceil(log10(fabs(level))), ceil(log10(resolution)) + 2));
    return g_strdup_printf("%.*g", MIN(digits, 15), level);
}

char *threshold_format(const ThresholdEstimate *estimate)
{
    const ThresholdFit *fit = &estimate->fit;
    const char *pse_response = estimate->group->pse_response;
    const char *noun = pse_response ? "PSE" : "threshold";
    if (fit->status != THRESHOLD_ESTIMATED)
        return g_strdup_printf("no %s: %s", noun, threshold_status_get_reason(fit->status));
    const PsychometricFit *function = &fit->function;
    g_autofree char *threshold = threshold_format_level(estimate, function->threshold);
    g_autofree char *low = threshold_format_level(estimate, function->threshold_interval.low);
    g_autofree char *high = threshold_format_level(estimate, function->threshold_interval.high);
    const TrialList *trials = estimate->group->trials;
    int first_session = trial_list_get(trials, 0)->session;
    int last_session = trial_list_get(trials, trials->len - 1)->session;

    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s %s (95%% interval %s to %s; %u trials", noun, threshold, low, high,
                    trials->len);
    if (first_session != last_session)
        g_string_append_printf(text, " of sessions %d to %d", first_session, last_session);
    if (pse_response)
        g_string_append_printf(text, "; JND %.3g", threshold_fit_get_spread(fit, JND_Z).value);
    if (function->falling)
        g_string_append_printf(text, "; %s falls with the level",
                               pse_response ? pse_response : "accuracy");
    if (fit->p_fit < THRESHOLD_POOR_FIT_P)
        g_string_append(text, "; the function fits poorly");
    g_string_append_c(text, ')');
    return g_string_free(text, false);
}

static void add_function_to_json(json_t *object, const ThresholdFit *fit)
{
    const PsychometricFit *function = &fit->function;
    const struct {
        const char *key;
        double value;
    } numbers[] = {
        {"threshold", function->threshold},
        {"low", function->threshold_interval.low},
        {"high", function->threshold_interval.high},
        {"width", function->width},
        {"guess", function->guess},
        {"lapse", function->lapse},
        {"overdispersion", function->overdispersion},
        {"p_fit", fit->p_fit},
        {"p_stable", fit->p_stable},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        json_object_set_new(object, numbers[i].key, json_real_or_null(numbers[i].value));
    if (function->shape == PSYCHOMETRIC_SYMMETRIC)
        json_object_update_new(object, json_pack("{sf sf}", "pse", function->threshold, "jnd",
                                                 threshold_fit_get_spread(fit, JND_Z).value));
    json_object_set_new(object, "logarithmic", json_boolean(function->logarithmic));
    json_object_set_new(object, "falling", json_boolean(function->falling));
}

json_t *threshold_to_json(const ThresholdEstimate *estimate)
{
    const LevelGroup *group = estimate->group;
    json_t *version = group->protocol_version ? json_integer(group->protocol_version) : json_null();
    json_t *object = json_pack("{ss so ss ss? ss}", "protocol", group->protocol, "protocol_version",
                               version, "sessions", group->sessions, "track", group->track,
                               "condition", group->condition);
    json_object_set_new(object, "trials", json_integer(group->trials->len));
    json_object_set_new(object, "chance", json_real_or_null(group->chance));
    if (group->pse_response)
        json_object_set_new(object, "pse_response", json_string(group->pse_response));
    json_object_set_new(object, "status",
                        json_string(threshold_status_get_name(estimate->fit.status)));
    if (estimate->fit.status == THRESHOLD_ESTIMATED) {
        add_function_to_json(object, &estimate->fit);
    } else {
        g_autofree char *reason = threshold_format(estimate);
        json_object_set_new(object, "refused", json_string(reason));
    }
    return object;
}

void thresholds_add_to_json(json_t *session_summary, const Thresholds *thresholds,
                            int session_number)
{
    json_t *numbers = json_object(), *details = json_object();
    for (int i = 0; i < thresholds->count; i++) {
        const ThresholdEstimate *estimate = &thresholds->estimates[i];
        if (!threshold_covers_session(estimate, session_number))
            continue;
        const char *track = threshold_get_track_name(estimate);
        json_object_set_new(details, track, threshold_to_json(estimate));
        if (estimate->fit.status == THRESHOLD_ESTIMATED)
            json_object_set_new(numbers, track, json_real(estimate->fit.function.threshold));
    }
    json_object_set_new(session_summary, "thresholds", numbers);
    json_object_set_new(session_summary, "threshold_estimates", details);
}
