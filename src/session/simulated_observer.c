#include "session/simulated_observer.h"

#include "base/clock.h"
#include "base/random_streams.h"
#include "display/virtual_display.h"
#include "protocol/quantize.h"
#include "session/simulated_template.h"

#include <math.h>

static constexpr double DEFAULT_DOMINANCE_MS = 2000;

static void clear_input(void *input)
{
    g_free(((SimulatedInput *)input)->text);
}

void simulated_observer_clear(SimulatedObserver *observer)
{
    g_clear_pointer(&observer->inputs, g_array_unref);
}

static int64_t sum_durations(const TrialSpec *spec, int first_phase, int end_phase)
{
    int64_t frames = 0;
    for (int i = first_phase; i < end_phase; i++)
        frames += spec->phases[i].frames;
    return frames * spec->period_ns;
}

static bool shows_sequence(const Resolver *resolver, int phase)
{
    const Protocol *protocol = resolver->config.protocol;
    g_autoptr(GError) ignored = NULL;
    ShownItems shown =
        phase_list_shown_items(protocol, &resolver->config.kind->phases[phase], &ignored);
    for (int i = 0; i < shown.count; i++)
        if (protocol->items[shown.indices[i]].sequence)
            return true;
    return false;
}

/* The phase from whose onset the observer knows the answer: the window's last stimulus interval or,
 * after a sequence, the next. A phase that waits for the answer may skip those after it. */
static int find_informing_phase(const Resolver *resolver, const ResponseSpec *response)
{
    const Phase *phases = resolver->spec.phases;
    int informing = response->first_phase;
    for (int i = informing; i <= response->last_phase; i++) {
        if (phases[i].begins_interval)
            informing = i;
        if (phases[i].until_response)
            break;
        if (i < response->last_phase && phases[i].scene.has_stimulus && shows_sequence(resolver, i))
            informing = i + 1;
    }
    return informing;
}

static void watch_frame(void *context, DisplayDevice *display, const Scene *scene,
                        PresentFeedback *feedback)
{
    SimulatedObserver *self = context;
    const TrialSpec *spec = trial_get_record(self->trial)->spec;
    /* A trial that was voided early has left some. */
    if (trial_get_record(self->trial)->flip_count == 0)
        virtual_display_discard_input(display);
    int phase = trial_spec_get_phase_index(spec, trial_get_drawn_phase(self->trial));
    int index = trial_spec_find_response(spec, phase);
    if (index < 0)
        return;
    SimulatedInput *input = &g_array_index(self->inputs, SimulatedInput, index);
    const ResponseSpec *response = input->spec;
    if (!input->opens_ns) {
        input->opens_ns = feedback->time_ns + spec->scan_delay_ns;
        input->starts_ns = input->opens_ns + sum_durations(spec, phase, input->informing_phase);
        input->closes_ns = input->opens_ns + sum_durations(spec, phase, response->last_phase + 1);
        simulated_input_begin(input, display);
    }
    simulated_input_point(input, display, scene, feedback->time_ns);
}

DisplayDevice *simulated_observer_open_display(SimulatedObserver *observer,
                                               const DisplayModel *model, int64_t last_refresh)
{
    return virtual_display_new(&(VirtualDisplayConfig){.width_px = model->screen.width_px,
                                                       .height_px = model->screen.height_px,
                                                       .bits = model->framebuffer_bits,
                                                       .output_format = model->output_format,
                                                       .period_ns = model->geometry.period_ns,
                                                       .last_refresh = last_refresh,
                                                       .on_frame = watch_frame,
                                                       .context = observer});
}

/* In milliseconds or pixels. */
static double evaluate_parameter(const SimulatedResponse *settings, SimulatedParameter parameter,
                                 const DisplayModel *display, GError **error)
{
    Quantity quantity = parameter_setting_evaluate(&settings->parameters[parameter], error);
    if (isnan(quantity.amount))
        return NAN;
    if (parameter == SIMULATED_WAVELENGTH || parameter == SIMULATED_SIGMA)
        return quantity_measure(quantity, MEASURE_WIDTH_PX, display);
    return quantity.in_frames ? quantity.amount * ns_to_ms(display->geometry.period_ns)
                              : quantity.amount;
}

