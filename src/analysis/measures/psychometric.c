#include "analysis/measures/psychometric.h"

#include "analysis/measures/measure.h"
#include "analysis/selection.h"

static const char CREDIBLE[] = "credible interval";

static void free_detail(void *pointer)
{
    PsychometricDetail *detail = pointer;
    level_group_free(detail->group);
    g_free(detail);
}

/* Without `by`, each track keeps a function of its own. */
static void adopt_tracked_fields(Analysis *analysis)
{
    const char *const *tracks_by = trial_list_get(analysis->trials, 0)->design->tracks_by;
    for (int i = 0; !analysis->spec.has_by && i < ANALYSIS_MAX_FIELDS && tracks_by[i]; i++)
        analysis->spec.by[i] = tracks_by[i];
}

static bool prepare_levels(Analysis *analysis, GError **error)
{
    if (!measure_keep_trials(analysis, trial_row_has_level,
                             "a numeric level; name its field in 'level'", error))
        return false;
    if (!analysis->spec.level)
        analysis->spec.level = "level";
    const char *unit = NULL, *label = selection_get_label(analysis, analysis->spec.level, &unit);
    analysis->level_label = analysis_format_label(analysis, label, unit);
    adopt_tracked_fields(analysis);
    analysis->table->free_detail = free_detail;
    return true;
}

/* NULL, with the row's status set, if there is no estimate. */
static const ThresholdFit *fit_row(const Analysis *analysis, ResultRow *row,
                                   const char *pse_response)
{
    g_autoptr(TrialList) alternatives =
        trial_list_select(analysis->trials, "observer", row->observer);
    PsychometricDetail *detail = g_new(PsychometricDetail, 1);
    detail->group = level_group_new(row->trials, alternatives, pse_response);
    detail->fit = threshold_fit_group(detail->group);
    row->detail = detail;
    if (detail->fit.status == THRESHOLD_ESTIMATED)
        return &detail->fit;
    row->status = threshold_status_get_name(detail->fit.status);
    row->reason = threshold_status_get_reason(detail->fit.status);
    return NULL;
}

/* Whether ratios of the levels have a meaning. */
static bool has_ratio_scale(const TrialList *trials)
{
    for (unsigned i = 0; i < trials->len; i++) {
        const TrialRow *trial = trial_list_get(trials, i);
        if (trial->level < 0 || trial_row_get_procedure(trial).axis != LEVEL_AXIS_UNSPECIFIED)
            return false;
    }
    return true;
}

static double invert(double value)
{
    return 1 / value;
}

static bool is_in_decibels(const ResultQuantity *quantity)
{
    return quantity->scale != SCALE_LOGARITHMIC;
}

static bool prepare_threshold(Analysis *analysis, GError **error)
{
    if (!measure_keep_trials(analysis, trial_row_is_scored, "a response with a target", error) ||
        !prepare_levels(analysis, error))
        return false;
    ResultQuantity threshold = {.key = "threshold", .interval = CREDIBLE};
    const char *level = selection_get_label(analysis, analysis->spec.level, &threshold.unit);
    bool is_unnamed = g_str_equal(level, "Level");
    threshold.label = is_unnamed ? "Threshold" : analysis_format(analysis, "%s threshold", level);
    threshold.scale = has_ratio_scale(analysis->trials) ? SCALE_LOGARITHMIC : SCALE_LINEAR;
    if (analysis->spec.is_reciprocal) {
        if (is_in_decibels(&threshold) && g_strcmp0(threshold.unit, "dB") != 0)
            return fail(error, "'sensitivity' needs levels that are positive, or in decibels");
        ResultQuantity sensitivity = threshold;
        sensitivity.key = "sensitivity";
        sensitivity.label =
            is_unnamed ? "Sensitivity" : analysis_format(analysis, "%s sensitivity", level);
        if (threshold.unit && !is_in_decibels(&threshold))
            sensitivity.unit = analysis_format(analysis, "1/%s", threshold.unit);
        result_table_add_quantity(analysis->table, sensitivity);
    }
    result_table_add_quantity(analysis->table, threshold);
    g_string_append(analysis->method,
                    "A threshold is the level halfway between the guess rate and the ceiling of a "
                    "psychometric function, as the median of its posterior.");
    if (analysis->spec.is_reciprocal)
        g_string_append(analysis->method, " Sensitivity is its reciprocal.");
    return true;
}

