#include "analysis/measures/dprime.h"

#include "analysis/factors.h"
#include "analysis/measures/measure.h"
#include "analysis/selection.h"
#include "math/signal_detection.h"
#include "math/statistics.h"

enum { DPRIME, CRITERION, HIT_RATE, FALSE_ALARM_RATE, AREA };

static const char *const SIGNAL_WORDS[] = {"yes",       "present", "signal", "seen", "old",
                                           "different", "change",  "go",     NULL};

typedef struct {
    const char *signal_column, *rating_column;
    const ResponseOutline *rating_response; /* or NULL */
    bool is_rating_only; /* otherwise a rating is the confidence in a yes or no */
    TrialList *noise_trials;
    int rating_count;
    double ratings[]; /* the distinct ones, ascending */
} DetectionTask;

static void free_task(void *pointer)
{
    g_ptr_array_unref(((DetectionTask *)pointer)->noise_trials);
    g_free(pointer);
}

const char *dprime_find_signal(const TrialList *trials)
{
    g_autoptr(GPtrArray) targets = trial_list_list_targets(trials);
    for (unsigned i = 0; targets->len == 2 && i < 2; i++)
        if (g_strv_contains(SIGNAL_WORDS, targets->pdata[i]) ||
            g_str_equal(targets->pdata[1 - i], WITHHELD_RESPONSE))
            return targets->pdata[i];
    return NULL;
}

static bool is_signal(const Analysis *analysis, const TrialRow *trial)
{
    const DetectionTask *task = analysis->state;
    if (task->signal_column)
        return selection_passes_filter(analysis, trial, &analysis->spec.signal_filter,
                                       task->signal_column);
    return g_strcmp0(trial->target, analysis->spec.signal) == 0;
}

/* A number, or a word's position among the response's keys; NAN without a rating. */
static double read_rating(const DetectionTask *task, const TrialRow *trial)
{
    const char *text = task->rating_column ? trial_row_get_text(trial, task->rating_column) : NULL;
    double number = selection_parse_number(text);
    unsigned index = 0;
    if (text && isnan(number) && task->rating_response &&
        g_ptr_array_find_with_equal_func(task->rating_response->choices, text, g_str_equal, &index))
        return index;
    return number;
}

static bool is_yes(const Analysis *analysis, const TrialRow *trial)
{
    const DetectionTask *task = analysis->state;
    if (task->is_rating_only)
        return 2 * read_rating(task, trial) >
               task->ratings[0] + task->ratings[task->rating_count - 1];
    return g_str_equal(trial->response, analysis->spec.answer);
}

static int count_roc_steps(const DetectionTask *task)
{
    return task->is_rating_only ? task->rating_count : 2 * task->rating_count;
}

/* From 0 for "certainly no"; -1 without a rating. */
static int find_roc_step(const Analysis *analysis, const TrialRow *trial)
{
    const DetectionTask *task = analysis->state;
    double rating = read_rating(task, trial);
    if (isnan(rating))
        return -1;
    int rank = 0;
    while (task->ratings[rank] < rating)
        rank++;
    if (task->is_rating_only)
        return rank;
    return is_yes(analysis, trial) ? task->rating_count + rank : task->rating_count - 1 - rank;
}

static void list_ratings(DetectionTask *task, const TrialList *trials)
{
    int count = 0;
    for (unsigned i = 0; i < trials->len; i++) {
        task->ratings[count] = read_rating(task, trial_list_get(trials, i));
        count += !isnan(task->ratings[count]);
    }
    statistics_sort(task->ratings, count);
    for (int i = 0; i < count; i++)
        if (i == 0 || task->ratings[i] != task->ratings[i - 1])
            task->ratings[task->rating_count++] = task->ratings[i];
}

static bool prepare_ratings(Analysis *analysis, DetectionTask *task, GError **error)
{
    static const char *const default_names[] = {"confidence", "rating"};
    AnalysisSpec *spec = &analysis->spec;
    for (size_t i = 0; !spec->rating && i < G_N_ELEMENTS(default_names); i++)
        if (protocol_outline_find_response(analysis->input.outline, default_names[i]))
            spec->rating = default_names[i];
    if (!spec->rating)
        return true;
    task->rating_column = selection_find_column(analysis, spec->rating, error);
    if (!task->rating_column)
        return false;
    task->rating_response = protocol_outline_find_response(analysis->input.outline, spec->rating);
    task->is_rating_only = task->rating_response && task->rating_response == analysis->response;
    list_ratings(task, analysis->trials);
    return task->rating_count > 0 ||
           fail(error, "the ratings in '%s' are neither numbers nor the keys of a response",
                spec->rating);
}

