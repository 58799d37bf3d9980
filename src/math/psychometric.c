#include "math/psychometric.h"

#include "math/distributions.h"
#include "math/statistics.h"

/* log(-log 0.05) - log(-log 0.95): a Weibull function's slope times its width. */
static constexpr double SLOPE_TIMES_WIDTH = 4.0673839493;
static constexpr double RISING_PRIOR_ODDS = 20;

/* The grid is even in these. The lapse rate's root puts more points near 0, where the likelihood
 * changes fastest. */
enum { THRESHOLD, LOG_WIDTH, ROOT_LAPSE, GUESS, AXIS_COUNT };
enum { MAX_AXIS_POINTS = 64, MAX_REFINEMENTS = 6 };

typedef struct {
    Interval range;
    int count;
    double masses[MAX_AXIS_POINTS]; /* the marginal posterior, not normalized */
} GridAxis;

typedef struct {
    const LevelLikelihood *likelihood;
    PsychometricShape shape;
    bool falling;
    double expected_width; /* NAN for a flat prior */
    Interval positions;    /* the lowest and highest finite ones */
    Interval log_widths;   /* the prior's support */
    double overdispersion_priors[OVERDISPERSION_COUNT];

    GridAxis axes[AXIS_COUNT];
    double overdispersion_masses[OVERDISPERSION_COUNT];
    double log_scale; /* the masses are in units of exp(log_scale) */
} Posterior;

/* `distance` is from the threshold, in widths. */
static double evaluate_sigmoid(PsychometricShape shape, double distance, bool falling)
{
    double survival = shape == PSYCHOMETRIC_WEIBULL
                          ? exp2(-exp(SLOPE_TIMES_WIDTH * distance))
                          : distribution_compute_normal_cdf(-PSYCHOMETRIC_NORMAL_WIDTH * distance);
    return falling ? survival : 1 - survival;
}

static double get_length(Interval interval)
{
    return interval.high - interval.low;
}

/* Flat over the positions shown, and falling to 0 by half a cosine within half their span. */
static double get_threshold_prior(const Posterior *posterior, double threshold)
{
    Interval shown = posterior->positions;
    double excess = fmax(0, fmax(shown.low - threshold, threshold - shown.high));
    return (1 + cos(2 * M_PI * excess / get_length(shown))) / (3 * get_length(shown));
}

static double evaluate_normal_density(double x, double mean, double sd)
{
    double z = (x - mean) / sd;
    return exp(-z * z / 2) / (sd * sqrt(2 * M_PI));
}

/* Adaptive procedures leave the slope poorly determined, and the halfway point depends on it. A
 * flat prior on the width therefore biases their thresholds, and a Weibull function gets one that
 * favors the expected slope, with a broad tail of shallower ones. Levels that span a fraction of
 * the expected width were chosen for a steeper function, so they shift weight to a flat prior. */
static double get_log_width_prior(const Posterior *posterior, double log_width)
{
    double flat = 1 / get_length(posterior->log_widths);
    double expected_width = posterior->expected_width;
    if (isnan(expected_width))
        return flat;
    double informed = 0.85 * evaluate_normal_density(log_width, log(expected_width), 0.2) +
                      0.15 * evaluate_normal_density(log_width, log(1.5 * expected_width), 0.55);
    double flat_weight = fmax(0.01, 1 - 3 * get_length(posterior->positions) / expected_width);
    return flat_weight * flat + (1 - flat_weight) * informed;
}

/* A mixture of Beta(1, 80) and, for inattentive observers, Beta(1, 10). */
static double get_root_lapse_prior(double root)
{
    double lapse = root * root;
    double density = 0.97 * 80 * pow(1 - lapse, 79) + 0.03 * 10 * pow(1 - lapse, 9);
    return 2 * root * density;
}

