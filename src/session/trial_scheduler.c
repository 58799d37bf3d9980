#include "session/trial_scheduler.h"

#include "base/log.h"
#include "base/random_streams.h"
#include "base/text.h"
#include "session/design_fields.h"
#include "session/listed_sampling.h"
#include "session/observer_number.h"
#include "store/protocol_files.h"

#include <string.h>

static ExposureCounts *count_exposures(GArray *images)
{
    ExposureCounts *counts = exposure_counts_new();
    for (unsigned i = 0; i < images->len; i++)
        exposure_counts_add(counts, g_array_index(images, int64_t, i));
    g_array_unref(images);
    return counts;
}

/* Where a procedure chooses the image, a slot's planned one only stands for its condition, and is
 * not used up. */
static void load_exposures(TrialScheduler *self)
{
    self->exposures = count_exposures(
        self->source->selects_by_level
            ? observers_list_shown_images(self->study, self->observer_id, self->protocol->name)
            : observers_list_assigned_images(self->study, self->observer_id));
}

static GArray *sample_stimuli(TrialScheduler *self, const StimulusSource *source,
                              ExposureCounts *exposures, GError **error)
{
    const SessionSpec *spec = source->spec;
    Pool *pool = pool_cache_get_session_pool(self->pools, source, NULL, error);
    if (!pool)
        return NULL;
    g_autoptr(GArray) no_exposures = exposure_counts_new();
    Sampler sampler = {.exposures = spec->conditions ? no_exposures : exposures,
                       .reuse = spec->reuse,
                       .random = random_stream(self->seed, STREAM_SESSION_PLAN, 0)};
    SampleRequest request = {.trial_count = spec->trials, .repetitions = spec->repetitions};
    GArray *stimuli = spec->order.weights || spec->order.is_sequential
                          ? listed_sampling_draw(source, &sampler, error)
                          : pool_sample_balanced(pool, request, &sampler, error);
    if (!stimuli)
        g_prefix_error(error, "%s: session '%s', set '%s': ", spec->location, spec->name,
                       spec->set);
    return stimuli;
}

static bool plan_first_pass(TrialScheduler *self, ExposureCounts *exposures, GError **error)
{
    g_autoptr(GArray) stimuli = sample_stimuli(self, self->source, exposures, error);
    if (!stimuli)
        return false;
    Session *session = self->session;
    session->slot_count = (int)stimuli->len;
    session->slots = g_new(Slot, session->slot_count);
    for (int i = 0; i < session->slot_count; i++)
        session->slots[i] =
            (Slot){.stimulus = g_array_index(stimuli, int64_t, i),
                   .seed = random_derive_seed(self->seed, STREAM_SLOT, (uint64_t)i)};
    return true;
}

static bool load_first_pass(TrialScheduler *self, GError **error)
{
    const SessionSpec *spec = self->spec;
    self->first_pass =
        sessions_load(self->study, self->observer_id, self->protocol->name, spec->repeats);
    if (self->first_pass || !study_check_error(self->study, error))
        return self->first_pass != NULL;
    return fail_with_code(error, ERROR_NOT_FOUND, "%s: this observer has run no session '%s'",
                          spec->location, spec->repeats);
}

/* Gives each slot what the first pass drew for the slot of the same seed. */
static void link_to_first_pass(TrialScheduler *self)
{
    const Session *first = self->first_pass;
    g_autoptr(GHashTable) by_seed = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (Slot *slot = first->slots; slot < first->slots + first->slot_count; slot++)
        g_hash_table_insert(by_seed, &slot->seed, slot);
    Session *session = self->session;
    for (Slot *slot = session->slots; slot < session->slots + session->slot_count; slot++) {
        const Slot *original = g_hash_table_lookup(by_seed, &slot->seed);
        if (!original)
            continue;
        slot->stimulus_seed = original->stimulus_seed;
        slot->variables = original->variables;
        slot->images = original->images;
        slot->image_count = original->image_count;
    }
}

