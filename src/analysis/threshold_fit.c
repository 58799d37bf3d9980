#include "analysis/threshold_fit.h"

static constexpr double TYPICAL_WEIBULL_SLOPE = 3.3;
static constexpr double ABOVE_CHANCE_P = 0.01;
static constexpr double UNSTABLE_P = 0.1;
static constexpr double MAX_PLAUSIBLE_LAPSE_RATE = 0.1;

/* For tests that are repeated over the levels, or that withhold a threshold. */
static constexpr double STRICT_P = 0.001;

/* A Bayes factor of 20, for an effect of the level. */
static constexpr double STRONG_LOG_EVIDENCE = 3;

/* The chi-squared value, with one degree of freedom, for a p of 0.001. */
static constexpr double STRONG_DEVIANCE = 10.83;

static const struct {
    const char *name, *reason;
} STATUSES[] = {
    [THRESHOLD_ESTIMATED] = {"estimated", NULL},
    [THRESHOLD_TOO_FEW_TRIALS] = {"too_few_trials", "there are fewer than 20 answered trials"},
    [THRESHOLD_TOO_FEW_LEVELS] = {"too_few_levels", "there are fewer than 3 levels"},
    [THRESHOLD_AT_CHANCE] = {"at_chance", "the answers are not reliably above chance"},
    [THRESHOLD_BELOW_CHANCE] = {"below_chance",
                                "the answers are reliably below chance; check keys and targets"},
    [THRESHOLD_NOT_MONOTONIC] = {"not_monotonic",
                                 "the proportion both rises and falls with the level"},
    [THRESHOLD_NO_EFFECT_OF_LEVEL] = {"no_effect_of_level",
                                      "the answers do not reliably depend on the level"},
    [THRESHOLD_BELOW_LEVELS] = {"below_levels", "it lies below the lowest level shown"},
    [THRESHOLD_ABOVE_LEVELS] = {"above_levels", "it lies above the highest level shown"},
};

const char *threshold_status_get_name(ThresholdStatus status)
{
    return STATUSES[status].name;
}

const char *threshold_status_get_reason(ThresholdStatus status)
{
    return STATUSES[status].reason;
}

static double get_level(const LevelGroup *group, unsigned index)
{
    return g_array_index(group->counts, LevelCount, index).level;
}

/* Whether the lowest or the highest levels, taken together, differ from chance by `test`. */
static bool has_extreme_levels(const LevelGroup *group, double (*test)(Proportion, double))
{
    Proportion lowest = {}, highest = {};
    unsigned count = group->counts->len;
    for (unsigned i = 0; i < count; i++) {
        Proportion low = g_array_index(group->counts, LevelCount, i).correct;
        Proportion high = g_array_index(group->counts, LevelCount, count - 1 - i).correct;
        lowest.successes += low.successes;
        lowest.count += low.count;
        highest.successes += high.successes;
        highest.count += high.count;
        if (fmin(test(lowest, group->chance), test(highest, group->chance)) < STRICT_P)
            return true;
    }
    return false;
}

static bool is_in_easiest_third(const PsychometricFit *function, Interval range)
{
    double min = psychometric_get_position(function, range.low);
    double max = psychometric_get_position(function, range.high);
    return psychometric_get_position(function, function->threshold) > max - (max - min) / 3;
}

/* Whether the function explains the answers better than one accuracy at all levels does.
 *
 * An adaptive procedure turns an observer's chance runs of errors into what looks like a function,
 * and a Bayes factor of 1 accepts many of those. They lie at the easy end of the range, to which a
 * constant, middling accuracy drives the level. The evidence for a true function grows with the
 * trials, so short tracks are asked for less. */
