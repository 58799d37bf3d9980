#include "session/session_validator.h"

#include "base/log.h"
#include "image/text_outline.h"
#include "math/statistics.h"
#include "protocol/showable.h"
#include "session/design_fields.h"
#include "session/page_screen.h"
#include "session/simulated_observer.h"

#include <math.h>

enum {
    /* After so many trials, the rest are resolved only at the ends of each range. If a level in
     * between fails when it comes, the nearest that can be shown takes its place. */
    TRIALS_AT_ALL_LEVELS = 32,
    /* Draws of the variables and of random images, over all rows. */
    DRAW_COUNT = 400,
    /* About a second of work. After that, a protocol with many moving elements gets only the ends
     * of each range and one draw. Each planned trial is still checked. */
    MAX_EVALUATION_COUNT = 5000000,
};

static bool has_work_left(const SessionValidator *self)
{
    return trial_loader_get_resolver(self->loader)->evaluation_count < MAX_EVALUATION_COUNT;
}

static bool resolve_trial(SessionValidator *self, const Stimulus *stimulus, bool is_visited,
                          GError **error)
{
    const Resolver *resolver = trial_loader_resolve(self->loader, 0, self->mode, error);
    if (!resolver ||
        (self->checks_simulation && !simulated_observer_check_parameters(resolver, error)))
        return false;
    const ResponseSpec *response = trial_spec_get_main_response(&resolver->spec);
    self->has_target |= response && response->target.kind != TARGET_ABSENT;
    if (is_visited && self->visit && !self->is_first_trial)
        self->visit(self->context, resolver, stimulus);
    return true;
}

static bool check_pse_response(const SessionValidator *self, const Procedure *procedure,
                               GError **error)
{
    const Resolver *resolver = trial_loader_get_resolver(self->loader);
    const ResponseSpec *response = trial_spec_get_main_response(&resolver->spec);
    if (procedure->pse_response)
        return (response &&
                response_find_choice(response, procedure->pse_response) != RESPONSE_NO_CHOICE) ||
               fail(error, "%s: 'pse' is '%s', but must be a choice of the trial's main response",
                    procedure->location, procedure->pse_response);
    /* Accuracy then falls towards the middle of the range, where the target changes. */
    bool has_two_sides = procedure->min_level < 0 && procedure->max_level > 0 &&
                         resolver->config.protocol->target->depends_on_level;
    return procedure->method == METHOD_CONSTANT || !has_two_sides ||
           fail(error,
                "%s: the target depends on a signed level, so a higher level is not easier. "
                "Name the response that it makes more likely, as in 'pse: right'",
                procedure->location);
}

static bool check_procedure(SessionValidator *self, const Procedure *procedure,
                            const Stimulus *stimulus, GError **error)
{
    const Protocol *protocol = trial_loader_get_source(self->loader)->protocol;
    g_autoptr(GArray) showable = NULL;
    if (!trial_loader_list_levels(self->loader, procedure, &showable, error) ||
        !procedure_check_levels(procedure, showable, error))
        return false;
    g_autoptr(GArray) levels = procedure_list_levels(procedure, showable);
    bool checks_all = procedure->method == METHOD_CONSTANT ||
                      (self->trial_count < TRIALS_AT_ALL_LEVELS && has_work_left(self));
    for (unsigned i = 0; i < (checks_all ? levels->len : MIN(levels->len, 2)); i++) {
        double level = g_array_index(levels, double, i);
        if (!protocol_set_level(protocol, level, error) ||
            !resolve_trial(self, stimulus, i < 2, error)) {
            error_append(error, " (at the level %g)", level);
            return false;
        }
    }
    return check_pse_response(self, procedure, error);
}

static bool check_levels(SessionValidator *self, const Stimulus *stimulus, GError **error)
{
    const StimulusSource *source = trial_loader_get_source(self->loader);
    const SessionSpec *spec = source->spec;
    const Field *level = source->protocol->level;
    if (source->selects_by_level && level->text && isnan(level->number))
        return fail(error,
                    "%s: the procedure chooses by the column 'level', but '%s' is not a number",
                    spec->location, level->text);
    if (source->selects_by_level || spec->procedure_count == 0)
        return resolve_trial(self, stimulus, true, error);
    for (int i = 0; i < spec->procedure_count; i++)
        if (!check_procedure(self, &spec->procedures[i], stimulus, error))
            return false;
    return true;
}