static void plan_second_pass(TrialScheduler *self)
{
    const Session *first = self->first_pass;
    Session *session = self->session;
    session->slots = g_new(Slot, first->slot_count);
    for (const Slot *slot = first->slots; slot < first->slots + first->slot_count; slot++)
        if (slot->filled)
            session->slots[session->slot_count++] =
                (Slot){.stimulus = slot->stimulus, .seed = slot->seed};
    Random random = random_stream(self->seed, STREAM_SESSION_PLAN, 0);
    if (!self->spec->same_order)
        random_shuffle(&random, session->slots, (size_t)session->slot_count, sizeof(Slot));
}

/* Samples them without keeping the result. */
static bool check_later_stimuli(TrialScheduler *self, ExposureCounts *exposures, GError **error)
{
    const Protocol *protocol = self->protocol;
    for (int number = self->session->number + 1; number <= protocol->session_count; number++) {
        const SessionSpec *spec =
            protocol_get_session(protocol, number, self->session->observer_number);
        if (spec->repeats || spec->conditions)
            continue;
        g_autoptr(StimulusSource) source =
            stimulus_source_new(self->study, protocol, spec, self->observer->code);
        g_autoptr(GArray) stimuli = sample_stimuli(self, source, exposures, error);
        if (!stimuli)
            return false;
    }
    return true;
}

/* Real observers are held to the newest text that any of them has run, and simulated ones to their
 * own. */
static bool check_version(const TrialScheduler *self, const Session *last, GError **error)
{
    const ObserverConfig *observer = self->observer;
    const Protocol *protocol = self->protocol;
    g_autofree char *current = NULL;
    if (observer->kind == OBSERVER_REAL)
        current = sessions_get_latest_protocol_text(self->study, protocol->name);
    else if (observer->kind == OBSERVER_SIMULATED && last)
        current = g_strdup(last->protocol_text);
    if (!current || protocol_matches_text(protocol, current))
        return true;
    g_autofree char *difference = text_diff_lines(current, protocol->text);
    if (observer->accepts_new_version) {
        log_info("The protocol '%s' is stored as a new version:\n%s", protocol->name, difference);
        return true;
    }
    return fail_with_code(error, ERROR_CONFLICT,
                          "the protocol '%s' has been edited since %s last session:\n%s\nRestore "
                          "it or, to continue with the new text as a new version, add --override "
                          "protocol",
                          protocol->name,
                          observer->kind == OBSERVER_REAL ? "the study's" : "this observer's",
                          difference);
}

/* A version is identified by its text, so one that the study has already is stored as it was. */
static char *copy_version_text(const TrialScheduler *self)
{
    g_autoptr(GPtrArray) texts = protocol_files_list_versions(self->study, self->protocol->name);
    for (unsigned i = 0; i < texts->len; i++)
        if (protocol_matches_text(self->protocol, texts->pdata[i]))
            return g_ptr_array_steal_index(texts, i);
    return g_strdup(self->protocol->text);
}

static Session *create_session(const TrialScheduler *self, const Session *last, int observer_number)
{
    Session *session = g_new(Session, 1);
    *session = (Session){
        .number = last ? last->number + 1 : 1,
        .name = g_strdup(self->spec->name),
        .observer_number = observer_number,
        .history = g_array_new(false, false, sizeof(Attempt)),
        .practice = self->spec->practice,
        .make_up = self->spec->make_up,
        .seed = last ? last->seed : 0,
        .protocol_text = copy_version_text(self),
    };
    if (self->observer->seed >= 0)
        session->seed = (uint64_t)self->observer->seed;
    return session;
}