static bool has_effect_of_level(const LevelGroup *group, const PsychometricFit *function,
                                const LevelLikelihood *likelihood)
{
    ProcedureDesign procedure = level_group_get_procedure(group);
    if (function->log_evidence_ratio <= 0)
        return false;
    if (!procedure.is_adaptive || !is_in_easiest_third(function, procedure.range))
        return true;
    double easiest = psychometric_get_position(function, get_level(group, group->counts->len - 1));
    bool reaches_ceiling = psychometric_evaluate_sigmoid(function, easiest) > 0.9;
    return psychometric_compute_deviance_gain(function, likelihood) >
           (reaches_ceiling ? fmin(0.065 * group->trials->len, STRONG_DEVIANCE) : STRONG_DEVIANCE);
}

static ThresholdStatus classify_function(const LevelGroup *group, const PsychometricFit *function,
                                         const LevelLikelihood *likelihood, double guess)
{
    bool has_strong_effect = function->log_evidence_ratio > STRONG_LOG_EVIDENCE;
    /* Many trials at hard levels can hide the easy ones from the test of overall accuracy. */
    if (!group->pse_response &&
        inference_test_binomial(trial_list_get_accuracy(group->trials), guess) > ABOVE_CHANCE_P &&
        !has_strong_effect)
        return THRESHOLD_AT_CHANCE;

    /* Such a function matches one middling accuracy by its lapses, wherever its threshold is. */
    if (function->log_evidence_ratio <= 0 && function->lapse > MAX_PLAUSIBLE_LAPSE_RATE)
        return THRESHOLD_NO_EFFECT_OF_LEVEL;

    /* A staircase settles above the halfway point, so a clear function may be extrapolated as far
     * as its interval still reaches the levels shown. */
    Interval extent = function->threshold_interval;
    if (!has_strong_effect)
        extent = (Interval){function->threshold, function->threshold};
    if (extent.high < get_level(group, 0))
        return THRESHOLD_BELOW_LEVELS;
    if (extent.low > get_level(group, group->counts->len - 1))
        return THRESHOLD_ABOVE_LEVELS;
    return has_effect_of_level(group, function, likelihood) ? THRESHOLD_ESTIMATED
                                                            : THRESHOLD_NO_EFFECT_OF_LEVEL;
}

/* Overdispersion treats blocks as independent, but a change of threshold moves all levels at once.
 * Its variance is added as in a meta-analysis. */
static void widen_interval(PsychometricFit *function, double excess_variance)
{
    double center = psychometric_get_position(function, function->threshold);
    double *ends[] = {&function->threshold_interval.low, &function->threshold_interval.high};
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        double distance = psychometric_get_position(function, *ends[i]) - center;
        double widened = hypot(distance, 1.96 * sqrt(excess_variance));
        *ends[i] = psychometric_get_level(function, center + copysign(widened, distance));
    }
}

/* Blocks differ most plausibly between sessions. An adaptive procedure follows a drifting observer,
 * so that drift shows less in the scatter of its blocks than in the test of stability. */
static double get_overdispersion_probability(const TrialList *trials, bool is_adaptive)
{
    if (is_adaptive)
        return 0.02;
    bool is_one_session =
        trial_list_get(trials, 0)->session == trial_list_get(trials, trials->len - 1)->session;
    return is_one_session ? 0.1 : 0.25;
}

static PsychometricPrior choose_prior(const LevelGroup *group, double guess, bool logarithmic)
{
    ProcedureDesign procedure = level_group_get_procedure(group);
    double slope = isnan(procedure.slope) ? TYPICAL_WEIBULL_SLOPE : procedure.slope;
    PsychometricPrior prior = {
        .guess = guess,
        .expected_slope = NAN,
        .overdispersion_probability =
            get_overdispersion_probability(group->trials, procedure.is_adaptive),
    };
    if (group->pse_response)
        prior.shape = PSYCHOMETRIC_SYMMETRIC;
    else if (procedure.axis == LEVEL_AXIS_SIGNED)
        prior.shape = PSYCHOMETRIC_NORMAL;
    else if (procedure.axis == LEVEL_AXIS_DECIBELS)
        prior.expected_slope = slope * M_LN10 / 20;
    else if (logarithmic)
        prior.expected_slope = slope;
    return prior;
}

