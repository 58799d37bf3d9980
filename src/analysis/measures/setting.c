#include "analysis/measures/setting.h"

#include "analysis/measures/measure.h"
#include "analysis/selection.h"
#include "math/circular.h"
#include "math/von_mises.h"

enum { MIN_MIXTURE_TRIALS = 20 };

/* Whether the settings are analyzed as errors. */
static bool has_reference(const Analysis *analysis)
{
    return analysis->spec.reference != NULL;
}

double setting_get_value(const Analysis *analysis, const TrialRow *trial)
{
    double value = selection_parse_number(trial->response);
    if (has_reference(analysis))
        value -= selection_parse_number(trial->target);
    return quantity_wrap(&analysis->table->quantities[0], (Estimate){.value = value}).value;
}

static bool has_numeric_response(const TrialRow *trial)
{
    return !isnan(selection_parse_number(trial->response));
}

static bool has_numeric_target(const TrialRow *trial)
{
    return !isnan(selection_parse_number(trial->target));
}

/* Makes each trial's target the right setting, if there is one. */
static bool select_reference(Analysis *analysis, GError **error)
{
    AnalysisSpec *spec = &analysis->spec;
    if (g_strcmp0(spec->reference, "none") == 0) {
        spec->reference = NULL;
        return true;
    }
    if (spec->reference) {
        const char *column = selection_find_column(analysis, spec->reference, error);
        if (!column)
            return false;
        for (unsigned i = 0; i < analysis->rows->len; i++) {
            TrialRow *row = &g_array_index(analysis->rows, TrialRow, i);
            row->target = trial_row_get_text(row, column);
        }
    } else if (trial_list_contains(analysis->trials, has_numeric_target)) {
        spec->reference = "target";
    }
    return !spec->reference ||
           measure_keep_trials(analysis, has_numeric_target, "a numeric reference", error);
}

static bool has_negative_response(const TrialRow *trial)
{
    return selection_parse_number(trial->response) < 0;
}

static void add_circular_quantities(Analysis *analysis, const char *noun, const char *unit)
{
    double period = analysis->spec.period;
    bool is_error = has_reference(analysis);
    bool is_signed = is_error || trial_list_contains(analysis->trials, has_negative_response);
    ResultTable *table = analysis->table;
    result_table_add_quantity(
        table, (ResultQuantity){.key = "mean",
                                .label = analysis_format(analysis, "Circular mean %s", noun),
                                .unit = unit,
                                .interval = "confidence interval",
                                .scale = SCALE_CIRCULAR,
                                .period = period,
                                .min = is_signed ? -period / 2 : 0});
    result_table_add_quantity(
        table, (ResultQuantity){.key = "sd",
                                .label = analysis_format(analysis, "Circular SD of %s", noun),
                                .unit = unit,
                                .interval = "confidence interval",
                                .is_plotted = is_error});
    g_string_append_printf(analysis->method, " They are circular, with a period of %g.", period);
    if (!is_error)
        return;
    result_table_add_quantity(table, (ResultQuantity){.key = "guess_rate",
                                                      .label = "Guess rate",
                                                      .interval = "credible interval",
                                                      .scale = SCALE_PROPORTION,
                                                      .is_plotted = true});
    result_table_add_quantity(table, (ResultQuantity){.key = "mixture_sd",
                                                      .label = "SD without guesses",
                                                      .unit = unit,
                                                      .interval = "credible interval"});
    table->free_detail = g_free;
    g_string_append(analysis->method, " The last two columns are of a mixture of a von Mises "
                                      "distribution and uniform guesses (Zhang and Luck, 2008).");
}

static bool is_geometric(const Analysis *analysis)
{
    return analysis->response && analysis->response->is_logarithmic && !has_reference(analysis);
}

static const char *find_unit(const Analysis *analysis)
{
    const ProtocolOutline *outline = analysis->input.outline;
    const char *unit = protocol_outline_get_field_use(outline, "value").unit;
    double period = analysis->spec.period;
    return !unit && (period == 360 || period == 180) ? "deg" : unit;
}

static bool prepare_setting(Analysis *analysis, GError **error)
{
    if (!measure_keep_trials(analysis, has_numeric_response,
                             "a numeric response; name one in 'response'", error) ||
        !select_reference(analysis, error))
        return false;
    AnalysisSpec *spec = &analysis->spec;
    if (spec->period == 0 && analysis->response)
        spec->period = analysis->response->period;
    const char *noun = spec->reference ? "error" : "setting";
    if (spec->reference)
        g_string_append_printf(analysis->method, "Errors are the setting minus “%s”.",
                               spec->reference);
    else
        g_string_append(analysis->method, "The observers' settings.");
    const char *unit = find_unit(analysis);
    analysis->level_label =
        analysis_format_label(analysis, spec->reference ? "Error" : "Setting", unit);
    if (spec->period > 0)
        add_circular_quantities(analysis, noun, unit);
    else
        measure_add_summary_quantities(analysis, noun, "", unit);
    ResultQuantity *quantities = analysis->table->quantities;
    quantities[0].has_zero_line = spec->reference != NULL;
    quantities[2].is_plotted = spec->reference != NULL;
    if (is_geometric(analysis)) {
        quantities[0].scale = quantities[1].scale = SCALE_LOGARITHMIC;
        g_string_append(analysis->method, " The scale is logarithmic, so means are geometric.");
    }
    return true;
}

static void estimate_circular(const Analysis *analysis, ResultRow *row, double *values, int count)
{
    const ResultQuantity *mean = &analysis->table->quantities[0];
    row->estimates[0] = quantity_estimate_mean(mean, values, count);
    double units_per_radian = mean->period / (2 * M_PI);
    for (int i = 0; i < count; i++)
        values[i] /= units_per_radian;
    row->estimates[1] = estimate_scale(circular_summarize(values, count).sd, units_per_radian);
    if (!has_reference(analysis) || count < MIN_MIXTURE_TRIALS)
        return;
    VonMisesMixture mixture = von_mises_fit_mixture(values, count);
    row->estimates[2] = mixture.guess_rate;
    row->estimates[3] = estimate_scale(mixture.sd, units_per_radian);
    row->detail = g_memdup2(&mixture, sizeof mixture);
}

static void estimate_setting(const Analysis *analysis, ResultRow *row)
{
    g_autofree double *values = measure_list_values(analysis, row->trials, setting_get_value);
    int count = (int)row->trials->len, mean_index = analysis->spec.uses_median;
    if (analysis->spec.period > 0) {
        estimate_circular(analysis, row, values, count);
        return;
    }
    measure_estimate_summary(analysis, row, values, count);
    row->estimates[mean_index] =
        quantity_estimate_mean(&analysis->table->quantities[mean_index], values, count);
}

const MeasureMethods SETTING_MEASURE = {
    .title = "Setting",
    .prepare = prepare_setting,
    .estimate_row = estimate_setting,
    .get_value = setting_get_value,
};