static bool plan_session(TrialScheduler *self, GError **error)
{
    g_autoptr(GArray) exposures = g_array_copy(self->exposures);
    if (self->spec->repeats)
        plan_second_pass(self);
    else if (!plan_first_pass(self, exposures, error))
        return false;
    if (!self->spec->same_order && !trial_order_arrange_plan(self->order, error)) {
        g_prefix_error(error, "%s: session '%s': ", self->spec->location, self->spec->name);
        return false;
    }
    if (!self->source->selects_by_level)
        g_array_append_vals(g_array_set_size(self->exposures, 0), exposures->data, exposures->len);

    /* A shortage stops a study from starting, but does not send home an observer who can run. */
    g_autoptr(GError) shortage = NULL;
    if (check_later_stimuli(self, exposures, &shortage))
        return true;
    if (self->session->number == 1)
        return error_propagate(error, g_steal_pointer(&shortage));
    log_warning("for a later session: %s", shortage->message);
    return true;
}

/* Sets the spec and the session, unless the protocol is finished. */
static bool select_new_session(TrialScheduler *self, const Session *last, GError **error)
{
    int index = last && self->observer->kind != OBSERVER_DEMO ? last->number : 0;
    if (index >= self->protocol->session_count)
        return true;
    if (!check_version(self, last, error))
        return false;
    const ObserverConfig *observer = self->observer;
    int observer_number = last ? last->observer_number : 0;
    if (!observer_number)
        observer_number =
            observer_number_choose(self->study, self->protocol, observer->code, observer->kind);
    self->spec = protocol_get_session(self->protocol, index + 1, observer_number);
    self->session = create_session(self, last, observer_number);
    return true;
}

static bool select_unfinished_session(TrialScheduler *self, Session *session, GError **error)
{
    self->session = session;
    if (!protocol_matches_text(self->protocol, session->protocol_text)) {
        g_autofree char *difference = text_diff_lines(session->protocol_text, self->protocol->text);
        log_warning("the protocol has been edited; this session continues as it began:\n%s",
                    difference);
        self->stored_protocol = protocol_parse("(stored protocol)", session->protocol_text, error);
        self->protocol = self->stored_protocol;
        if (!self->protocol)
            return false;
    }
    if (session->number > self->protocol->session_count)
        return fail_with_code(error, ERROR_CORRUPT, "the stored session %d is not in its protocol",
                              session->number);
    self->spec = protocol_get_session(self->protocol, session->number, session->observer_number);
    return true;
}

static bool find_alternatives(TrialScheduler *self, GError **error)
{
    TargetSet targets = {};
    if (!pool_cache_get_session_pool(self->pools, self->source, &targets, error))
        return false;
    uint64_t all = UINT64_MAX >> (RESPONSE_MAX_CHOICES - MAX(self->protocol->response_count, 1));
    self->alternatives = __builtin_popcountll(targets.responses) > 1 ? targets.responses : all;
    self->may_withhold = targets.has_withholding || targets.responses == 0;
    return true;
}

/* Of the response that is likely to be the main one; each trial settles which that is. */
static double compute_chance(const TrialScheduler *self)
{
    const TrialKind *kind = self->spec->trial;
    const ResponseSettings *judged = kind->response_count ? kind->responses : NULL;
    for (int i = kind->response_count - 1; i >= 0; i--)
        if (kind->responses[i].target.source.location)
            judged = &kind->responses[i];
    for (int i = 0; i < kind->response_count; i++)
        if (g_str_equal(kind->responses[i].spec.name, RESPONSE_DEFAULT_NAME))
            judged = &kind->responses[i];
    if (!judged || judged->spec.uses_top_level_keys)
        return 1.0 / MAX(__builtin_popcountll(self->alternatives), 2);
    bool is_choice = judged->spec.choice_count > 0 && !response_is_numeric(&judged->spec);
    return is_choice ? 1.0 / MAX(judged->spec.choice_count, 2) : 0;
}