static void estimate_threshold(const Analysis *analysis, ResultRow *row)
{
    const ThresholdFit *fit = fit_row(analysis, row, NULL);
    if (!fit)
        return;
    Estimate threshold = threshold_fit_get_threshold(fit);
    row->estimates[analysis->table->quantity_count - 1] = threshold;
    if (!analysis->spec.is_reciprocal)
        return;
    if (is_in_decibels(&analysis->table->quantities[0]))
        row->estimates[0] = (Estimate){-threshold.value, -threshold.high, -threshold.low};
    else
        row->estimates[0] = estimate_transform(threshold, invert);
}

const MeasureMethods THRESHOLD_MEASURE = {
    .title = "Threshold",
    .prepare = prepare_threshold,
    .estimate_row = estimate_threshold,
};

static bool has_negative_level(const TrialRow *trial)
{
    return trial->level < 0;
}

static bool prepare_pse(Analysis *analysis, GError **error)
{
    if (!measure_keep_trials(analysis, trial_row_has_usable_answer, "an answer", error) ||
        !prepare_levels(analysis, error))
        return false;
    AnalysisSpec *spec = &analysis->spec;
    if (!spec->answer)
        spec->answer = level_group_choose_pse_response(analysis->trials);
    const char *unit = NULL;
    selection_get_label(analysis, spec->level, &unit);
    ResultTable *table = analysis->table;
    result_table_add_quantity(table, (ResultQuantity){.key = "pse",
                                                      .label = "PSE",
                                                      .unit = unit,
                                                      .has_zero_line = trial_list_contains(
                                                          analysis->trials, has_negative_level),
                                                      .interval = CREDIBLE});
    result_table_add_quantity(table, (ResultQuantity){.key = "jnd",
                                                      .label = "JND",
                                                      .unit = unit,
                                                      .interval = CREDIBLE,
                                                      .scale = SCALE_LOGARITHMIC,
                                                      .is_plotted = true});
    result_table_add_quantity(table, (ResultQuantity){.key = "sd",
                                                      .label = "SD",
                                                      .unit = unit,
                                                      .interval = CREDIBLE,
                                                      .scale = SCALE_LOGARITHMIC});
    result_table_add_quantity(
        table, (ResultQuantity){.key = "slope",
                                .label = "Slope at the PSE",
                                .unit = analysis_format(analysis, "per %s", unit ? unit : "unit"),
                                .interval = CREDIBLE,
                                .scale = SCALE_LOGARITHMIC});
    g_string_append_printf(analysis->method,
                           "The proportion of “%s” is fitted by a cumulative normal with a lapse "
                           "rate, and estimates are the medians of the posterior. The point of "
                           "subjective equality (PSE) is its 50%% point. The just noticeable "
                           "difference (JND) is half the distance from 25%% to 75%%, or 0.674 SD.",
                           spec->answer);
    return measure_check_answer(analysis, error);
}

static void estimate_pse(const Analysis *analysis, ResultRow *row)
{
    const ThresholdFit *fit = fit_row(analysis, row, analysis->spec.answer);
    if (!fit)
        return;
    Estimate sd = threshold_fit_get_spread(fit, 1);
    row->estimates[0] = threshold_fit_get_threshold(fit);
    row->estimates[1] = threshold_fit_get_spread(fit, JND_Z);
    row->estimates[2] = sd;
    row->estimates[3] = estimate_scale(estimate_transform(sd, invert),
                                       (1 - 2 * fit->function.lapse) / sqrt(2 * M_PI));
}

const MeasureMethods PSE_MEASURE = {
    .title = "PSE",
    .prepare = prepare_pse,
    .estimate_row = estimate_pse,
};
