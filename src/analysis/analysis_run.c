#include "analysis/analysis_run.h"

#include "analysis/effects.h"
#include "analysis/factors.h"
#include "analysis/pooling.h"
#include "analysis/selection.h"

static const MeasureMethods *const MEASURES[ANALYSIS_MEASURE_COUNT] = {
    [ANALYSIS_ACCURACY] = &ACCURACY_MEASURE,
    [ANALYSIS_RT] = &RT_MEASURE,
    [ANALYSIS_PROPORTION] = &PROPORTION_MEASURE,
    [ANALYSIS_DPRIME] = &DPRIME_MEASURE,
    [ANALYSIS_THRESHOLD] = &THRESHOLD_MEASURE,
    [ANALYSIS_PSE] = &PSE_MEASURE,
    [ANALYSIS_SETTING] = &SETTING_MEASURE,
    [ANALYSIS_DURATION] = &DURATION_MEASURE,
    [ANALYSIS_TIMING] = &TIMING_MEASURE,
    [ANALYSIS_CLASSIFICATION_IMAGE] = &CLASSIFICATION_IMAGE_MEASURE,
};

/* A setting or a hold need not be the trial's main response. */
static void choose_response(Analysis *analysis)
{
    AnalysisSpec *spec = &analysis->spec;
    const ProtocolOutline *outline = analysis->input.outline;
    bool needs_kind = spec->measure == ANALYSIS_SETTING || spec->measure == ANALYSIS_DURATION;
    ResponseValueKind kind = spec->measure == ANALYSIS_SETTING ? GIVES_NUMBER : GIVES_HOLDS;
    for (unsigned i = 0; needs_kind && !spec->response && i < outline->responses->len; i++)
        if (g_array_index(outline->responses, ResponseOutline, i).kind == kind)
            spec->response = g_array_index(outline->responses, ResponseOutline, i).name;
    analysis->response = spec->response ? protocol_outline_find_response(outline, spec->response)
                                        : protocol_outline_get_main_response(outline);
}

static void list_observers(Analysis *analysis)
{
    g_autoptr(GPtrArray) by_observer = trial_list_group_by_column(analysis->trials, "observer");
    for (unsigned i = 0; i < by_observer->len; i++)
        g_ptr_array_add(analysis->observers,
                        (char *)trial_list_get(by_observer->pdata[i], 0)->observer);
}

static void apply_labels(const Analysis *analysis)
{
    ResultTable *table = analysis->table;
    GHashTable *labels = analysis->spec.labels;
    table->quantities[0].is_plotted = true;
    for (int i = 0; labels && i < table->quantity_count; i++) {
        ResultQuantity *quantity = &table->quantities[i];
        const char *label = g_hash_table_lookup(labels, quantity->key);
        if (!label && i == 0)
            label = g_hash_table_lookup(labels, analysis_measure_get_name(analysis->spec.measure));
        if (label)
            quantity->label = selection_split_label(analysis, label, &quantity->unit);
    }
}

static void describe_selection(const Analysis *analysis)
{
    const AnalysisSpec *spec = &analysis->spec;
    GString *method = analysis->method;
    for (int i = 0; i < spec->filter_count; i++) {
        const AnalysisFilter *filter = &spec->filters[i];
        g_string_append_printf(method, "%s %s is ", i ? ", and" : " Only trials count where",
                               filter->field);
        if (filter->values) {
            g_autofree char *values = g_strjoinv(" or ", filter->values);
            g_string_append_printf(method, "%s%s", filter->is_negated ? "not " : "", values);
        } else if (isfinite(filter->min) && isfinite(filter->max)) {
            g_string_append_printf(method, "from %g to %g", filter->min, filter->max);
        } else {
            g_string_append_printf(method, isfinite(filter->min) ? "at least %g" : "at most %g",
                                   isfinite(filter->min) ? filter->min : filter->max);
        }
    }
    if (spec->filter_count > 0)
        g_string_append_c(method, '.');
    if (!g_strv_contains(spec->by, SESSIONS_FIELD) && pooling_has_several_entries(analysis->trials))
        g_string_append(
            method,
            " Sessions of different names are pooled; “by: [sessions]” would separate them.");
}

static const char *format_title(const Analysis *analysis, const MeasureMethods *measure)
{
    const AnalysisSpec *spec = &analysis->spec;
    if (spec->name)
        return spec->name;
    g_autoptr(GString) title = g_string_new(measure->title);
    if (spec->response && analysis->input.outline->responses->len > 1)
        g_string_append_printf(title, " of “%s”", spec->response);
    for (int i = 0; spec->by[i]; i++)
        g_string_append_printf(title, "%s%s", i ? " and " : " by ", spec->by[i]);
    return analysis_format(analysis, "%s", title->str);
}

static bool select_trials(Analysis *analysis, const MeasureMethods *measure, GError **error)
{
    choose_response(analysis);
    if (!selection_copy_trials(analysis, error))
        return false;
    if (measure->expand_trials && !measure->expand_trials(analysis, error))
        return false;
    return selection_apply_filters(analysis, error) && measure->prepare(analysis, error);
}

static bool estimate_observers(Analysis *analysis, const MeasureMethods *measure, GError **error)
{
    if (measure->estimate_table)
        return measure->estimate_table(analysis, error);
    for (unsigned i = 0; i < analysis->table->rows->len; i++)
        measure->estimate_row(analysis, result_table_get_row(analysis->table, i));
    return true;
}

static void estimate_group(Analysis *analysis, const MeasureMethods *measure)
{
    ResultTable *table = analysis->table;
    unsigned first = table->rows->len;
    result_table_add_group(table);
    for (unsigned i = first; measure->complete_group_row && i < table->rows->len; i++)
        measure->complete_group_row(analysis, result_table_get_row(table, i));
    for (unsigned i = 0; i < analysis->effects->len; i++)
        result_table_add_group(g_array_index(analysis->effects, Effect, i).table);
}

Analysis *analysis_run(const AnalysisSpec *spec, const AnalysisInput *input, GError **error)
{
    g_autoptr(Analysis) analysis = g_new(Analysis, 1);
    *analysis = (Analysis){
        .input = *input,
        .spec = *spec,
        .trials = g_ptr_array_new(),
        .observers = g_ptr_array_new(),
        .method = g_string_new(NULL),
        .table = result_table_new(),
        .effects = g_array_new(false, false, sizeof(Effect)),
        .rows = g_array_new(false, false, sizeof(TrialRow)),
        .strings = g_string_chunk_new(1024),
    };
    const MeasureMethods *measure = MEASURES[spec->measure];
    if (!select_trials(analysis, measure, error))
        return NULL;
    list_observers(analysis);
    apply_labels(analysis);
    describe_selection(analysis);
    analysis->title = format_title(analysis, measure);
    if (!factors_build(analysis, error) || !factors_add_rows(analysis, error) ||
        !estimate_observers(analysis, measure, error))
        return NULL;
    effects_build(analysis, measure->get_value);
    if (analysis->observers->len > 1)
        estimate_group(analysis, measure);
    return g_steal_pointer(&analysis);
}