/* Returns whether the session ends with that valid trial. */
static bool apply_result(TrialScheduler *self, const TrialResult *result)
{
    int block = trial_order_get_block(self->order, result->slot - 1);
    AdaptiveProgress progress = adaptive_controller_update(self->controller, result, block);
    self->valid_count++;
    self->last_valid_slot = result->slot;
    if (progress == ADAPTIVE_END_BLOCK) {
        self->open_slot_count -= trial_order_close_block(self->order, block);
        self->has_skipped_slots = true;
    }
    return progress == ADAPTIVE_END_SESSION;
}

static void replay_result(void *scheduler, const TrialResult *result)
{
    TrialScheduler *self = scheduler;
    if (result->slot >= 1 && result->slot <= self->session->slot_count)
        apply_result(self, result);
}

/* Brings the procedures to where the stored trials left them. */
static void restore_progress(TrialScheduler *self)
{
    const SessionSpec *spec = self->spec;
    trial_order_start(self->order);
    self->open_slot_count = session_count_open_slots(self->session);
    self->controller = adaptive_controller_new(&(AdaptiveConfig){.protocol = self->protocol,
                                                                 .spec = spec,
                                                                 .chance = compute_chance(self),
                                                                 .seed = self->seed});
    run_log_scan_valid_trials(self->study, self->session->id, replay_result, self);
    if (spec->external.argv)
        self->external =
            external_procedure_new(&(ExternalConfig){.source = self->source,
                                                     .session = self->session,
                                                     .observer = self->observer->code,
                                                     .given_protocol = self->given_protocol});
    /* A simulation that was killed goes on as if it had not been. */
    int done_count = self->session->slot_count - self->open_slot_count;
    self->is_after_pause = self->observer->kind != OBSERVER_SIMULATED ||
                           (spec->break_every && done_count % spec->break_every == 0);
}

static bool prepare_session(TrialScheduler *self, GError **error)
{
    const Protocol *protocol = self->protocol;
    Session *session = self->session;
    self->seed = sessions_derive_seed(self->study, self->observer->code, protocol->name, session);
    self->pools = pool_cache_new(self->study, protocol);
    self->source = stimulus_source_new(self->study, protocol, self->spec, self->observer->code);
    self->order = trial_order_new(self->source, session, self->seed);
    load_exposures(self);
    if (self->spec->repeats && !load_first_pass(self, error))
        return false;
    if (!find_alternatives(self, error) || !stimulus_source_check_columns(self->source, error) ||
        (!session->id && !plan_session(self, error)))
        return false;
    if (self->spec->repeats)
        link_to_first_pass(self);
    restore_progress(self);
    return true;
}

TrialScheduler *scheduler_open(Study *study, const Protocol *protocol,
                               const ObserverConfig *observer, GError **error)
{
    g_autoptr(TrialScheduler) self = g_new(TrialScheduler, 1);
    *self = (TrialScheduler){
        .study = study, .observer = observer, .protocol = protocol, .given_protocol = protocol};
    ObserverKind kind = observer->kind;
    self->observer_id = observers_find(study, observer->code, &kind, NULL);
    if (kind != observer->kind) {
        fail_with_code(error, ERROR_CONFLICT,
                       "'%s' is a %s observer, and cannot be given %s trials; choose another code",
                       observer->code, observer_kind_get_name(kind),
                       observer_kind_get_name(observer->kind));
        return NULL;
    }
    g_autoptr(Session) last = sessions_load(study, self->observer_id, protocol->name, NULL);
    if (!study_check_error(study, error))
        return NULL;
    bool resumes = last && session_count_open_slots(last) > 0 && kind != OBSERVER_DEMO;
    bool ok = resumes ? select_unfinished_session(self, g_steal_pointer(&last), error)
                      : select_new_session(self, last, error);
    if (ok && self->spec)
        ok = prepare_session(self, error);
    if (!ok && resumes)
        error_append(error, "\n%s", SCHEDULER_ABANDON_ADVICE);
    return ok && study_check_error(study, error) ? g_steal_pointer(&self) : NULL;
}

