#include "observer/controversial_scores.h"

#include "analysis/double_pass.h"
#include "observer/controversial_fields.h"
#include "observer/optimized_stimuli.h"

static_assert(MODEL_KIND_COUNT - RANKING_MAX_CANDIDATES <= 0);

enum { BISECTION_STEPS = 40 };

typedef struct {
    const char *response; /* equal texts have equal addresses */
    int stimulus_index;
    double baseline_probability;            /* of the response */
    double probabilities[MODEL_KIND_COUNT]; /* likewise; NAN for a model without a prediction */
    bool is_most_probable[MODEL_KIND_COUNT];
} ScoredTrial;

bool trial_row_is_controversial(const TrialRow *trial)
{
    return g_strcmp0(trial_row_get_text(trial, OPTIMIZED_FOR_FIELD), CONTROVERSIAL_MARKER) == 0;
}

/* `prediction` maps responses to probabilities, and may be NULL. Returns whether it has a valid one
 * for the trial's response. */
static bool read_prediction(ScoredTrial *trial, ModelKind kind, json_t *prediction)
{
    double own_probability = NAN, max_other_probability = 0;
    const char *response = NULL;
    json_t *value = NULL;
    json_object_foreach (prediction, response, value) {
        double probability = json_is_number(value) ? json_number_value(value) : NAN;
        if (g_ascii_strcasecmp(response, trial->response) == 0)
            own_probability = probability;
        else
            max_other_probability = fmax(max_other_probability, probability);
    }
    bool is_valid = own_probability >= 0 && own_probability <= 1;
    trial->probabilities[kind] = is_valid ? own_probability : NAN;
    trial->is_most_probable[kind] = own_probability > max_other_probability;
    return is_valid;
}

static bool read_trial(ScoredTrial *trial, const TrialRow *row)
{
    const char *text = trial_row_get_text(row, PREDICTIONS_FIELD);
    g_autoptr(json_t) predictions = text ? json_loads(text, 0, NULL) : NULL;
    trial->response = row->response;
    bool has_prediction = false;
    for (ModelKind kind = 0; kind < MODEL_KIND_COUNT; kind++)
        has_prediction |=
            read_prediction(trial, kind, json_object_get(predictions, model_kind_get_name(kind)));
    return has_prediction;
}

/* A new array of ScoredTrial, in which the trials of a stimulus are adjacent. */
static GArray *read_trials(ControversialScores *scores, const TrialList *answered)
{
    GArray *trials = g_array_new(false, false, sizeof(ScoredTrial));
    g_autoptr(GPtrArray) stimuli = trial_list_group_by_column(answered, "stimulus");
    for (unsigned i = 0; i < stimuli->len; i++) {
        const TrialList *rows = stimuli->pdata[i];
        unsigned previous_count = trials->len;
        for (unsigned j = 0; j < rows->len; j++) {
            ScoredTrial trial = {.stimulus_index = scores->stimulus_count};
            if (read_trial(&trial, trial_list_get(rows, j)))
                g_array_append_val(trials, trial);
        }
        scores->stimulus_count += trials->len > previous_count;
    }
    scores->trial_count = (int)trials->len;
    scores->omitted_count = (int)(answered->len - trials->len);
    return trials;
}

/* Returns the number of distinct responses. */
static int fit_baseline(ControversialScores *scores, ScoredTrial *trials)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    for (int i = 0; i < scores->trial_count; i++) {
        int count = GPOINTER_TO_INT(g_hash_table_lookup(counts, trials[i].response));
        g_hash_table_insert(counts, (char *)trials[i].response, GINT_TO_POINTER(count + 1));
    }
    for (int i = 0; i < scores->trial_count; i++) {
        int count = GPOINTER_TO_INT(g_hash_table_lookup(counts, trials[i].response));
        double frequency = (double)count / scores->trial_count;
        trials[i].baseline_probability = frequency;
        scores->baseline_log_likelihood += log(frequency);
        scores->baseline_accuracy = fmax(scores->baseline_accuracy, frequency);
    }
    return (int)g_hash_table_size(counts);
}

/* From all pairs of trials that showed one stimulus. */
static Interval compute_ceiling(const ScoredTrial *trials, int trial_count, int alternative_count)
{
    Proportion agreement = {};
    for (int i = 0; i < trial_count; i++)
        for (int j = i + 1; j < trial_count && trials[j].stimulus_index == trials[i].stimulus_index;
             j++)
            proportion_add(&agreement, trials[i].response == trials[j].response);
    if (agreement.count < DOUBLE_PASS_MIN_PAIRS)
        return (Interval){NAN, NAN};
    return double_pass_compute_ceiling(proportion_get_value(agreement), alternative_count);
}