static bool choose_signal_target(Analysis *analysis, GError **error)
{
    AnalysisSpec *spec = &analysis->spec;
    g_autoptr(GPtrArray) targets = trial_list_list_targets(analysis->trials);
    if (!spec->signal)
        spec->signal = dprime_find_signal(analysis->trials);
    if (!spec->signal && targets->len == 2)
        spec->signal = targets->pdata[0];
    if (!spec->signal)
        return fail(
            error,
            "the trials have %u targets instead of 2, so 'signal' must say which are signal trials",
            targets->len);
    if (!g_ptr_array_find_with_equal_func(targets, spec->signal, g_str_equal, NULL))
        return fail_with_code(error, ERROR_NOT_FOUND, "'signal' is '%s', which is never the target",
                              spec->signal);
    if (!spec->answer)
        spec->answer = spec->signal;
    g_string_append_printf(analysis->method, "Signal trials have the target “%s”.", spec->signal);
    return true;
}

static bool choose_signal_field(Analysis *analysis, DetectionTask *task, GError **error)
{
    AnalysisSpec *spec = &analysis->spec;
    task->signal_column = selection_find_column(analysis, spec->signal_filter.field, error);
    if (!task->signal_column)
        return false;
    g_string_append_printf(analysis->method, "The field “%s” marks signal trials.",
                           spec->signal_filter.field);
    for (unsigned i = 0; !spec->answer && i < analysis->trials->len; i++)
        if (g_strv_contains(SIGNAL_WORDS, trial_list_get(analysis->trials, i)->response))
            spec->answer = trial_list_get(analysis->trials, i)->response;
    return spec->answer || task->is_rating_only ||
           fail(error, "'answer' must say which response means “signal”");
}

static void add_quantities(Analysis *analysis)
{
    static const ResultQuantity quantities[] = {
        [DPRIME] = {.key = "dprime",
                    .label = "d′",
                    .has_zero_line = true,
                    .interval = "confidence interval (delta method)"},
        [CRITERION] = {.key = "criterion",
                       .label = "Criterion c",
                       .has_zero_line = true,
                       .interval = "confidence interval (delta method)",
                       .is_plotted = true},
        [HIT_RATE] = {.key = "hit_rate",
                      .label = "Hit rate",
                      .interval = "Jeffreys interval",
                      .scale = SCALE_PROPORTION},
        [FALSE_ALARM_RATE] = {.key = "false_alarm_rate",
                              .label = "False-alarm rate",
                              .interval = "Jeffreys interval",
                              .scale = SCALE_PROPORTION},
        [AREA] = {.key = "roc_area",
                  .label = "Area under the ROC",
                  .interval = "confidence interval (DeLong)",
                  .scale = SCALE_PROPORTION},
    };
    for (int i = 0; i < (analysis->spec.rating ? AREA + 1 : AREA); i++)
        result_table_add_quantity(analysis->table, quantities[i]);
    analysis->table->free_detail = (GDestroyNotify)g_array_unref;
    g_string_append(analysis->method, " d′ is z(H) − z(F), and c is −(z(H) + z(F))/2; a rate of 0 "
                                      "or 1 is moved by half a trial.");
    if (analysis->spec.rating)
        g_string_append_printf(analysis->method,
                               " The ROC is from the ratings in “%s”, and its area is trapezoidal.",
                               analysis->spec.rating);
}

static bool prepare_dprime(Analysis *analysis, GError **error)
{
    if (!measure_keep_trials(analysis, trial_row_has_usable_answer, "an answer", error))
        return false;
    DetectionTask *task = g_malloc0(sizeof *task + analysis->trials->len * sizeof(double));
    analysis->state = task;
    analysis->free_state = free_task;
    task->noise_trials = g_ptr_array_new();
    if (!prepare_ratings(analysis, task, error))
        return false;
    bool has_signal = analysis->spec.signal_filter.field
                          ? choose_signal_field(analysis, task, error)
                          : choose_signal_target(analysis, error);
    if (!has_signal || (!task->is_rating_only && !measure_check_answer(analysis, error)))
        return false;
    add_quantities(analysis);
    /* The conditions are those of the signal trials. */
    g_autoptr(TrialList) answered = analysis->trials;
    analysis->trials = g_ptr_array_new();
    for (unsigned i = 0; i < answered->len; i++)
        g_ptr_array_add(is_signal(analysis, trial_list_get(answered, i)) ? analysis->trials
                                                                         : task->noise_trials,
                        answered->pdata[i]);
    return analysis->trials->len > 0 || fail(error, "no trial has the signal");
}

/* A noise trial serves each condition that it matches in every field, apart from those in which
 * signal trials never have its value: a contrast of 0, say, or an empty cell. */
static bool is_noise_for(const Condition *noise, const Condition *condition)
{
    for (int i = 0; i < ANALYSIS_MAX_FIELDS; i++)
        if (noise->values[i] != condition->values[i] && noise->values[i] != CONDITION_ANY_VALUE)
            return false;
    return true;
}