void scheduler_free(TrialScheduler *scheduler)
{
    if (!scheduler)
        return;
    adaptive_controller_free(scheduler->controller);
    external_procedure_free(scheduler->external);
    trial_order_free(scheduler->order);
    g_clear_pointer(&scheduler->exposures, g_array_unref);
    pool_cache_free(scheduler->pools);
    stimulus_source_free(scheduler->source);
    session_free(scheduler->session);
    session_free(scheduler->first_pass);
    protocol_free(scheduler->stored_protocol);
    g_free(scheduler);
}

void scheduler_store_plan(TrialScheduler *scheduler)
{
    const ObserverConfig *observer = scheduler->observer;
    if (!scheduler->observer_id)
        scheduler->observer_id =
            observers_add(scheduler->study, observer->code, observer->kind, observer->simulation);
    if (!scheduler->session->id)
        sessions_add(scheduler->study, scheduler->observer_id, scheduler->protocol->name,
                     scheduler->session);
    const Protocol *given = scheduler->given_protocol;
    protocol_files_store(scheduler->study, scheduler->session->id, given->file_path,
                         given->file_text);
}

TrialMetadata scheduler_get_next_trial(const TrialScheduler *scheduler)
{
    const Session *session = scheduler->session;
    int index = trial_order_get_next_slot(scheduler->order);
    const Slot *slot = &session->slots[index];
    int number = session->trial_count + 1;
    uint64_t seed = random_derive_seed(scheduler->seed, STREAM_TRIAL, (uint64_t)number);
    return (TrialMetadata){.session = session->id,
                           .number = number,
                           .slot = index + 1,
                           .stimulus = slot->stimulus,
                           .seed = seed,
                           .stimulus_seed = scheduler->spec->repeats ? slot->stimulus_seed : seed};
}

json_t *scheduler_build_fields(const TrialScheduler *scheduler, int slot)
{
    int block = trial_order_get_block(scheduler->order, slot - 1);
    bool begins_block =
        scheduler->last_valid_slot == 0 ||
        block != trial_order_get_block(scheduler->order, scheduler->last_valid_slot - 1);
    DesignState state = {.observer_number = scheduler->session->observer_number,
                         .block = block + 1,
                         .trial_number = scheduler->valid_count + 1,
                         .is_first_trial = begins_block || scheduler->is_after_pause};
    json_t *fields = design_fields_build(scheduler->protocol, scheduler->spec,
                                         (const char *const *)scheduler->source->columns, state);
    if (scheduler->external)
        json_object_update_missing(
            fields, (json_t *)external_procedure_get_answer(scheduler->external, slot));
    return fields;
}

void scheduler_record_outcome(TrialScheduler *scheduler, TrialMetadata *metadata,
                              const TrialRecord *record)
{
    Session *session = scheduler->session;
    Slot *slot = &session->slots[metadata->slot - 1];
    slot->attempts++;
    slot->filled = !record->fault;
    session->trial_count = metadata->number;
    session->last_slot = metadata->slot;
    Attempt attempt = {.slot = metadata->slot - 1, .is_valid = slot->filled};
    g_array_append_val(session->history, attempt);
    scheduler->open_slot_count -= !slot_is_open(session, slot);
    if (slot->filled) {
        char buffer[RESPONSE_NUMBER_SIZE];
        bool is_judged = record->outcome == OUTCOME_CORRECT || record->outcome == OUTCOME_WRONG;
        TrialResult result = {.slot = metadata->slot,
                              .track = metadata->track,
                              .level = g_ascii_strtod(metadata->level, NULL),
                              .correct = is_judged ? record->outcome == OUTCOME_CORRECT : -1,
                              .response = trial_record_format_value(record, buffer)};
        scheduler->is_after_pause = false;
        metadata->ends_session = apply_result(scheduler, &result);
    }
    /* The log does not say which slots were skipped. */
    metadata->ends_session |= scheduler->has_skipped_slots && scheduler->open_slot_count == 0;
    session->ended_early = metadata->ends_session;
}