static void evaluate_dominance(const Resolver *resolver, const SimulatedResponse *settings,
                               SimulatedInput *input, GError **error)
{
    Field *choice = resolver->config.protocol->simulation.choice;
    const char *own_text = choice->text;
    for (int i = 0; i < MAX(input->spec->choice_count, 2); i++) {
        if (!own_text)
            field_set_text(choice, i < input->spec->choice_count ? input->spec->choices[i].name
                                                                 : RESPONSE_WITHHELD_NAME);
        double mean_ms =
            evaluate_parameter(settings, SIMULATED_DOMINANCE, resolver->config.display, error);
        input->dominance_ms[i] = isnan(mean_ms) ? DEFAULT_DOMINANCE_MS : mean_ms;
    }
    if (!own_text)
        field_set_text(choice, NULL);
}

/* Sets what the protocol says of one response. If *error is already set, it is kept. */
static const SimulatedResponse *evaluate_parameters(const Resolver *resolver,
                                                    DecisionInputs *inputs, SimulatedInput *input,
                                                    GError **error)
{
    const ResponseSpec *spec = input->spec;
    const SimulatedResponse *settings =
        simulation_settings_find(&resolver->config.protocol->simulation, spec->name);
    for (int i = 0; i < SIMULATED_PARAMETER_COUNT; i++)
        if (i != SIMULATED_DOMINANCE)
            inputs->parameters[i] = evaluate_parameter(settings, (SimulatedParameter)i,
                                                       resolver->config.display, error);
    if (spec->type == RESPONSE_HOLD)
        evaluate_dominance(resolver, settings, input, error);
    if (spec->type == RESPONSE_TEXT) {
        g_autoptr(GString) buffer = g_string_new(NULL);
        input->text = g_strdup(text_setting_evaluate(&settings->text, true, buffer, error));
    }
    inputs->positive = settings->positive;
    return settings;
}

bool simulated_observer_check_parameters(const Resolver *resolver, GError **error)
{
    const TrialSpec *spec = &resolver->spec;
    GError *failure = NULL;
    for (int i = 0; i < spec->response_count && resolver->config.protocol->simulation.is_given;
         i++) {
        DecisionInputs inputs = {};
        SimulatedInput input = {.spec = &spec->responses[i]};
        const SimulatedResponse *settings =
            evaluate_parameters(resolver, &inputs, &input, &failure);
        clear_input(&input);
        if (failure || (i != spec->main_response && !settings->name))
            continue;
        if (inputs.positive && i == spec->main_response &&
            response_find_choice(input.spec, inputs.positive) == RESPONSE_NO_CHOICE)
            fail(&failure,
                 "simulated_observer: 'positive' is '%s', which the response '%s' does not offer",
                 inputs.positive, input.spec->name);
        else if (!isnan(inputs.parameters[SIMULATED_PSE]) &&
                 isnan(inputs.parameters[SIMULATED_LEVEL]) && isnan(spec->level))
            fail(&failure,
                 "%s: 'pse' needs a level, but the trial has none. Name the field, as in 'level: "
                 "$tilt'",
                 settings->parameters[SIMULATED_PSE].location);
    }
    return error_propagate(error, failure);
}

/* Fills in the parameters that came with the command. */
static void apply_defaults(const SimulatedObserver *self, bool is_main, double *parameters)
{
    bool has_model = false;
    for (int i = 0; i < SIMULATED_SETTING; i++) {
        if (is_main && self->overrides_protocol)
            parameters[i] = NAN;
        has_model |= !isnan(parameters[i]);
    }
    if (!has_model && is_main)
        parameters[SIMULATED_THRESHOLD] = self->threshold;
    if (!has_model && is_main && !isnan(self->threshold))
        parameters[SIMULATED_SLOPE] = NAN;
    if (isnan(parameters[SIMULATED_ACCURACY]))
        parameters[SIMULATED_ACCURACY] = self->accuracy;
    if (isnan(parameters[SIMULATED_SLOPE]))
        parameters[SIMULATED_SLOPE] = self->slope;
}

