#include "session/protocol_check.h"

#include "base/clock.h"
#include "base/log.h"
#include "session/observer_number.h"
#include "session/session_validator.h"
#include "session/trial_order.h"

#include <math.h>

/* Of a larger set. `run` checks each image that it plans to show. */
enum { SAMPLED_IMAGE_COUNT = 1000 };

typedef struct {
    const Protocol *protocol;
    Study *study;
    const DisplayModel *display;
    PoolCache *pools;
    ProtocolReport *report;
} Checker;

/* Sums over the trials that were resolved. */
typedef struct {
    Checker *checker;
    double typical_ms, max_ms;
    int trial_count;
} DurationSums;

static SetRequirement *find_requirement(const Checker *self, const char *name)
{
    GArray *sets = self->report->sets;
    for (unsigned i = 0; i < sets->len; i++)
        if (g_str_equal(g_array_index(sets, SetRequirement, i).name, name))
            return &g_array_index(sets, SetRequirement, i);
    SetRequirement set = {.name = g_strdup(name)};
    if (self->study)
        set.present_count = stimuli_count(self->study, stimuli_find_set(self->study, name), -1);
    g_array_append_val(sets, set);
    return &g_array_index(sets, SetRequirement, sets->len - 1);
}

static void require_any_image(const Checker *self, const char *set_name)
{
    SetRequirement *set = find_requirement(self, set_name);
    set->needed_count = MAX(set->needed_count, 1);
}

static void require_random_images(const Checker *self, const Resolver *resolver)
{
    g_autoptr(GList) names = g_hash_table_get_keys(resolver->image_sets);
    names = g_list_sort(names, (GCompareFunc)g_strcmp0);
    for (const GList *name = names; name; name = name->next)
        require_any_image(self, name->data);
}

static double get_mean_frames(const Phase *phase)
{
    return (phase->min_frames + phase->max_frames) / 2.0;
}

static double get_typical_rt_ms(const ResponseSpec *response)
{
    static const double factors[] = {
        [RESPONSE_KEY] = 1,    [RESPONSE_RELEASE] = 1, [RESPONSE_HOLD] = 3, [RESPONSE_CLICK] = 3,
        [RESPONSE_SLIDER] = 5, [RESPONSE_ADJUST] = 15, [RESPONSE_TEXT] = 8, [RESPONSE_GAZE] = 1};
    return factors[response->type] * TYPICAL_RT_MS;
}

static void add_trial(void *context, const Resolver *resolver,
                      [[maybe_unused]] const Stimulus *stimulus)
{
    DurationSums *sums = context;
    const TrialSpec *spec = &resolver->spec;
    double period_ms = ns_to_ms(spec->period_ns);
    double until_answer_ms = 0;
    for (int i = 0; i < spec->phase_count; i++) {
        const Phase *phase = &spec->phases[i];
        int response = trial_spec_find_response(spec, i);
        if (response >= 0 && spec->responses[response].first_phase == i)
            until_answer_ms = get_typical_rt_ms(&spec->responses[response]);
        double mean_ms = get_mean_frames(phase) * period_ms;
        double wait_ms = phase->until_fixation ? TYPICAL_RT_MS : until_answer_ms;
        bool waits = phase->until_response || phase->until_fixation;
        double typical_ms = waits ? CLAMP(wait_ms, 0, mean_ms) : mean_ms;
        sums->typical_ms += typical_ms;
        sums->max_ms += phase->is_unlimited ? typical_ms : phase->max_frames * period_ms;
        until_answer_ms -= mean_ms;
    }
    int max_feedback_frames = 0;
    for (int i = 0; i < OUTCOME_COUNT; i++)
        max_feedback_frames = MAX(max_feedback_frames, spec->feedback[i].max_frames);
    sums->typical_ms += get_mean_frames(&spec->feedback[OUTCOME_CORRECT]) * period_ms;
    sums->max_ms += max_feedback_frames * period_ms;
    sums->trial_count++;
    require_random_images(sums->checker, resolver);
}

/* Without the set, a trial whose values come from its manifest cannot be resolved. */
static bool check_without_set(SessionValidator *validator, const StimulusSource *source,
                              GError **error)
{
    Stimulus stimulus = {.file = "", .target = source->protocol->responses[0]};
    g_autoptr(GError) failure = NULL;
    if (source->selects_by_level)
        log_warning("%s: nothing uses $level, so the manifest of '%s' needs a column 'level'.",
                    source->spec->location, source->set_name);
    if (session_validate_stimulus(validator, &stimulus, &failure))
        return true;
    if (error_get_code(failure) != ERROR_NOT_FOUND)
        return error_propagate(error, g_steal_pointer(&failure));
    log_warning("%s. Unless the manifest of '%s' has it, that will be refused.", failure->message,
                source->set_name);
    return true;
}

