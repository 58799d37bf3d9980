#include "session/trial_builder.h"

#include "base/random_streams.h"
#include "protocol/showable.h"

#include <math.h>

/* A stimulus that makes up for a void trial has not been checked, and may prove unfit. */
enum { MAX_REPLACEMENT_COUNT = 100 };

typedef struct {
    BuiltTrial *trial;
    TrialScheduler *scheduler;
    TrialLoader *loader;
    const Slot *slot;
    Sampler sampler;
} Builder;

void built_trial_clear(BuiltTrial *trial)
{
    stimulus_free(trial->stimulus);
    json_decref(trial->fields);
    json_decref(trial->variables);
    *trial = (BuiltTrial){};
}

static bool load_stimulus(Builder *self, GError **error)
{
    BuiltTrial *trial = self->trial;
    stimulus_free(trial->stimulus);
    trial->stimulus = stimuli_load(self->scheduler->study, trial->metadata.stimulus, error);
    if (!trial->stimulus)
        return false;
    TrialInputs inputs = {.stimulus = trial->stimulus,
                          .stimulus_id = trial->metadata.stimulus,
                          .draw = {.seed = self->slot->seed,
                                   .session_seed = self->scheduler->seed,
                                   .slot_index = trial->metadata.slot - 1},
                          .fields = trial->fields,
                          .observer_number = self->scheduler->session->observer_number};
    if (!self->scheduler->spec->repeats)
        return trial_loader_begin(self->loader, &inputs, error);
    inputs.variables = self->slot->variables;
    inputs.images = self->slot->images;
    inputs.image_count = self->slot->image_count;
    return trial_loader_restore(self->loader, &inputs, error);
}

static bool resolve_trial(Builder *self, GError **error)
{
    BuiltTrial *trial = self->trial;
    /* What an external program chose has not been checked before the session. */
    ResolveMode mode = self->scheduler->external ? RESOLVE_CHECKED : RESOLVE_ANY_ROUNDING;
    const Resolver *resolver =
        trial_loader_resolve(self->loader, trial->metadata.stimulus_seed, mode, error);
    trial->resolver = resolver;
    trial->spec = resolver ? &resolver->spec : NULL;
    return resolver != NULL;
}

static bool resolve_at_level(Builder *self, double level, GError **error)
{
    return protocol_set_level(self->scheduler->protocol, level, error) &&
           resolve_trial(self, error);
}

static int compare_distances(const void *first, const void *second, void *level)
{
    double a = fabs(*(const double *)first - *(const double *)level);
    double b = fabs(*(const double *)second - *(const double *)level);
    return (a > b) - (a < b);
}

static bool choose_level(Builder *self, const Track *track, GError **error)
{
    const Procedure *procedure = track_get_procedure(track);
    g_autoptr(GArray) showable = NULL;
    if (!trial_loader_list_levels(self->loader, procedure, &showable, error))
        return false;
    if (showable && showable->len == 0)
        return procedure_check_levels(procedure, showable, error);
    double level = track_choose_level(track, showable);
    g_autoptr(GError) failure = NULL;
    if (resolve_at_level(self, level, &failure))
        return true;
    /* Only a spread of the levels was checked before the session, but that includes both ends. */
    g_autoptr(GArray) alternatives = procedure_list_levels(procedure, showable);
    g_array_sort_with_data(alternatives, compare_distances, &level);
    for (unsigned i = 0; i < alternatives->len; i++)
        if (resolve_at_level(self, g_array_index(alternatives, double, i), NULL))
            return true;
    return error_propagate(error, g_steal_pointer(&failure));
}

/* The fields in which the chosen stimulus must equal the planned one, and then "level". */
static GPtrArray *list_matched_fields(const StimulusSource *source, const Stimulus *planned)
{
    GPtrArray *fields = g_ptr_array_new();
    const SessionSpec *spec = source->spec;
    const char *const *lists[] = {spec->balance, spec->tracks_by, spec->order.blocks_by,
                                  spec->order.limited_columns};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (const char *const *name = lists[i]; *name; name++)
            if (!g_str_equal(*name, "level") && stimulus_source_get_value(source, planned, *name))
                g_ptr_array_add(fields, (char *)*name);
    g_ptr_array_add(fields, "level");
    g_ptr_array_add(fields, NULL);
    return fields;
}