/* The target; or, for a wrong answer, the target with another first character. */
static void choose_text(SimulatedInput *input)
{
    const ResponseTarget *target = &input->spec->target;
    if (target->kind != TARGET_TEXT && *input->text)
        return;
    g_free(input->text);
    const char *text = target->kind == TARGET_TEXT ? target->text : "answer";
    bool is_wrong = target->kind == TARGET_TEXT && input->decision.is_wrong && *text;
    const char *mistake = g_ascii_tolower(*text) == 'x' ? "y" : "x";
    input->text = is_wrong ? g_strconcat(mistake, g_utf8_next_char(text), NULL) : g_strdup(text);
}

static void set_alternatives(const SimulatedObserver *self, bool is_main, DecisionInputs *inputs)
{
    const ResponseSpec *spec = inputs->spec;
    inputs->alternatives = UINT64_MAX >> (RESPONSE_MAX_CHOICES - MAX(spec->choice_count, 1));
    if (is_main && spec->uses_top_level_keys)
        inputs->alternatives = self->scheduler->alternatives;
    inputs->may_withhold = !is_main || self->scheduler->may_withhold;
}

static bool apply_model(SimulatedObserver *self, const BuiltTrial *built, double *probabilities,
                        GError **error)
{
    ResolvedTrial trial = resolved_trial_plan(built->resolver, built->stimulus);
    bool is_modeled = self->model(self->model_context, &trial, probabilities, error);
    self->unmodeled_count += !is_modeled;
    return is_modeled;
}

static void decide_response(SimulatedObserver *self, const BuiltTrial *built, int index,
                            GError **error)
{
    const TrialSpec *spec = trial_get_record(self->trial)->spec;
    const ResponseSpec *response = &spec->responses[index];
    bool is_main = index == spec->main_response;
    SimulatedInput *input = &g_array_index(self->inputs, SimulatedInput, index);
    *input =
        (SimulatedInput){.trial = spec,
                         .spec = response,
                         .random = random_stream(built->metadata.seed, STREAM_SIMULATED_OBSERVER,
                                                 is_main ? 0 : (uint64_t)index + 1)};
    input->informing_phase = find_informing_phase(built->resolver, response);
    int64_t window_ns = sum_durations(spec, input->informing_phase, response->last_phase + 1);
    DecisionInputs inputs = {.trial = spec,
                             .spec = response,
                             .procedure = built->procedure,
                             .rated_evidence = NAN,
                             .window_ms = ns_to_ms(window_ns)};
    const SimulatedResponse *settings = evaluate_parameters(built->resolver, &inputs, input, error);
    apply_defaults(self, is_main, inputs.parameters);
    set_alternatives(self, is_main, &inputs);
    inputs.noise_response = simulated_template_apply(built->resolver, inputs.parameters);
    double probabilities[RESPONSE_MAX_CHOICES + 1];
    if (is_main && self->model && !*error && apply_model(self, built, probabilities, error))
        inputs.probabilities = probabilities;
    if (!is_main && spec->main_response >= 0 && response->target.kind == TARGET_ABSENT &&
        !settings->has_own_model)
        inputs.rated_evidence =
            g_array_index(self->inputs, SimulatedInput, spec->main_response).decision.evidence;

    input->decision = simulated_decision_make(&inputs, &input->random);
    for (int i = response->first_phase; i <= response->last_phase; i++)
        input->is_single_hold |= spec->phases[i].until_response;
    if (response->type == RESPONSE_TEXT)
        choose_text(input);
}

bool simulated_observer_prepare(SimulatedObserver *observer, const Trial *trial,
                                const BuiltTrial *built, GError **error)
{
    const TrialSpec *spec = trial_get_record(trial)->spec;
    observer->trial = trial;
    simulated_observer_clear(observer);
    observer->inputs = g_array_new(false, true, sizeof(SimulatedInput));
    g_array_set_clear_func(observer->inputs, clear_input);
    g_array_set_size(observer->inputs, (unsigned)spec->response_count);
    GError *failure = NULL;
    /* The others may rate it. */
    if (spec->main_response >= 0)
        decide_response(observer, built, spec->main_response, &failure);
    for (int i = 0; i < spec->response_count; i++)
        if (i != spec->main_response)
            decide_response(observer, built, i, &failure);
    return error_propagate(error, failure);
}