static bool check_trials(Checker *self, const SessionSpec *spec, DurationSums *sums, GError **error)
{
    g_autoptr(StimulusSource) source = stimulus_source_new(self->study, self->protocol, spec, NULL);
    g_autoptr(TrialLoader) loader =
        trial_loader_new(&(TrialLoaderConfig){.source = source,
                                              .pools = self->pools,
                                              .display = self->display,
                                              .allows_missing_sets = true});
    SessionValidator validator = {.loader = loader,
                                  .mode = RESOLVE_CHECKED,
                                  .checks_distinct_rows = true,
                                  .checks_simulation = true,
                                  .visit = add_trial,
                                  .context = sums};
    bool has_images = source->set && !spec->conditions;
    if (has_images && !pool_cache_get_session_pool(self->pools, source, NULL, error))
        return false;
    if (!session_validate_rows(&validator, SAMPLED_IMAGE_COUNT, error) ||
        !trial_order_check(source, error))
        return false;
    return has_images || spec->conditions || check_without_set(&validator, source, error);
}

static void add_session(const Checker *self, const SessionSpec *spec, const DurationSums *sums)
{
    double minutes_per_ms = spec->trials ? spec->trials / 60000.0 / sums->trial_count : NAN;
    SessionEstimate estimate = {.name = spec->name,
                                .trial_count = spec->trials,
                                .minutes = minutes_per_ms * sums->typical_ms,
                                .max_minutes = minutes_per_ms * sums->max_ms,
                                .may_end_early = spec->criterion.trial_count > 0};
    for (int i = 0; i < spec->procedure_count; i++)
        estimate.may_end_early |= spec->procedures[i].reversals > 0;
    g_array_append_val(self->report->sessions, estimate);
    if (spec->conditions || spec->repeats)
        return;
    if (spec->reuse)
        require_any_image(self, spec->set);
    else
        find_requirement(self, spec->set)->needed_count += MAX(spec->trials, 1);
}

static void clear_requirement(void *set)
{
    g_free(((SetRequirement *)set)->name);
}

static void log_counterbalancing(const Protocol *protocol, Study *study)
{
    const ProtocolCounterbalance *counterbalance = &protocol->counterbalance;
    if (!counterbalance->is_used)
        return;
    bool has_blocks = false;
    for (int i = 0; i < protocol->session_count; i++)
        has_blocks |= protocol->sessions[i].order.block_counterbalance != COUNTERBALANCE_NONE;
    log_info("Counterbalanced over every %ld observers:%s%s%s",
             observer_number_compute_cycle(study, protocol, NULL), has_blocks ? " blocks" : "",
             counterbalance->sessions.method ? " sessions" : "",
             counterbalance->keys.method ? " keys" : "");
}

ProtocolReport *protocol_check(const Protocol *protocol, Study *study, const DisplayModel *display,
                               GError **error)
{
    g_autoptr(ProtocolReport) report = g_new(ProtocolReport, 1);
    report->sessions = g_array_new(false, false, sizeof(SessionEstimate));
    report->sets = g_array_new(false, false, sizeof(SetRequirement));
    g_array_set_clear_func(report->sets, clear_requirement);
    g_autoptr(PoolCache) pools = pool_cache_new(study, protocol);
    Checker checker = {
        .protocol = protocol, .study = study, .display = display, .pools = pools, .report = report};
    g_autofree DurationSums *sums = g_new0(DurationSums, protocol->session_count);
    for (int i = 0; i < protocol->session_count; i++) {
        int equivalent = session_find_equivalent(protocol, i);
        sums[i].checker = &checker;
        if (equivalent == i && !check_trials(&checker, &protocol->sessions[i], &sums[i], error))
            return NULL;
        add_session(&checker, &protocol->sessions[i], &sums[equivalent]);
    }
    log_counterbalancing(protocol, study);
    return g_steal_pointer(&report);
}

void protocol_report_free(ProtocolReport *report)
{
    if (!report)
        return;
    g_array_unref(report->sessions);
    g_array_unref(report->sets);
    g_free(report);
}
