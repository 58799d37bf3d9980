#include "math/von_mises.h"

#include "math/statistics.h"

#include <glib.h>

/* A concentration under 1 could not be told from guessing. */
static constexpr double MAX_CONCENTRATION = 1e5;

enum { GUESS_RATE, LOG_CONCENTRATION, AXIS_COUNT };
enum { POINT_COUNT = 32, PASS_COUNT = 3 };

typedef struct {
    Interval range;
    double masses[POINT_COUNT]; /* the marginal posterior, not normalized */
} GridAxis;

/* exp(-x) I(x), for the modified Bessel function of that order: its integral (DLMF 10.32.3) by the
 * midpoint rule, over the angles where the integrand is not negligible. */
static double compute_scaled_bessel(int order, double x)
{
    enum { STEP_COUNT = 64 };
    double step = fmin(M_PI, 12 / sqrt(x)) / STEP_COUNT, sum = 0;
    for (int i = 0; i < STEP_COUNT; i++) {
        double angle = (i + 0.5) * step;
        sum += exp(x * (cos(angle) - 1)) * cos(order * angle);
    }
    return sum * step / M_PI;
}

static double convert_to_sd(double log_concentration)
{
    double concentration = exp(log_concentration);
    return sqrt(-2 * log(compute_scaled_bessel(1, concentration) /
                         compute_scaled_bessel(0, concentration)));
}

static double get_cell_center(const GridAxis *axis, int index)
{
    return axis->range.low + (axis->range.high - axis->range.low) * (index + 0.5) / POINT_COUNT;
}

static double find_quantile(const GridAxis *axis, double probability)
{
    return statistics_find_histogram_quantile(axis->masses, POINT_COUNT, axis->range.low,
                                              axis->range.high, probability);
}

static void integrate_grid(GridAxis axes[AXIS_COUNT], const double *errors, int count)
{
    double log_likelihoods[POINT_COUNT][POINT_COUNT] = {}, max_log_likelihood = -INFINITY;
    for (int i = 0; i < POINT_COUNT; i++) {
        double concentration = exp(get_cell_center(&axes[LOG_CONCENTRATION], i));
        double normalizer = compute_scaled_bessel(0, concentration);
        for (int trial = 0; trial < count; trial++) {
            double ratio = exp(concentration * (cos(errors[trial]) - 1)) / normalizer;
            for (int j = 0; j < POINT_COUNT; j++)
                log_likelihoods[i][j] +=
                    log(ratio + get_cell_center(&axes[GUESS_RATE], j) * (1 - ratio));
        }
        for (int j = 0; j < POINT_COUNT; j++)
            max_log_likelihood = fmax(max_log_likelihood, log_likelihoods[i][j]);
    }
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        axes[axis] = (GridAxis){.range = axes[axis].range};
    for (int i = 0; i < POINT_COUNT; i++)
        for (int j = 0; j < POINT_COUNT; j++) {
            double mass = exp(log_likelihoods[i][j] - max_log_likelihood);
            axes[LOG_CONCENTRATION].masses[i] += mass;
            axes[GUESS_RATE].masses[j] += mass;
        }
}

/* To its mass, with a margin of one cell. */
static void narrow_axis(GridAxis *axis)
{
    double cell = (axis->range.high - axis->range.low) / POINT_COUNT;
    axis->range = (Interval){.low = fmax(axis->range.low, find_quantile(axis, 1e-4) - cell),
                             .high = fmin(axis->range.high, find_quantile(axis, 1 - 1e-4) + cell)};
}

static Estimate summarize_axis(const GridAxis *axis)
{
    return (Estimate){find_quantile(axis, 0.5), find_quantile(axis, 0.025),
                      find_quantile(axis, 0.975)};
}

VonMisesMixture von_mises_fit_mixture(const double *errors, int count)
{
    GridAxis axes[AXIS_COUNT] = {[GUESS_RATE] = {.range = {0, 1}},
                                 [LOG_CONCENTRATION] = {.range = {0, log(MAX_CONCENTRATION)}}};
    integrate_grid(axes, errors, count);
    for (int pass = 1; pass < PASS_COUNT; pass++) {
        narrow_axis(&axes[GUESS_RATE]);
        narrow_axis(&axes[LOG_CONCENTRATION]);
        integrate_grid(axes, errors, count);
    }
    Estimate log_concentration = summarize_axis(&axes[LOG_CONCENTRATION]);
    return (VonMisesMixture){.guess_rate = summarize_axis(&axes[GUESS_RATE]),
                             .sd = estimate_transform(log_concentration, convert_to_sd),
                             .concentration = exp(log_concentration.value)};
}

double von_mises_evaluate_mixture(const VonMisesMixture *mixture, double error)
{
    double ratio = exp(mixture->concentration * (cos(error) - 1)) /
                   compute_scaled_bessel(0, mixture->concentration);
    return (ratio + mixture->guess_rate.value * (1 - ratio)) / (2 * M_PI);
}