/* Eta is 0 or else Beta(3, 10), of which each value takes the mass that is nearest to it. */
static void set_overdispersion_priors(double *priors, double overdispersion_probability)
{
    double lower_mass = 0;
    for (int i = 0; i < OVERDISPERSION_COUNT; i++) {
        bool is_last = i + 1 == OVERDISPERSION_COUNT;
        double upper_edge = is_last ? 1 : (OVERDISPERSIONS[i] + OVERDISPERSIONS[i + 1]) / 2;
        double cumulative_mass = distribution_compute_beta_cdf(upper_edge, 3, 10);
        priors[i] = overdispersion_probability * (cumulative_mass - lower_mass);
        lower_mass = cumulative_mass;
    }
    priors[0] += 1 - overdispersion_probability;
}

static double get_cell_center(const GridAxis *axis, int index)
{
    return axis->range.low + get_length(axis->range) * (index + 0.5) / axis->count;
}

static double get_total_mass(const GridAxis *axis)
{
    double total = 0;
    for (int i = 0; i < axis->count; i++)
        total += axis->masses[i];
    return total;
}

static double find_quantile(const GridAxis *axis, double probability)
{
    return statistics_find_histogram_quantile(axis->masses, axis->count, axis->range.low,
                                              axis->range.high, probability);
}

/* Multiplies the masses by `factor`. */
static void scale_masses(Posterior *posterior, double factor)
{
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        for (int i = 0; i < posterior->axes[axis].count; i++)
            posterior->axes[axis].masses[i] *= factor;
    for (int i = 0; i < OVERDISPERSION_COUNT; i++)
        posterior->overdispersion_masses[i] *= factor;
}

static void add_cell(Posterior *posterior, const int indices[AXIS_COUNT],
                     const double *log_likelihoods, double prior)
{
    for (int i = 0; i < OVERDISPERSION_COUNT; i++) {
        if (log_likelihoods[i] > posterior->log_scale) {
            scale_masses(posterior, exp(posterior->log_scale - log_likelihoods[i]));
            posterior->log_scale = log_likelihoods[i];
        }
        double log_ratio = log_likelihoods[i] - posterior->log_scale;
        if (log_ratio < -40)
            continue;
        double mass = prior * posterior->overdispersion_priors[i] * exp(log_ratio);
        posterior->overdispersion_masses[i] += mass;
        for (int axis = 0; axis < AXIS_COUNT; axis++)
            posterior->axes[axis].masses[indices[axis]] += mass;
    }
}

/* Adds the cells of all guess and lapse rates at one threshold and width. */
static void integrate_asymptotes(Posterior *posterior, int threshold_index, int width_index)
{
    const LevelLikelihood *likelihood = posterior->likelihood;
    const GridAxis *axes = posterior->axes;
    double threshold = get_cell_center(&axes[THRESHOLD], threshold_index);
    double log_width = get_cell_center(&axes[LOG_WIDTH], width_index);
    double prior =
        get_threshold_prior(posterior, threshold) * get_log_width_prior(posterior, log_width);
    double sigmoid[LIKELIHOOD_MAX_LEVELS] = {};
    for (int bin = 0; bin < likelihood->bin_count; bin++)
        sigmoid[bin] = evaluate_sigmoid(
            posterior->shape, (likelihood->bins[bin].position - threshold) / exp(log_width),
            posterior->falling);
    for (int i = 0; i < axes[ROOT_LAPSE].count * axes[GUESS].count; i++) {
        const int indices[AXIS_COUNT] = {[THRESHOLD] = threshold_index,
                                         [LOG_WIDTH] = width_index,
                                         [ROOT_LAPSE] = i / axes[GUESS].count,
                                         [GUESS] = i % axes[GUESS].count};
        double root_lapse = get_cell_center(&axes[ROOT_LAPSE], indices[ROOT_LAPSE]);
        double lapse = root_lapse * root_lapse;
        double guess = posterior->shape == PSYCHOMETRIC_SYMMETRIC
                           ? lapse
                           : get_cell_center(&axes[GUESS], indices[GUESS]);
        double rise = 1 - guess - lapse;
        double log_likelihoods[OVERDISPERSION_COUNT] = {};
        for (int bin = 0; bin < likelihood->bin_count; bin++)
            level_likelihood_accumulate(log_likelihoods, likelihood, bin,
                                        guess + rise * sigmoid[bin]);
        add_cell(posterior, indices, log_likelihoods, prior * get_root_lapse_prior(root_lapse));
    }
}