static bool check_position(SessionValidator *self, TrialInputs inputs, DesignState state,
                           GError **error)
{
    const StimulusSource *source = trial_loader_get_source(self->loader);
    g_autoptr(json_t) fields = design_fields_build(source->protocol, source->spec,
                                                   (const char *const *)source->columns, state);
    inputs.fields = fields;
    self->is_first_trial = state.is_first_trial;
    g_autoptr(GError) failure = NULL;
    if (trial_loader_begin(self->loader, &inputs, &failure) &&
        check_levels(self, inputs.stimulus, &failure) &&
        (!self->checks_pages ||
         page_screen_check(self->loader, source->spec->order.block_instructions, NULL, &failure)))
        return true;
    /* An external program may supply the field. */
    if (source->spec->external.argv && error_get_code(failure) == ERROR_NOT_FOUND) {
        self->has_target = true;
        return true;
    }
    error_propagate(error, g_steal_pointer(&failure));
    return stimulus_source_locate_error(source, inputs.stimulus, error);
}

/* As the session's last trial and, if the protocol tells them apart, as its first. */
static bool check_trial(SessionValidator *self, const TrialInputs *inputs, GError **error)
{
    const StimulusSource *source = trial_loader_get_source(self->loader);
    DesignState first = {
        .observer_number = 1, .block = 1, .trial_number = 1, .is_first_trial = true};
    DesignState last = {
        .observer_number = 1, .block = 1, .trial_number = MAX(source->spec->trials, 1)};
    bool passed = check_position(self, *inputs, last, error) &&
                  (!design_fields_depend_on_position(source->protocol) ||
                   check_position(self, *inputs, first, error));
    self->trial_count++;
    return passed;
}

static bool has_random_parts(const StimulusSource *source)
{
    const Protocol *protocol = source->protocol;
    bool has_random_item = false;
    for (int i = 0; i < protocol->item_count; i++)
        has_random_item |= protocol->items[i].kind == ITEM_RANDOM_IMAGE;
    return has_random_item || protocol_has_random_elements(protocol) ||
           protocol->variables.count > 0;
}

/* The first two draws take uniform variables to their ends. */
static bool check_row(SessionValidator *self, TrialInputs inputs, int draw_count, GError **error)
{
    const Protocol *protocol = trial_loader_get_source(self->loader)->protocol;
    int end_count = protocol->variables.count || protocol_has_random_elements(protocol) ? 2 : 0;
    for (int i = 0; i < draw_count + end_count && (i <= end_count || has_work_left(self)); i++) {
        inputs.draw =
            (VariableDraw){.seed = (uint64_t)self->trial_count, .slot_index = self->trial_count};
        if (i < end_count)
            inputs.draw.mode = i == 0 ? DRAW_MINIMUM : DRAW_MAXIMUM;
        self->checks_pages = i == 0;
        if (!check_trial(self, &inputs, error))
            return false;
    }
    return true;
}

bool session_validate_stimulus(SessionValidator *validator, const Stimulus *stimulus,
                               GError **error)
{
    return check_row(validator, (TrialInputs){.stimulus = stimulus}, 1, error);
}

static bool check_settings(const TrialLoader *loader, GError **error)
{
    const StimulusSource *source = trial_loader_get_source(loader);
    const SessionSpec *spec = source->spec;
    DesignState first = {.observer_number = 1, .block = 1, .trial_number = 1};
    g_autoptr(json_t) fields =
        design_fields_build(source->protocol, spec, (const char *const *)source->columns, first);
    if (!page_screen_check(loader, spec->instructions, fields, error))
        return false;
    return (!source->set && !spec->conditions) || stimulus_source_check_columns(source, error);
}

/* `levels` are those of all the rows. */
static bool check_row_levels(const SessionSpec *spec, GArray *levels, GError **error)
{
    statistics_sort((double *)levels->data, (int)levels->len);
    for (int i = 0; i < spec->procedure_count; i++) {
        g_autoptr(GArray) usable = procedure_filter_levels(&spec->procedures[i], levels);
        if (!procedure_check_levels(&spec->procedures[i], usable, error))
            return false;
    }
    return true;
}

static bool has_keys_without_pse(const SessionValidator *self)
{
    const StimulusSource *source = trial_loader_get_source(self->loader);
    const SessionSpec *spec = source->spec;
    return source->protocol->response_count > 0 &&
           !(spec->procedure_count && spec->procedures->pse_response);
}

