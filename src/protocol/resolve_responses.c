#include "protocol/resolve_responses.h"

#include "base/random.h"
#include "base/random_streams.h"
#include "base/text.h"
#include "formats/cell.h"
#include "protocol/quantize.h"

#include <math.h>

enum { DEFAULT_SLIDER_STEP_COUNT = 100, DEFAULT_ADJUST_STEP_COUNT = 200, MAX_STEP_COUNT = 1000000 };

/* Fractions of the view's width. From the center, the mouse reaches both ends of an adjustment. */
static constexpr double SLIDER_LENGTH = 0.6;
static constexpr double ADJUST_LENGTH = 0.45;

static double evaluate_number(Resolver *self, const NumberSetting *setting)
{
    return number_setting_evaluate(setting, &self->error).amount;
}

static double measure_offset(Resolver *self, const NumberSetting *setting, Measure measure)
{
    return setting->source.location ? resolver_measure(self, setting, measure, 1) : 0;
}

static const char *intern_text(const Resolver *self, const char *text)
{
    return g_string_chunk_insert_const(self->config.protocol->compiler.strings, text);
}

static double choose_start(Resolver *self, const ResponseSettings *settings,
                           const ResponseScale *scale)
{
    if (settings->scale.is_start_random) {
        uint64_t seed = random_derive_seed(self->spec.seed, STREAM_RESPONSE_START, 0);
        Random random = random_stream(seed, settings->spec.name, 0);
        return scale_get_value(scale, random_uniform(&random));
    }
    if (!settings->scale.start.source.location)
        return scale_get_value(scale, 0.5);
    double start = evaluate_number(self, &settings->scale.start);
    if (!scale->is_circular && (start < scale->min || start > scale->max))
        resolver_reject(self, "%s: start is %g, outside the range of %g to %g",
                        settings->scale.start.source.location, start, scale->min, scale->max);
    return scale_get_value(scale, scale_get_position(scale, start));
}

static void resolve_scale(Resolver *self, const ResponseSettings *settings, ResponseScale *scale)
{
    bool is_slider = settings->spec.type == RESPONSE_SLIDER;
    scale->min = evaluate_number(self, &settings->scale.min);
    scale->max = evaluate_number(self, &settings->scale.max);
    if (scale->min >= scale->max || (scale->is_logarithmic && scale->min <= 0)) {
        resolver_reject(self, "%s: range is [%g, %g], but must rise%s", settings->location,
                        scale->min, scale->max, scale->is_logarithmic ? " from above 0" : "");
        *scale = (ResponseScale){.max = 1};
    }
    double span = scale_get_span(scale);
    scale->step = evaluate_number(self, &settings->scale.step);
    /* A few whole numbers are the points of a rating scale. */
    bool is_rating = is_slider && !scale->is_logarithmic && scale->min == 1 &&
                     span == round(span) && span < DEFAULT_SLIDER_STEP_COUNT;
    if (scale->step == 0 && is_rating)
        scale->step = 1;
    if (scale->step == 0)
        scale->step = span / (is_slider ? DEFAULT_SLIDER_STEP_COUNT : DEFAULT_ADJUST_STEP_COUNT);
    if (scale->step > span * (1 + 1e-9) || scale->step * MAX_STEP_COUNT < span)
        resolver_reject(self, "%s: step is %g, but must divide the range into 1 to %d steps",
                        settings->location, scale->step, MAX_STEP_COUNT);
    scale->start = choose_start(self, settings, scale);
    double length_px = measure_offset(self, &settings->scale.length, MEASURE_WIDTH_PX);
    double default_px = (is_slider ? SLIDER_LENGTH : ADJUST_LENGTH) * self->spec.view_width;
    scale->length_px = (float)(length_px > 0 ? length_px : round(default_px));
}

bool resolve_value_scale(Resolver *resolver, const PhaseSpec *phase, ResponseScale *scale)
{
    const TrialKind *kind = resolver->config.kind;
    int phase_index = 0;
    while (phase_index < kind->phase_count && phase != &kind->phases[phase_index])
        phase_index++;
    const ResponseSettings *found = NULL;
    for (int i = 0; i < kind->response_count; i++) {
        const ResponseSpec *spec = &kind->responses[i].spec;
        if ((response_has_scale(spec) || response_is_angle(spec)) &&
            (!found || spec->first_phase <= phase_index))
            found = &kind->responses[i];
    }
    if (!found)
        return false;
    if (response_is_angle(&found->spec)) {
        *scale = (ResponseScale){.max = 360, .step = 1, .is_circular = true};
        return true;
    }
    *scale = found->spec.scale;
    resolve_scale(resolver, found, scale);
    return true;
}

