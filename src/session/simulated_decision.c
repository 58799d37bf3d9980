#include "session/simulated_decision.h"

#include <math.h>

static constexpr double DEFAULT_MISS_RATE = 0.01;
static constexpr double DEFAULT_LAPSE = 0.01;
static constexpr double DEFAULT_RT_MS = 450;
static constexpr double DEFAULT_ENTRY_MS = 1500; /* of a setting or a text */
static constexpr double DEFAULT_RT_SPREAD = 0.25;
static constexpr double DEFAULT_RATING_STEP = 0.5;
static constexpr double DEFAULT_INTERNAL_NOISE = 0.5;
static constexpr double DEFAULT_POSITION_SD_PX = 10;
/* Of a scale, a circle, or a procedure's range. */
static constexpr double DEFAULT_SD_FRACTION = 0.05;

typedef struct {
    const DecisionInputs *inputs;
    const ResponseSpec *spec;
    Random *random;
    Decision decision;
} Decider;

static bool has_parameter(const Decider *self, SimulatedParameter parameter)
{
    return !isnan(self->inputs->parameters[parameter]);
}

static double get_parameter(const Decider *self, SimulatedParameter parameter, double default_value)
{
    return has_parameter(self, parameter) ? self->inputs->parameters[parameter] : default_value;
}

static double compute_normal_cdf(double z)
{
    return erfc(-z * M_SQRT1_2) / 2;
}

static double get_level(const Decider *self)
{
    return get_parameter(self, SIMULATED_LEVEL, self->inputs->trial->level);
}

static ProcedureAxis get_axis(const Decider *self)
{
    return self->inputs->procedure ? self->inputs->procedure->axis : AXIS_LINEAR;
}

/* As QUEST+ measures the distance of a level from the middle of a cumulative normal function. */
static double measure_distance(const Decider *self, double level, double middle)
{
    return get_axis(self) == AXIS_LOG ? log10(fmax(level, 0) / middle) : level - middle;
}

static double get_level_sd(const Decider *self)
{
    const Procedure *procedure = self->inputs->procedure;
    double span =
        procedure ? measure_distance(self, procedure->max_level, procedure->min_level) : 0;
    return get_parameter(self, SIMULATED_SD, span > 0 ? span * DEFAULT_SD_FRACTION : 1);
}

/* From 0 at chance to 1 at the ceiling, and a half at the threshold. */
static double compute_rise(const Decider *self, double level, double threshold)
{
    double slope = self->inputs->parameters[SIMULATED_SLOPE];
    bool is_signed = get_axis(self) == AXIS_SIGNED || (get_axis(self) != AXIS_DB && threshold <= 0);
    if (is_signed)
        return compute_normal_cdf((level - threshold) / get_level_sd(self));
    double ratio =
        get_axis(self) == AXIS_DB ? exp10((level - threshold) / 20) : fabs(level) / threshold;
    return 1 - exp2(-pow(ratio, slope));
}

static double get_chance(const Decider *self)
{
    if (self->spec->type == RESPONSE_TEXT || response_is_numeric(self->spec))
        return 0;
    int count = __builtin_popcountll(self->inputs->alternatives);
    return 1.0 / MAX(count, 2);
}

static double compute_accuracy(const Decider *self)
{
    double level = get_level(self);
    if (isnan(level) || !has_parameter(self, SIMULATED_THRESHOLD))
        return self->inputs->parameters[SIMULATED_ACCURACY];
    double rise = compute_rise(self, level, self->inputs->parameters[SIMULATED_THRESHOLD]);
    double chance = get_chance(self);
    return chance + (1 - chance - get_parameter(self, SIMULATED_LAPSE, DEFAULT_LAPSE)) * rise;
}

static int get_target_choice(const Decider *self)
{
    const ResponseTarget *target = &self->spec->target;
    return target->kind == TARGET_CHOICE ? target->choice : RESPONSE_NO_CHOICE;
}

/* Any alternative but the target. */
static int choose_other(const Decider *self)
{
    int target = get_target_choice(self);
    int others[RESPONSE_MAX_CHOICES];
    size_t count = 0;
    for (int offset = 1; offset <= self->spec->choice_count; offset++) {
        int choice = (target + offset) % self->spec->choice_count;
        if (choice != target && self->inputs->alternatives >> choice & 1)
            others[count++] = choice;
    }
    if (count > 0)
        return others[random_below(self->random, count)];
    return self->inputs->may_withhold ? RESPONSE_NO_CHOICE : target;
}

static int choose_by_probabilities(const Decider *self, double uniform)
{
    int count = self->spec->choice_count;
    uniform -= self->inputs->probabilities[count];
    if (uniform < 0)
        return RESPONSE_NO_CHOICE;
    int choice = 0;
    for (; choice < count - 1; choice++) {
        uniform -= self->inputs->probabilities[choice];
        if (uniform < 0)
            break;
    }
    return choice;
}