static double mix_with_baseline(const ScoredTrial *trial, ModelKind kind, double lapse_rate)
{
    return (1 - lapse_rate) * trial->probabilities[kind] + lapse_rate * trial->baseline_probability;
}

static double compute_lapse_derivative(const ScoredTrial *trials, int trial_count, ModelKind kind,
                                       double lapse_rate)
{
    double derivative = 0;
    for (int i = 0; i < trial_count; i++)
        derivative += (trials[i].baseline_probability - trials[i].probabilities[kind]) /
                      mix_with_baseline(&trials[i], kind, lapse_rate);
    return derivative;
}

/* The log likelihood is concave in the lapse rate, so its derivative is bisected. The result is
 * above 0, which keeps the logarithms finite. */
static double fit_lapse_rate(const ScoredTrial *trials, int trial_count, ModelKind kind)
{
    double low = 0, high = CONTROVERSIAL_MAX_LAPSE_RATE;
    for (int step = 0; step < BISECTION_STEPS; step++) {
        double middle = (low + high) / 2;
        if (compute_lapse_derivative(trials, trial_count, kind, middle) >= 0)
            low = middle;
        else
            high = middle;
    }
    return high;
}

/* The repeats of a stimulus are correlated, so the stimulus is the unit. */
static Estimate estimate_accuracy(const ScoredTrial *trials, int trial_count, ModelKind kind)
{
    int stimulus_count = trials[trial_count - 1].stimulus_index + 1;
    g_autofree Proportion *hits = g_new0(Proportion, (size_t)stimulus_count);
    for (int i = 0; i < trial_count; i++)
        proportion_add(&hits[trials[i].stimulus_index], trials[i].is_most_probable[kind]);
    g_autofree double *accuracies = g_new(double, (size_t)stimulus_count);
    for (int i = 0; i < stimulus_count; i++)
        accuracies[i] = proportion_get_value(hits[i]);
    Estimate mean = estimate_mean(accuracies, stimulus_count);
    return (Estimate){.value = mean.value, .low = fmax(mean.low, 0), .high = fmin(mean.high, 1)};
}

/* Adds each trial's log likelihood minus the baseline's to its element of `stimulus_gains`. */
static ControversialScore score_model(double *stimulus_gains, const ScoredTrial *trials,
                                      int trial_count, ModelKind kind)
{
    ControversialScore score = {.kind = kind,
                                .lapse_rate = fit_lapse_rate(trials, trial_count, kind),
                                .accuracy = estimate_accuracy(trials, trial_count, kind)};
    for (int i = 0; i < trial_count; i++) {
        double probability = mix_with_baseline(&trials[i], kind, score.lapse_rate);
        score.log_likelihood += log(probability);
        stimulus_gains[trials[i].stimulus_index] +=
            log(probability / trials[i].baseline_probability);
    }
    return score;
}

static bool predicts_all_trials(const ScoredTrial *trials, int trial_count, ModelKind kind)
{
    for (int i = 0; i < trial_count; i++)
        if (isnan(trials[i].probabilities[kind]))
            return false;
    return true;
}

ControversialScores controversial_scores_compute(const TrialList *answered)
{
    ControversialScores scores = {};
    g_autoptr(GArray) trial_array = read_trials(&scores, answered);
    if (scores.stimulus_count < CONTROVERSIAL_MIN_STIMULI)
        return scores;
    ScoredTrial *trials = (ScoredTrial *)trial_array->data;
    int alternative_count = fit_baseline(&scores, trials);
    scores.prediction_ceiling = compute_ceiling(trials, scores.trial_count, alternative_count);

    size_t gain_count = (size_t)MODEL_KIND_COUNT * (size_t)scores.stimulus_count;
    g_autofree double *gains = g_new0(double, gain_count);
    for (ModelKind kind = 0; kind < MODEL_KIND_COUNT; kind++) {
        if (!predicts_all_trials(trials, scores.trial_count, kind))
            continue;
        double *stimulus_gains = gains + (ptrdiff_t)scores.model_count * scores.stimulus_count;
        scores.models[scores.model_count++] =
            score_model(stimulus_gains, trials, scores.trial_count, kind);
    }
    if (scores.model_count > 0)
        scores.ranking = ranking_compute(gains, scores.model_count, scores.stimulus_count);
    return scores;
}