/* By its name, or else by the name of its key. */
static int find_target_choice(const ResponseSpec *spec, const char *name)
{
    int choice = response_find_choice(spec, name);
    int key = response_is_pointed(spec) ? -1 : key_parse_name(name);
    for (int i = 0; i < spec->choice_count && choice == RESPONSE_NO_CHOICE; i++)
        if (spec->choices[i].key == key)
            choice = i;
    return choice;
}

static void reject_target(Resolver *self, const ResponseSettings *settings, const char *text)
{
    g_autoptr(GString) expected = g_string_new(NULL);
    if (response_is_numeric(&settings->spec))
        g_string_append(expected, "a number, ");
    else
        for (int i = 0; i < settings->spec.choice_count; i++)
            g_string_append_printf(expected, "%s, ", settings->spec.choices[i].name);
    resolver_reject(self, "%s: the target is '%s', but the response '%s' expects %sor %s",
                    settings->location, text, settings->spec.name, expected->str,
                    RESPONSE_WITHHELD_NAME);
}

static ResponseTarget parse_target(Resolver *self, const ResponseSettings *settings,
                                   const char *text)
{
    const ResponseSpec *spec = &settings->spec;
    if (!text || !*text)
        return (ResponseTarget){.kind = TARGET_ABSENT};
    g_autofree char *folded = text_fold(text);
    if (spec->type == RESPONSE_TEXT) {
        /* A keyboard gives composed characters. */
        g_autofree char *composed = g_utf8_normalize(text, -1, G_NORMALIZE_NFC);
        return (ResponseTarget){.kind = TARGET_TEXT,
                                .text = intern_text(self, g_strstrip(composed))};
    }
    ResponseTarget target = {.text = intern_text(self, folded), .choice = RESPONSE_NO_CHOICE};
    if (!response_is_numeric(spec))
        target.choice = find_target_choice(spec, folded);
    if (target.choice != RESPONSE_NO_CHOICE) {
        target.kind = TARGET_CHOICE;
        target.text = spec->choices[target.choice].name;
    } else if (g_str_equal(folded, RESPONSE_WITHHELD_NAME)) {
        target.kind = TARGET_WITHHOLD;
    } else if (response_is_numeric(spec) &&
               cell_parse_number(text, DECIMAL_MARK_UNKNOWN, &target.number, NULL)) {
        target.kind = TARGET_NUMBER;
    } else {
        reject_target(self, settings, text);
    }
    return target;
}

static ResponseTarget resolve_position_target(Resolver *self, const ResponseSettings *settings)
{
    ResponseTarget target = {
        .kind = TARGET_POSITION,
        .x = (float)resolver_measure(self, &settings->target_x, MEASURE_OFFSET_X_PX, 1),
        .y = (float)resolver_measure(self, &settings->target_y, MEASURE_OFFSET_Y_PX, 1),
        .tolerance = NAN};
    g_autofree char *text = g_strdup_printf("%g %g", target.x, target.y);
    target.text = intern_text(self, text);
    if (settings->tolerance.source.location)
        target.tolerance = resolver_measure(self, &settings->tolerance, MEASURE_WIDTH_PX, 1);
    return target;
}

static bool has_own_target(const ResponseSettings *settings)
{
    return settings->target.source.location || settings->target_x.source.location;
}

static const char *get_trial_target(const Resolver *self)
{
    return self->config.protocol->target->text;
}

static ResponseTarget resolve_target(Resolver *self, const ResponseSettings *settings, bool is_main)
{
    if (settings->target_x.source.location)
        return resolve_position_target(self, settings);
    const char *text = is_main ? get_trial_target(self) : NULL;
    if (has_own_target(settings))
        text = text_setting_evaluate(&settings->target, true, self->buffer, &self->error);
    ResponseTarget target = parse_target(self, settings, text);
    bool is_index = response_is_pointed(&settings->spec) && settings->spec.measure == CLICK_INDEX;
    target.tolerance = is_index ? 0 : NAN;
    if (settings->tolerance.source.location)
        target.tolerance = evaluate_number(self, &settings->tolerance);
    return target;
}

static int find_first_stimulus(const TrialSpec *spec)
{
    for (int i = 0; i < spec->phase_count; i++)
        if (spec->phases[i].scene.has_stimulus)
            return i;
    return -1;
}

/* Moves the start of the window to the last stimulus interval that begins within it. */
static void start_at_stimulus(const TrialSpec *spec, ResponseSpec *response)
{
    for (int i = response->first_phase; i <= response->last_phase; i++)
        if (spec->phases[i].begins_interval)
            response->first_phase = i;
}

