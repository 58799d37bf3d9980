/* `rt` and `timing`. */
#include "analysis/measures/measure.h"
#include "analysis/selection.h"

static bool has_response_time(const TrialRow *trial)
{
    return trial->response && !isnan(trial->rt_ms);
}

static bool is_not_wrong(const TrialRow *trial)
{
    return trial->correct || !trial->is_scored;
}

static bool mentions_correctness(const Analysis *analysis)
{
    const AnalysisSpec *spec = &analysis->spec;
    return selection_mentions_field(spec, "correct") ||
           (spec->response && selection_mentions_field(
                                  spec, analysis_format(analysis, "%s_correct", spec->response)));
}

static bool prepare_rt(Analysis *analysis, GError **error)
{
    if (!measure_keep_trials(analysis, has_response_time, "a response time", error))
        return false;
    bool omits_errors =
        trial_list_get_accuracy(analysis->trials).count > 0 && !mentions_correctness(analysis);
    if (omits_errors && !measure_keep_trials(analysis, is_not_wrong, "a correct answer", error))
        return false;
    measure_add_summary_quantities(analysis, "response time", "_rt_ms", "ms");
    g_string_append_printf(analysis->method, "Response times of the %sanswers.",
                           omits_errors ? "correct " : "");
    return true;
}

static double get_response_time([[maybe_unused]] const Analysis *analysis, const TrialRow *trial)
{
    return trial->rt_ms;
}

static void estimate_rt(const Analysis *analysis, ResultRow *row)
{
    g_autofree double *times = measure_list_values(analysis, row->trials, get_response_time);
    measure_estimate_summary(analysis, row, times, (int)row->trials->len);
}

const MeasureMethods RT_MEASURE = {
    .title = "Response time",
    .prepare = prepare_rt,
    .estimate_row = estimate_rt,
    .get_value = get_response_time,
};

static bool prepare_timing(Analysis *analysis, [[maybe_unused]] GError **error)
{
    measure_add_summary_quantities(analysis, "stimulus duration", "_stimulus_ms", "ms");
    result_table_add_quantity(analysis->table, (ResultQuantity){.key = "void_rate",
                                                                .label = "Proportion void",
                                                                .interval = "Jeffreys interval",
                                                                .scale = SCALE_PROPORTION});
    g_string_append(analysis->method, "The measured duration of the stimulus in valid trials, and "
                                      "the proportion of all trials that were void.");
    return true;
}

static void estimate_timing(const Analysis *analysis, ResultRow *row)
{
    g_autofree double *durations = g_new0(double, row->trials->len);
    int count = 0;
    Proportion voids = {};
    for (unsigned i = 0; i < row->trials->len; i++) {
        const TrialRow *trial = trial_list_get(row->trials, i);
        proportion_add(&voids, !trial->valid);
        if (trial->valid && !isnan(trial->stimulus_ms))
            durations[count++] = trial->stimulus_ms;
    }
    measure_estimate_summary(analysis, row, durations, count);
    row->estimates[3] = estimate_proportion(voids);
}

const MeasureMethods TIMING_MEASURE = {
    .title = "Timing",
    .prepare = prepare_timing,
    .estimate_row = estimate_timing,
};