static void integrate_grid(Posterior *posterior)
{
    scale_masses(posterior, 0);
    posterior->log_scale = -INFINITY;
    for (int i = 0; i < posterior->axes[THRESHOLD].count; i++)
        for (int j = 0; j < posterior->axes[LOG_WIDTH].count; j++)
            integrate_asymptotes(posterior, i, j);
}

/* Narrows each axis to its mass, with a margin of one cell. False, with nothing changed, if that
 * would gain little. */
static bool narrow_grid(Posterior *posterior)
{
    Interval ranges[AXIS_COUNT];
    bool is_worthwhile = false;
    for (int i = 0; i < AXIS_COUNT; i++) {
        const GridAxis *axis = &posterior->axes[i];
        double cell = get_length(axis->range) / axis->count;
        ranges[i].low = fmax(axis->range.low, find_quantile(axis, 2e-4) - cell);
        ranges[i].high = fmin(axis->range.high, find_quantile(axis, 1 - 2e-4) + cell);
        is_worthwhile |= get_length(ranges[i]) < 0.6 * get_length(axis->range);
    }
    for (int i = 0; is_worthwhile && i < AXIS_COUNT; i++)
        posterior->axes[i].range = ranges[i];
    return is_worthwhile;
}

static Posterior create_prior(const LevelLikelihood *likelihood, PsychometricPrior settings)
{
    const LevelBin *bins = likelihood->bins;
    int first = isinf(bins[0].position) ? 1 : 0, last = likelihood->bin_count - 1;
    double span = bins[last].position - bins[first].position, min_spacing = span;
    for (int i = first; i < last; i++)
        min_spacing = fmin(min_spacing, bins[i + 1].position - bins[i].position);
    double min_width = fmax(min_spacing / 2, span / 500), max_width = 3 * span;
    double expected_width = SLOPE_TIMES_WIDTH / settings.expected_slope;
    double guess = settings.guess;
    if (!isnan(expected_width)) {
        min_width = fmin(min_width, expected_width / 5);
        max_width = fmax(max_width, expected_width * 5);
    }
    Posterior prior = {
        .likelihood = likelihood,
        .shape = settings.shape,
        .expected_width = expected_width,
        .positions = {bins[first].position, bins[last].position},
        .log_widths = {log(min_width), log(max_width)},
    };
    set_overdispersion_priors(prior.overdispersion_priors, settings.overdispersion_probability);
    prior.axes[THRESHOLD] = (GridAxis){
        .range = {prior.positions.low - span / 2, prior.positions.high + span / 2},
        .count = MAX_AXIS_POINTS,
    };
    prior.axes[LOG_WIDTH] = (GridAxis){.range = prior.log_widths, .count = 20};
    prior.axes[GUESS] = isnan(guess) ? (GridAxis){.range = {0, 0.5}, .count = 10}
                                     : (GridAxis){.range = {guess, guess}, .count = 1};
    double max_lapse = fmin(0.5, 1 - prior.axes[GUESS].range.high);
    prior.axes[ROOT_LAPSE] = (GridAxis){.range = {0, sqrt(max_lapse)}, .count = 8};
    return prior;
}

/* The marginal likelihood. A free guess rate's prior is uniform over `guess_range`. */
static double get_log_evidence(const Posterior *posterior, Interval guess_range)
{
    double mass = get_total_mass(&posterior->axes[THRESHOLD]);
    for (int i = 0; i < AXIS_COUNT; i++)
        if (posterior->axes[i].count > 1)
            mass *= get_length(posterior->axes[i].range) / posterior->axes[i].count;
    if (posterior->axes[GUESS].count > 1)
        mass /= get_length(guess_range);
    return posterior->log_scale + log(mass);
}