/* Ends the window where another response's opens. False if the trial has no use for it: another
 * response has its first phase, or follows it and the target is not one of its keys. */
static bool fit_implicit_window(const Resolver *self, ResponseSpec *response)
{
    const TrialSpec *spec = &self->spec;
    bool is_followed = false;
    for (int i = 0; i < spec->response_count; i++) {
        if (spec->responses[i].last_phase < response->first_phase)
            continue;
        response->last_phase = MIN(response->last_phase, spec->responses[i].first_phase - 1);
        is_followed = true;
    }
    g_autofree char *target = text_fold(get_trial_target(self) ? get_trial_target(self) : "");
    bool has_target = find_target_choice(response, target) != RESPONSE_NO_CHOICE ||
                      g_str_equal(target, RESPONSE_WITHHELD_NAME);
    return response->last_phase >= response->first_phase && (!is_followed || has_target);
}

const ResponseSettings *resolver_get_response_settings(const Resolver *resolver, int index)
{
    /* Only the last can have been left out. */
    return &resolver->config.kind->responses[index];
}

static void resolve_windows(Resolver *self)
{
    const TrialKind *kind = self->config.kind;
    TrialSpec *spec = &self->spec;
    spec->response_count = 0;
    for (int i = 0; i < kind->response_count; i++) {
        const ResponseSettings *settings = &kind->responses[i];
        ResponseSpec response = settings->spec;
        if (settings->starts_at_stimulus)
            start_at_stimulus(spec, &response);
        if (!settings->is_implicit || fit_implicit_window(self, &response))
            spec->responses[spec->response_count++] = response;
    }
    if (spec->response_count == 1 && kind->responses[0].starts_at_stimulus &&
        find_first_stimulus(spec) < 0)
        resolver_reject(self,
                        "%s: no phase shows an item with 'image: stimulus' or a 'gabor', or "
                        "has 'stimulus: true'",
                        kind->location);
    for (int i = 0; i < spec->phase_count; i++)
        if (spec->phases[i].until_response && trial_spec_find_response(spec, i) < 0)
            resolver_reject(self,
                            "%s: the phase has 'until: response', but comes before the stimulus "
                            "from which the keys count; give it a 'response' of its own",
                            kind->phases[i].location);
}

/* The unnamed one; or else, of those that do not precede the stimulus, the first with a target of
 * its own, or the first. */
static int find_main_response(const Resolver *self)
{
    const TrialSpec *spec = &self->spec;
    int main_response = -1;
    bool has_target = false;
    for (int i = 0; i < spec->response_count; i++) {
        if (g_str_equal(spec->responses[i].name, RESPONSE_DEFAULT_NAME))
            return i;
        bool is_targeted = has_own_target(resolver_get_response_settings(self, i));
        if (spec->responses[i].last_phase >= find_first_stimulus(spec) &&
            (main_response < 0 || (is_targeted && !has_target))) {
            main_response = i;
            has_target = is_targeted;
        }
    }
    return main_response;
}

/* The target's number among the choices, from 1; withholding comes after them. Otherwise 1. */
static uint8_t choose_trigger(const ResponseSpec *main_response)
{
    if (main_response && main_response->target.kind == TARGET_CHOICE)
        return (uint8_t)(main_response->target.choice + 1);
    if (main_response && main_response->target.kind == TARGET_WITHHOLD)
        return (uint8_t)(main_response->choice_count + 1);
    return 1;
}

void resolve_responses(Resolver *resolver)
{
    TrialSpec *spec = &resolver->spec;
    spec->view_width = (float)resolver->config.display->geometry.width_px;
    spec->view_height = (float)resolver->config.display->geometry.height_px;
    resolve_windows(resolver);
    spec->main_response = find_main_response(resolver);
    for (int i = 0; i < spec->response_count; i++) {
        const ResponseSettings *settings = resolver_get_response_settings(resolver, i);
        ResponseSpec *response = &spec->responses[i];
        for (int phase = response->first_phase; phase <= response->last_phase; phase++)
            response->ends_phase |= spec->phases[phase].until_response;
        response->center_x = (float)measure_offset(resolver, &settings->x, MEASURE_OFFSET_X_PX);
        response->center_y = (float)measure_offset(resolver, &settings->y, MEASURE_OFFSET_Y_PX);
        if (response_has_scale(response))
            resolve_scale(resolver, settings, &response->scale);
        response->target = resolve_target(resolver, settings, i == spec->main_response);
    }
    uint8_t trigger = choose_trigger(trial_spec_get_main_response(spec));
    for (Phase *phase = spec->phases; phase < spec->phases + spec->phase_count; phase++)
        phase->scene.trigger = phase->scene.has_stimulus ? trigger : 0;
}
