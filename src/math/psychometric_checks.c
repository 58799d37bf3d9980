#include "math/psychometric_checks.h"

#include "math/distributions.h"
#include "math/monotone.h"

/* The threshold and the width. The lapse rate is held mostly by its prior. */
enum { FREE_PARAMETER_COUNT = 2 };
enum { MIN_SEGMENT_COUNT = 4 };

/* The deviance of each trial where accuracy is off by about 6 percentage points. */
static constexpr double NEGLIGIBLE_DEVIANCE_PER_TRIAL = 0.02;

/* No answer is certain under a fit, whose parameters are themselves uncertain. */
static double predict_accuracy(const PsychometricFit *fit, double position)
{
    return CLAMP(psychometric_evaluate(fit, position), 1e-4, 1 - 1e-4);
}

double psychometric_test_fit(const PsychometricFit *fit, const LevelLikelihood *likelihood)
{
    Proportion observed[LIKELIHOOD_MAX_LEVELS] = {};
    double predicted[LIKELIHOOD_MAX_LEVELS] = {};
    for (int i = 0; i < likelihood->bin_count; i++) {
        observed[i] = likelihood->bins[i].correct;
        predicted[i] = predict_accuracy(fit, likelihood->bins[i].position);
    }
    return inference_test_deviance(observed, predicted, likelihood->bin_count,
                                   FREE_PARAMETER_COUNT);
}

double psychometric_compute_deviance_gain(const PsychometricFit *fit,
                                          const LevelLikelihood *likelihood)
{
    const LevelBin *bins = likelihood->bins;
    Proportion total = {};
    for (int i = 0; i < likelihood->bin_count; i++) {
        total.successes += bins[i].correct.successes;
        total.count += bins[i].correct.count;
    }
    double gain = 0;
    for (int i = 0; i < likelihood->bin_count; i++)
        gain +=
            inference_compute_deviance(bins[i].correct, proportion_get_value(total)) -
            inference_compute_deviance(bins[i].correct, predict_accuracy(fit, bins[i].position));
    return gain;
}

/* `sign` is 1 for a rising regression and -1 for a falling one. */
static double compute_isotonic_deviance(const LevelLikelihood *likelihood, int trial_count,
                                        double sign)
{
    /* Repeating each accuracy once for each trial weights the regression. */
    g_autofree double *values = g_new0(double, trial_count);
    const LevelBin *bins = likelihood->bins;
    for (int bin = 0, index = 0; bin < likelihood->bin_count; bin++)
        for (int i = 0; i < bins[bin].correct.count; i++)
            values[index++] = sign * proportion_get_value(bins[bin].correct);
    monotone_regress(values, trial_count);
    double deviance = 0;
    for (int bin = 0, index = 0; bin < likelihood->bin_count; bin++) {
        deviance += inference_compute_deviance(bins[bin].correct, sign * values[index]);
        index += bins[bin].correct.count;
    }
    return deviance;
}

double psychometric_test_monotonicity(const LevelLikelihood *likelihood)
{
    int trial_count = 0;
    for (int bin = 0; bin < likelihood->bin_count; bin++)
        trial_count += likelihood->bins[bin].correct.count;
    if (trial_count == 0)
        return NAN;
    double deviance = fmin(compute_isotonic_deviance(likelihood, trial_count, 1),
                           compute_isotonic_deviance(likelihood, trial_count, -1));
    if (deviance < NEGLIGIBLE_DEVIANCE_PER_TRIAL * trial_count)
        return 1;
    return distribution_compute_chi_squared_tail(deviance, likelihood->bin_count - 1);
}

typedef struct {
    double score, information; /* for the threshold, at the fit */
    double sum_of_squares;     /* of each segment's score, over its information */
    int segment_count;
} ScoreSums;

static void add_segment(ScoreSums *sums, const PsychometricFit *fit,
                        const PsychometricTrial *trials, int count)
{
    double step = fit->width / 100, score = 0, information = 0;
    for (int i = 0; i < count; i++) {
        double position = psychometric_get_position(fit, trials[i].level);
        double p = predict_accuracy(fit, position);
        double derivative =
            (predict_accuracy(fit, position + step) - predict_accuracy(fit, position - step)) /
            (2 * step);
        score += (trials[i].correct - p) * derivative / (p * (1 - p));
        information += derivative * derivative / (p * (1 - p));
    }
    /* A segment that cannot place the threshold within one width says nothing of it. */
    if (information * fit->width * fit->width < 1)
        return;
    sums->score += score;
    sums->information += information;
    sums->sum_of_squares += score * score / information;
    sums->segment_count++;
}

StabilityTest psychometric_test_stability(const PsychometricFit *fit,
                                          const PsychometricTrial *trials, int count)
{
    int session_count = 1;
    for (int i = 1; i < count; i++)
        session_count += trials[i].session != trials[i - 1].session;
    int part_count = (MIN_SEGMENT_COUNT + session_count - 1) / session_count;
    ScoreSums sums = {};
    for (int start = 0, end = 0; start < count; start = end) {
        while (end < count && trials[end].session == trials[start].session)
            end++;
        for (int part = 0; part < part_count; part++) {
            int first = start + (end - start) * part / part_count;
            int next = start + (end - start) * (part + 1) / part_count;
            add_segment(&sums, fit, trials + first, next - first);
        }
    }
    if (sums.segment_count < 2)
        return (StabilityTest){.p_value = NAN, .excess_variance = NAN};
    double q = sums.sum_of_squares - sums.score * sums.score / sums.information;
    return (StabilityTest){
        .p_value = distribution_compute_chi_squared_tail(q, sums.segment_count - 1),
        .excess_variance = fmax(0, q / (sums.segment_count - 1) - 1) / sums.information,
    };
}