static bool choose_stimulus_by_level(Builder *self, const Track *track, GError **error)
{
    const StimulusSource *source = self->scheduler->source;
    const Stimulus *planned = self->trial->stimulus;
    TrialMetadata *metadata = &self->trial->metadata;
    g_autoptr(GPtrArray) fields = list_matched_fields(source, planned);
    const Pool *pool = pool_cache_get(self->scheduler->pools, source->set_name,
                                      (const char *const *)fields->pdata, error);
    if (!pool)
        return false;
    int level_index = (int)fields->len - 2;
    g_autofree const char **values = g_new0(const char *, fields->len);
    for (int i = 0; i <= level_index; i++) {
        const char *value = g_str_equal(fields->pdata[i], "target")
                                ? planned->target
                                : stimulus_source_get_value(source, planned, fields->pdata[i]);
        values[i] = value ? value : "";
    }
    g_auto(PoolLevels) levels = pool_list_levels(
        pool, values, level_index, self->sampler.reuse ? NULL : self->sampler.exposures);
    /* With no level left, sampling the planned one's stratum reports the shortage. */
    if (levels.numbers->len > 0) {
        const Procedure *procedure = track_get_procedure(track);
        g_autoptr(GArray) in_range = procedure_filter_levels(procedure, levels.numbers);
        double level = track_choose_level(track, in_range->len ? in_range : levels.numbers);
        values[level_index] =
            levels.texts->pdata[procedure_find_nearest(procedure, levels.numbers, level)];
    }
    g_strlcpy(metadata->level, values[level_index], sizeof metadata->level);
    if (source->spec->conditions)
        metadata->stimulus = pool_sample_matching(pool, values, &self->sampler.random);
    else if (!pool_sample_stratum(pool, values, &self->sampler, &metadata->stimulus, error))
        return false;
    return load_stimulus(self, error) && resolve_trial(self, error);
}

static bool build_trial(Builder *self, GError **error)
{
    TrialScheduler *scheduler = self->scheduler;
    BuiltTrial *trial = self->trial;
    if (!load_stimulus(self, error))
        return false;
    if (scheduler->spec->procedure_count == 0)
        return resolve_trial(self, error);
    const Track *track = adaptive_controller_choose_track(scheduler->controller, &trial->metadata);
    trial->procedure = track_get_procedure(track);
    return scheduler->source->selects_by_level ? choose_stimulus_by_level(self, track, error)
                                               : choose_level(self, track, error);
}

/* The observer may have seen the void trial's image, so its slot gets another. */
static bool build_make_up_trial(Builder *self, GError **error)
{
    TrialScheduler *scheduler = self->scheduler;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)scheduler->spec->balance);
    g_strv_builder_addv(builder, (const char **)scheduler->spec->order.limited_columns);
    g_auto(GStrv) fields = g_strv_builder_end(builder);
    const Pool *pool = pool_cache_get(scheduler->pools, scheduler->source->set_name,
                                      (const char *const *)fields, error);
    for (int attempt = 1; pool; attempt++) {
        if (!pool_sample_replacement(pool, &self->trial->metadata.stimulus, &self->sampler, error))
            return false;
        if (attempt == MAX_REPLACEMENT_COUNT)
            return build_trial(self, error);
        if (build_trial(self, NULL))
            return true;
    }
    return false;
}

bool trial_build_next(BuiltTrial *trial, TrialScheduler *scheduler, TrialLoader *loader,
                      GError **error)
{
    const SessionSpec *spec = scheduler->spec;
    built_trial_clear(trial);
    trial->metadata = scheduler_get_next_trial(scheduler);
    trial->fields = scheduler_build_fields(scheduler, trial->metadata.slot);
    Builder builder = {
        .trial = trial,
        .scheduler = scheduler,
        .loader = loader,
        .slot = &scheduler->session->slots[trial->metadata.slot - 1],
        .sampler = {.exposures = scheduler->exposures,
                    .reuse = spec->reuse,
                    .random = random_stream(trial->metadata.seed, STREAM_MAKEUP_TRIAL, 0)},
    };
    bool keeps_stimulus = spec->repeats || spec->conditions || scheduler->source->selects_by_level;
    bool is_built = builder.slot->attempts == 0 || keeps_stimulus
                        ? build_trial(&builder, error)
                        : build_make_up_trial(&builder, error);
    if (!is_built && scheduler->external) {
        external_procedure_reject_answer(scheduler->external, trial->metadata.slot, error);
        return false;
    }
    if (!is_built) {
        g_prefix_error(error, "session '%s', trial %d: ", spec->name, trial->metadata.number);
        error_append(error, "\n%s", SCHEDULER_ABANDON_ADVICE);
        return false;
    }
    const char *external_level = json_get_string(trial->fields, "level");
    if (external_level && *external_level) {
        trial->metadata.track = "external";
        g_strlcpy(trial->metadata.level, external_level, sizeof trial->metadata.level);
    }
    trial->variables = trial_loader_describe(loader, &trial->metadata);
    trial->metadata.variables = trial->variables;
    return true;
}