static void add_noise_trials(const Analysis *analysis, const char *observer)
{
    const TrialList *noise_trials = ((const DetectionTask *)analysis->state)->noise_trials;
    g_autoptr(GPtrArray) rows = result_table_select_observer(analysis->table, observer);
    for (unsigned i = 0; i < noise_trials->len; i++) {
        if (trial_list_get(noise_trials, i)->observer != observer)
            continue;
        Condition condition = factors_get_condition(analysis, trial_list_get(noise_trials, i));
        for (unsigned j = 0; j < rows->len; j++) {
            ResultRow *row = rows->pdata[j];
            if (is_noise_for(&condition, &row->condition))
                g_ptr_array_add(row->trials, noise_trials->pdata[i]);
        }
    }
}

static void estimate_roc(const Analysis *analysis, ResultRow *row)
{
    int step_count = count_roc_steps(analysis->state);
    g_autofree RatingCount *counts = g_new0(RatingCount, step_count);
    Proportion hits = {}, false_alarms = {};
    for (unsigned i = 0; i < row->trials->len; i++) {
        const TrialRow *trial = trial_list_get(row->trials, i);
        int step = find_roc_step(analysis, trial);
        if (step < 0)
            continue;
        bool has_signal = is_signal(analysis, trial);
        counts[step].signal_count += has_signal;
        counts[step].noise_count += !has_signal;
        proportion_add(has_signal ? &hits : &false_alarms, false);
    }
    row->estimates[AREA] = signal_detection_estimate_area(counts, step_count);
    GArray *points = g_array_new(false, false, sizeof(RocPoint));
    for (int step = step_count - 1; step > 0; step--) {
        hits.successes += counts[step].signal_count;
        false_alarms.successes += counts[step].noise_count;
        RocPoint point = {.false_alarm_rate = estimate_proportion(false_alarms),
                          .hit_rate = estimate_proportion(hits)};
        g_array_append_val(points, point);
    }
    row->detail = points;
}

static void estimate_row(const Analysis *analysis, ResultRow *row)
{
    Proportion hits = {}, false_alarms = {};
    for (unsigned i = 0; i < row->trials->len; i++) {
        const TrialRow *trial = trial_list_get(row->trials, i);
        proportion_add(is_signal(analysis, trial) ? &hits : &false_alarms, is_yes(analysis, trial));
    }
    if (false_alarms.count == 0) {
        row->status = "no_noise_trials";
        row->reason = "there are no trials without the signal";
        return;
    }
    Sensitivity sensitivity = signal_detection_estimate(hits, false_alarms);
    row->estimates[DPRIME] = sensitivity.dprime;
    row->estimates[CRITERION] = sensitivity.criterion;
    row->estimates[HIT_RATE] = estimate_proportion(hits);
    row->estimates[FALSE_ALARM_RATE] = estimate_proportion(false_alarms);
    if (analysis->spec.rating)
        estimate_roc(analysis, row);
}

static bool estimate_dprime(Analysis *analysis, [[maybe_unused]] GError **error)
{
    for (unsigned i = 0; i < analysis->observers->len; i++)
        add_noise_trials(analysis, analysis->observers->pdata[i]);
    for (unsigned i = 0; i < analysis->table->rows->len; i++)
        estimate_row(analysis, result_table_get_row(analysis->table, i));
    return true;
}

static void average_rocs(const Analysis *analysis, ResultRow *group)
{
    if (!analysis->spec.rating)
        return;
    g_autoptr(GPtrArray) members =
        result_table_select_condition(analysis->table, &group->condition);
    g_autofree double *hits = g_new(double, members->len);
    g_autofree double *false_alarms = g_new(double, members->len);
    const ResultQuantity *rate = &analysis->table->quantities[HIT_RATE];
    GArray *points = g_array_new(false, false, sizeof(RocPoint));
    for (int step = 0; step < count_roc_steps(analysis->state) - 1; step++) {
        for (unsigned i = 0; i < members->len; i++) {
            const GArray *roc = ((const ResultRow *)members->pdata[i])->detail;
            hits[i] = roc ? g_array_index(roc, RocPoint, step).hit_rate.value : NAN;
            false_alarms[i] = roc ? g_array_index(roc, RocPoint, step).false_alarm_rate.value : NAN;
        }
        RocPoint point = {.false_alarm_rate =
                              quantity_estimate_mean(rate, false_alarms, (int)members->len),
                          .hit_rate = quantity_estimate_mean(rate, hits, (int)members->len)};
        g_array_append_val(points, point);
    }
    group->detail = points;
}

const MeasureMethods DPRIME_MEASURE = {
    .title = "Sensitivity (d′)",
    .prepare = prepare_dprime,
    .estimate_table = estimate_dprime,
    .complete_group_row = average_rocs,
};