static ThresholdFit fit_on_axis(const LevelGroup *group, double guess, bool logarithmic)
{
    int count = (int)group->trials->len;
    g_autofree PsychometricTrial *trials = g_new(PsychometricTrial, count);
    for (int i = 0; i < count; i++) {
        const TrialRow *row = trial_list_get(group->trials, (unsigned)i);
        trials[i] = (PsychometricTrial){.level = row->level,
                                        .correct = level_group_is_success(group, row),
                                        .session = row->session};
    }
    g_autoptr(LevelLikelihood) likelihood = level_likelihood_new(trials, count, logarithmic);
    if (psychometric_test_monotonicity(likelihood) < STRICT_P)
        return (ThresholdFit){.status = THRESHOLD_NOT_MONOTONIC};

    ThresholdFit fit = {.function =
                            psychometric_fit(likelihood, choose_prior(group, guess, logarithmic))};
    fit.status = classify_function(group, &fit.function, likelihood, guess);
    fit.p_fit = psychometric_test_fit(&fit.function, likelihood);
    StabilityTest stability = psychometric_test_stability(&fit.function, trials, count);
    fit.p_stable = stability.p_value;
    fit.is_interval_widened = stability.p_value < UNSTABLE_P;
    if (fit.is_interval_widened)
        widen_interval(&fit.function, stability.excess_variance);
    return fit;
}

ThresholdFit threshold_fit_group(const LevelGroup *group)
{
    if (group->trials->len < THRESHOLD_MIN_TRIALS)
        return (ThresholdFit){.status = THRESHOLD_TOO_FEW_TRIALS};
    if (group->pse_response && group->counts->len < THRESHOLD_MIN_LEVELS)
        return (ThresholdFit){.status = THRESHOLD_TOO_FEW_LEVELS};
    if (group->pse_response)
        return fit_on_axis(group, 0, level_group_has_log_axis(group));
    bool is_above_chance = has_extreme_levels(group, inference_test_binomial);
    bool is_below_chance = has_extreme_levels(group, inference_test_binomial_below);
    if (is_below_chance && !is_above_chance)
        return (ThresholdFit){.status = THRESHOLD_BELOW_CHANCE};
    if (group->counts->len < THRESHOLD_MIN_LEVELS)
        return (ThresholdFit){.status = THRESHOLD_TOO_FEW_LEVELS};

    /* An observer who answers "unsure" instead of guessing has a floor below chance. */
    double guess = is_below_chance ? NAN : group->chance;
    if (level_group_get_procedure(group).axis != LEVEL_AXIS_UNSPECIFIED)
        return fit_on_axis(group, guess, false);
    double min_level = get_level(group, 0);
    ThresholdFit fit = fit_on_axis(group, guess, min_level >= 0);
    /* A level of 0 is a blank, unless the answers show that it is just a point on a scale. */
    if (min_level == 0 && fit.p_fit < THRESHOLD_POOR_FIT_P) {
        ThresholdFit linear = fit_on_axis(group, guess, false);
        return linear.p_fit > fit.p_fit ? linear : fit;
    }
    return fit;
}

Estimate threshold_fit_get_threshold(const ThresholdFit *fit)
{
    const PsychometricFit *function = &fit->function;
    return (Estimate){function->threshold, function->threshold_interval.low,
                      function->threshold_interval.high};
}

Estimate threshold_fit_get_spread(const ThresholdFit *fit, double z)
{
    const PsychometricFit *function = &fit->function;
    Estimate width = {function->width, function->width_interval.low, function->width_interval.high};
    Estimate spread = estimate_scale(width, z / PSYCHOMETRIC_NORMAL_WIDTH);
    return function->logarithmic
               ? estimate_scale(estimate_transform(spread, sinh), function->threshold)
               : spread;
}