static int find_positive_choice(const Decider *self)
{
    const Procedure *procedure = self->inputs->procedure;
    const char *names[] = {self->inputs->positive,
                           procedure ? procedure->pse_response : NULL,
                           "yes",
                           "present",
                           "old",
                           "go"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (names[i] && response_find_choice(self->spec, names[i]) != RESPONSE_NO_CHOICE)
            return response_find_choice(self->spec, names[i]);
    return self->spec->choice_count - 1;
}

static double get_rating_step(const Decider *self)
{
    return get_parameter(self, SIMULATED_RATING_STEP, DEFAULT_RATING_STEP);
}

/* Two choices by the sign of the evidence; more are a scale, in the order of their list. */
static void choose_by_evidence(Decider *self, double evidence)
{
    int count = self->spec->choice_count;
    int positive = find_positive_choice(self);
    self->decision.evidence = fabs(evidence);
    if (count > 2 && self->spec->target.kind == TARGET_ABSENT && !self->inputs->positive) {
        double rating = floor(count / 2.0 + evidence / get_rating_step(self));
        self->decision.choice = (int)CLAMP(rating, 0, count - 1);
        return;
    }
    int negative = positive == 0 ? 1 : 0;
    if (count == 1)
        negative = RESPONSE_NO_CHOICE;
    self->decision.choice = evidence > 0 ? positive : negative;
}

static bool has_pse_model(const Decider *self)
{
    const Procedure *procedure = self->inputs->procedure;
    bool is_default =
        procedure && procedure->pse_response && self->spec->target.kind == TARGET_ABSENT;
    return (has_parameter(self, SIMULATED_PSE) || is_default) && !isnan(get_level(self));
}

static void decide_by_pse(Decider *self, double uniform)
{
    const Procedure *procedure = self->inputs->procedure;
    double pse = self->inputs->parameters[SIMULATED_PSE];
    if (isnan(pse))
        pse = procedure->axis == AXIS_LOG ? sqrt(procedure->min_level * procedure->max_level)
                                          : (procedure->min_level + procedure->max_level) / 2;
    double mean = measure_distance(self, get_level(self), pse) / fmax(get_level_sd(self), 1e-12);
    /* Half of the guesses give the other answer. */
    bool is_guess = uniform < 2 * get_parameter(self, SIMULATED_LAPSE, DEFAULT_LAPSE);
    choose_by_evidence(self, (is_guess ? 0 : mean) + random_normal(self->random));
}

/* Has an SD of 1, so that `dprime` is what an analysis measures. */
static double draw_sensory_noise(const Decider *self)
{
    double internal = random_normal(self->random);
    if (isnan(self->inputs->noise_response))
        return internal;
    double ratio = get_parameter(self, SIMULATED_INTERNAL_NOISE, DEFAULT_INTERNAL_NOISE);
    return (self->inputs->noise_response + ratio * internal) / hypot(1, ratio);
}

static void choose_largest_evidence(Decider *self)
{
    double max_evidence = -INFINITY;
    for (int choice = 0; choice < self->spec->choice_count; choice++) {
        double evidence = random_normal(self->random);
        if (choice == get_target_choice(self))
            evidence += self->inputs->parameters[SIMULATED_DPRIME];
        if (evidence > max_evidence && self->inputs->alternatives >> choice & 1) {
            max_evidence = evidence;
            self->decision.choice = choice;
        }
    }
    self->decision.evidence = fabs(max_evidence);
}

static void decide_by_dprime(Decider *self)
{
    if (__builtin_popcountll(self->inputs->alternatives) > 2 &&
        self->spec->target.kind == TARGET_CHOICE && !self->inputs->positive) {
        choose_largest_evidence(self);
        return;
    }
    double signal = get_parameter(self, SIMULATED_SIGNAL,
                                  get_target_choice(self) == find_positive_choice(self));
    double mean = (signal - 0.5) * self->inputs->parameters[SIMULATED_DPRIME];
    choose_by_evidence(self, mean + draw_sensory_noise(self) -
                                 get_parameter(self, SIMULATED_CRITERION, 0));
}

static void decide_by_accuracy(Decider *self, double uniform)
{
    double accuracy = compute_accuracy(self);
    self->decision.is_wrong = uniform >= accuracy || self->spec->target.kind == TARGET_ABSENT;
    /* Higher for correct answers, and where they are likely. */
    self->decision.evidence = 3 * fmax(accuracy - uniform, (uniform - accuracy) / 2);
}

static void decide_choice(Decider *self, double uniform)
{
    const DecisionInputs *inputs = self->inputs;
    if (inputs->probabilities) {
        self->decision.choice = choose_by_probabilities(self, uniform);
    } else if (!isnan(inputs->rated_evidence)) {
        double rating = floor(inputs->rated_evidence / get_rating_step(self));
        self->decision.choice = (int)fmin(rating, self->spec->choice_count - 1);
    } else if (has_parameter(self, SIMULATED_DPRIME)) {
        decide_by_dprime(self);
    } else if (has_pse_model(self)) {
        decide_by_pse(self, uniform);
    } else {
        decide_by_accuracy(self, uniform);
        self->decision.choice =
            self->decision.is_wrong ? choose_other(self) : get_target_choice(self);
    }
    self->decision.is_given = self->decision.choice != RESPONSE_NO_CHOICE;
}

/* As a position on the scale, or a fraction of the circle. */
static double draw_setting(const Decider *self, const ResponseScale *scale, double uniform)
{
    const ResponseTarget *target = &self->spec->target;
    double mean = get_parameter(self, SIMULATED_SETTING,
                                target->kind == TARGET_NUMBER ? target->number : NAN);
    if (!isnan(self->inputs->rated_evidence))
        return 2 * compute_normal_cdf(self->inputs->rated_evidence) - 1;
    if (uniform < get_parameter(self, SIMULATED_LAPSE, DEFAULT_LAPSE) ||
        (isnan(mean) && scale->is_circular))
        return random_uniform(self->random);
    double span = scale_get_span(scale);
    double sd = get_parameter(self, SIMULATED_SD, DEFAULT_SD_FRACTION * span);
    return (isnan(mean) ? 0.5 : scale_get_position(scale, mean)) +
           sd / span * random_normal(self->random);
}

static void decide_setting(Decider *self, double uniform)
{
    static const ResponseScale circle = {.max = 360, .step = 0.001, .is_circular = true};
    const ResponseScale *scale = response_has_scale(self->spec) ? &self->spec->scale : &circle;
    self->decision.value = scale_get_value(scale, draw_setting(self, scale, uniform));
    self->decision.evidence = fabs(random_normal(self->random));
}

static void decide_position(Decider *self)
{
    double sd = get_parameter(self, SIMULATED_SD, DEFAULT_POSITION_SD_PX);
    self->decision.x = self->spec->target.x + (float)(sd * random_normal(self->random));
    self->decision.y = self->spec->target.y + (float)(sd * random_normal(self->random));
}

static void decide_value(Decider *self)
{
    const ResponseSpec *spec = self->spec;
    double uniform = random_uniform(self->random);
    bool is_pointed = response_is_pointed(spec);
    if (is_pointed && spec->target.kind == TARGET_POSITION)
        decide_position(self);
    else if (response_has_scale(spec) || (is_pointed && spec->measure == CLICK_ANGLE))
        decide_setting(self, uniform);
    else if (spec->type == RESPONSE_TEXT || response_is_numeric(spec) || spec->choice_count == 0)
        decide_by_accuracy(self, uniform);
    else
        decide_choice(self, uniform);
    if (spec->target.kind == TARGET_WITHHOLD &&
        (response_is_numeric(spec) || spec->choice_count == 0))
        self->decision.is_given = uniform >= compute_accuracy(self);
}

/* Log-normal. Without `rt` the observer keeps to the window, and is quicker where that is short. */
static double draw_rt(const Decider *self)
{
    double window_ms = self->inputs->window_ms;
    double factor = exp(get_parameter(self, SIMULATED_RT_SPREAD, DEFAULT_RT_SPREAD) *
                        random_normal(self->random));
    if (has_parameter(self, SIMULATED_RT))
        return self->inputs->parameters[SIMULATED_RT] * factor;
    bool is_entry = response_has_scale(self->spec) || self->spec->type == RESPONSE_TEXT;
    return fmin(fmin(is_entry ? DEFAULT_ENTRY_MS : DEFAULT_RT_MS, window_ms / 2) * factor,
                window_ms - 1e-6);
}

Decision simulated_decision_make(const DecisionInputs *inputs, Random *random)
{
    Decider decider = {.inputs = inputs,
                       .spec = inputs->spec,
                       .random = random,
                       .decision = {.is_given = true, .choice = RESPONSE_NO_CHOICE}};
    decide_value(&decider);
    /* Without a deadline, an observer who gave no answer would wait for ever. */
    bool is_unlimited = inputs->trial->phases[inputs->spec->last_phase].is_unlimited;
    bool is_missed =
        random_uniform(random) < get_parameter(&decider, SIMULATED_MISS_RATE, DEFAULT_MISS_RATE);
    Decision *decision = &decider.decision;
    decision->rt_ms = draw_rt(&decider);
    decision->is_given &= !is_missed && decision->rt_ms < inputs->window_ms;
    if (is_unlimited && !decision->is_given) {
        decision->is_given = true;
        decision->choice = MAX(decision->choice, 0);
        decision->rt_ms = fmin(decision->rt_ms, inputs->window_ms / 2);
    }
    return *decision;
}