/* Without right answers, a procedure would never move and a criterion never be met. */
static bool check_targets(const SessionValidator *self, GError **error)
{
    const SessionSpec *spec = trial_loader_get_source(self->loader)->spec;
    bool needs_targets = spec->criterion.trial_count > 0;
    for (int i = 0; i < spec->procedure_count; i++)
        needs_targets |=
            spec->procedures[i].method != METHOD_CONSTANT && !spec->procedures[i].pse_response;
    if (!self->has_target && !needs_targets && has_keys_without_pse(self))
        log_info("The session '%s' has no targets, so no response is scored as correct. If a "
                 "column has the correct responses, name it as 'target_column'.",
                 spec->name);
    return self->has_target || !needs_targets ||
           fail(error,
                "%s: the session '%s' needs correct responses for its procedure or criterion, but "
                "no trial has a target. Add a column 'target', name another as 'target_column', or "
                "give the procedure a 'pse'",
                spec->location, spec->name);
}

bool session_validate_rows(SessionValidator *validator, int max_row_count, GError **error)
{
    StimulusSource *source = trial_loader_get_source(validator->loader);
    if (!check_settings(validator->loader, error))
        return false;
    /* Any row may be chosen by its level, whatever the plan has. */
    if (source->selects_by_level || source->spec->conditions)
        max_row_count = G_MAXINT;
    int row_count = max_row_count ? stimulus_source_count_rows(source) : 0;
    g_autoptr(GArray) rows =
        stimulus_source_sample_rows(source, max_row_count, validator->checks_distinct_rows);
    int draw_count = has_random_parts(source) ? 1 + DRAW_COUNT / MAX(row_count, 1) : 1;
    g_autoptr(GArray) levels = g_array_new(false, false, sizeof(double));
    for (unsigned i = 0; i < rows->len; i++) {
        TrialInputs inputs = {};
        g_autoptr(Stimulus) stimulus = stimulus_source_load_row(source, g_array_index(rows, int, i),
                                                                &inputs.stimulus_id, error);
        inputs.stimulus = stimulus;
        if (!stimulus || !check_row(validator, inputs, draw_count, error))
            return false;
        g_array_append_val(levels, source->protocol->level->number);
    }
    return (!source->selects_by_level || row_count == 0 ||
            check_row_levels(source->spec, levels, error)) &&
           (rows->len == 0 || check_targets(validator, error));
}

bool session_validate_plan(SessionValidator *validator, const Session *session,
                           uint64_t session_seed, GError **error)
{
    const StimulusSource *source = trial_loader_get_source(validator->loader);
    if (source->spec->conditions && !has_random_parts(source))
        return true;
    for (const Slot *slot = session->slots; slot < session->slots + session->slot_count; slot++) {
        if (!slot_is_open(session, slot))
            continue;
        g_autoptr(Stimulus) stimulus = stimuli_load(source->study, slot->stimulus, error);
        TrialInputs inputs = {.stimulus = stimulus,
                              .stimulus_id = slot->stimulus,
                              .draw = {.seed = slot->seed,
                                       .session_seed = session_seed,
                                       .slot_index = (int)(slot - session->slots)},
                              .images = slot->images,
                              .image_count = slot->image_count};
        if (!stimulus || !check_trial(validator, &inputs, error))
            return false;
    }
    return session->id || source->spec->conditions || check_targets(validator, error);
}

static bool has_same_instructions(const SessionSpec *first, const SessionSpec *second)
{
    PageList a = first->instructions;
    PageList b = second->instructions;
    return a.count == b.count &&
           (a.count == 0 || g_str_equal(a.pages->location, b.pages->location));
}

static bool are_equivalent(const SessionSpec *first, const SessionSpec *second)
{
    bool is_same_entry = first->location == second->location;
    return is_same_entry ||
           (first->trial == second->trial && !first->order.blocks_by[0] &&
            !second->order.blocks_by[0] && !first->order.limited_columns[0] &&
            !second->order.limited_columns[0] && first->external.argv == second->external.argv &&
            g_strcmp0(first->target_column, second->target_column) == 0 &&
            first->procedures == second->procedures && g_str_equal(first->set, second->set) &&
            g_strv_equal(first->balance, second->balance) && has_same_instructions(first, second));
}

int session_find_equivalent(const Protocol *protocol, int index)
{
    int first = 0;
    while (first < index && !are_equivalent(&protocol->sessions[first], &protocol->sessions[index]))
        first++;
    return first;
}