/* The same for one accuracy at all levels, uniform from `min_accuracy` to 1. */
static double get_constant_log_evidence(Posterior posterior, double min_accuracy)
{
    const GridAxis accuracies = {.range = {min_accuracy, 1}, .count = 200};
    scale_masses(&posterior, 0);
    posterior.log_scale = -INFINITY;
    for (int i = 0; i < accuracies.count; i++) {
        double log_likelihoods[OVERDISPERSION_COUNT] = {};
        for (int bin = 0; bin < posterior.likelihood->bin_count; bin++)
            level_likelihood_accumulate(log_likelihoods, posterior.likelihood, bin,
                                        get_cell_center(&accuracies, i));
        add_cell(&posterior, (const int[AXIS_COUNT]){}, log_likelihoods, 1.0 / accuracies.count);
    }
    return posterior.log_scale + log(get_total_mass(&posterior.axes[THRESHOLD]));
}

static Posterior compute_posterior(Posterior posterior, bool falling)
{
    posterior.falling = falling;
    integrate_grid(&posterior);
    for (int i = 0; i < MAX_REFINEMENTS && narrow_grid(&posterior); i++)
        integrate_grid(&posterior);
    return posterior;
}

static PsychometricFit summarize_posterior(const Posterior *posterior)
{
    const GridAxis *axes = posterior->axes;
    PsychometricFit fit = {
        .shape = posterior->shape,
        .logarithmic = posterior->likelihood->logarithmic,
        .falling = posterior->falling,
        .threshold = find_quantile(&axes[THRESHOLD], 0.5),
        .threshold_interval = {find_quantile(&axes[THRESHOLD], 0.025),
                               find_quantile(&axes[THRESHOLD], 0.975)},
        .width = exp(find_quantile(&axes[LOG_WIDTH], 0.5)),
        .width_interval = {exp(find_quantile(&axes[LOG_WIDTH], 0.025)),
                           exp(find_quantile(&axes[LOG_WIDTH], 0.975))},
        .guess = find_quantile(&axes[GUESS], 0.5),
        .lapse = pow(find_quantile(&axes[ROOT_LAPSE], 0.5), 2),
    };
    if (fit.shape == PSYCHOMETRIC_SYMMETRIC)
        fit.guess = fit.lapse;
    if (fit.logarithmic) {
        fit.threshold = exp(fit.threshold);
        fit.threshold_interval.low = exp(fit.threshold_interval.low);
        fit.threshold_interval.high = exp(fit.threshold_interval.high);
    }
    for (int i = 0; i < OVERDISPERSION_COUNT; i++)
        fit.overdispersion += OVERDISPERSIONS[i] * posterior->overdispersion_masses[i] /
                              get_total_mass(&axes[THRESHOLD]);
    return fit;
}

PsychometricFit psychometric_fit(const LevelLikelihood *likelihood, PsychometricPrior prior)
{
    Posterior initial = create_prior(likelihood, prior);
    Interval guess_range = initial.axes[GUESS].range;
    Posterior rising = compute_posterior(initial, false),
              falling = compute_posterior(initial, true);
    /* Protocols make higher levels easier, unless the answers show otherwise. */
    bool is_falling = get_log_evidence(&falling, guess_range) >
                      get_log_evidence(&rising, guess_range) + log(RISING_PRIOR_ODDS);
    const Posterior *best = is_falling ? &falling : &rising;
    PsychometricFit fit = summarize_posterior(best);
    fit.log_evidence_ratio =
        get_log_evidence(best, guess_range) - get_constant_log_evidence(initial, guess_range.low);
    return fit;
}

double psychometric_evaluate_sigmoid(const PsychometricFit *fit, double position)
{
    double threshold = psychometric_get_position(fit, fit->threshold);
    return evaluate_sigmoid(fit->shape, (position - threshold) / fit->width, fit->falling);
}

double psychometric_evaluate(const PsychometricFit *fit, double position)
{
    return fit->guess +
           (1 - fit->guess - fit->lapse) * psychometric_evaluate_sigmoid(fit, position);
}
