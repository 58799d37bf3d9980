#include "protocol/analysis_spec.h"

static void clear_spec(void *pointer)
{
    AnalysisSpec *spec = pointer;
    for (int i = 0; i < spec->filter_count; i++)
        g_strfreev(spec->filters[i].values);
    g_strfreev(spec->signal_filter.values);
    g_clear_pointer(&spec->labels, g_hash_table_unref);
}

AnalysisList *analysis_list_new(void)
{
    AnalysisList *list = g_new(AnalysisList, 1);
    *list = (AnalysisList){.specs = g_array_new(false, false, sizeof(AnalysisSpec)),
                           .strings = g_string_chunk_new(256)};
    g_array_set_clear_func(list->specs, clear_spec);
    return list;
}

void analysis_list_free(AnalysisList *list)
{
    if (!list)
        return;
    g_array_unref(list->specs);
    g_string_chunk_free(list->strings);
    g_free(list);
}

const char *const ANALYSIS_MEASURE_NAMES[ANALYSIS_MEASURE_COUNT + 1] = {
    [ANALYSIS_ACCURACY] = "accuracy",     [ANALYSIS_RT] = "rt",
    [ANALYSIS_PROPORTION] = "proportion", [ANALYSIS_DPRIME] = "dprime",
    [ANALYSIS_THRESHOLD] = "threshold",   [ANALYSIS_PSE] = "pse",
    [ANALYSIS_SETTING] = "setting",       [ANALYSIS_DURATION] = "duration",
    [ANALYSIS_TIMING] = "timing",         [ANALYSIS_CLASSIFICATION_IMAGE] = "classification-image",
};

const char *analysis_measure_get_name(AnalysisMeasure measure)
{
    return ANALYSIS_MEASURE_NAMES[measure];
}
