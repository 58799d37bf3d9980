#include "report/analysis_details.h"

#include "analysis/measures/classification_image.h"
#include "analysis/measures/dprime.h"
#include "analysis/measures/psychometric.h"
#include "report/analysis_plot.h"

static void add_function_to_json(json_t *object, const void *detail)
{
    const ThresholdFit *fit = &((const PsychometricDetail *)detail)->fit;
    if (fit->status != THRESHOLD_ESTIMATED)
        return;
    json_object_update_new(object, json_pack("{sf sf sf sb so}", "width", fit->function.width,
                                             "guess", fit->function.guess, "lapse",
                                             fit->function.lapse, "falling", fit->function.falling,
                                             "p_fit", json_real_or_null(fit->p_fit)));
}

static void add_roc_to_json(json_t *object, const void *detail)
{
    const GArray *points = detail;
    json_t *roc = json_array();
    for (unsigned i = 0; i < points->len; i++) {
        RocPoint point = g_array_index(points, RocPoint, i);
        json_array_append_new(roc, json_pack("{so so}", "false_alarm_rate",
                                             report_convert_estimate(point.false_alarm_rate),
                                             "hit_rate", report_convert_estimate(point.hit_rate)));
    }
    json_object_set_new(object, "roc", roc);
}

static json_t *convert_matrix(const float *values, int width, int height)
{
    json_t *rows = json_array();
    for (int y = 0; y < height; y++) {
        json_t *row = json_array();
        for (int x = 0; x < width; x++)
            json_array_append_new(row, json_real_or_null(*values++));
        json_array_append_new(rows, row);
    }
    return rows;
}

static void add_image_to_json(json_t *object, const void *detail)
{
    const ClassificationImage *image = detail;
    json_object_update_new(
        object,
        json_pack("{si sf si so so}", "cell_px", image->cell_px, "critical_z", image->critical_z,
                  "significant_cells", image->significant_count, "image",
                  convert_matrix(image->values, image->width, image->height), "standard_error",
                  convert_matrix(image->standard_errors, image->width, image->height)));
}

static const struct {
    void (*plot)(const DetailRows *rows);
    void (*add_to_json)(json_t *object, const void *detail);
} DETAILS[ANALYSIS_MEASURE_COUNT] = {
    [ANALYSIS_DPRIME] = {detail_plot_roc, add_roc_to_json},
    [ANALYSIS_THRESHOLD] = {detail_plot_psychometric, add_function_to_json},
    [ANALYSIS_PSE] = {detail_plot_psychometric, add_function_to_json},
    [ANALYSIS_SETTING] = {detail_plot_distribution},
    [ANALYSIS_DURATION] = {detail_plot_distribution},
    [ANALYSIS_CLASSIFICATION_IMAGE] = {detail_plot_classification_images, add_image_to_json},
};

void analysis_add_details(const Report *report, const Analysis *analysis, const char *observer)
{
    g_autoptr(GPtrArray) rows = result_table_select_observer(analysis->table, observer);
    AnalysisMeasure measure = analysis->spec.measure;
    for (int first = 0; DETAILS[measure].plot && first < (int)rows->len;
         first += ANALYSIS_SERIES_PER_FIGURE)
        DETAILS[measure].plot(
            &(DetailRows){.report = report,
                          .analysis = analysis,
                          .observer = observer,
                          .rows = (const ResultRow *const *)rows->pdata + first,
                          .count = MIN((int)rows->len - first, ANALYSIS_SERIES_PER_FIGURE)});
}

void analysis_add_detail_to_json(json_t *object, const Analysis *analysis, const ResultRow *row)
{
    if (DETAILS[analysis->spec.measure].add_to_json)
        DETAILS[analysis->spec.measure].add_to_json(object, row->detail);
}

void analysis_add_detail_alerts(const Report *report, const Analysis *analysis)
{
    bool has_functions = DETAILS[analysis->spec.measure].plot == detail_plot_psychometric;
    for (unsigned i = 0; has_functions && i < analysis->table->rows->len; i++) {
        const ResultRow *row = result_table_get_row(analysis->table, i);
        const PsychometricDetail *detail = row->detail;
        const char *condition = analysis_format_condition(analysis, &row->condition);
        if (detail && !row->status && detail->fit.p_fit < THRESHOLD_POOR_FIT_P)
            html_add_text(
                report->document, HTML_ALERT,
                "%s%s%s: the function fits poorly. Compare it with the data in its figure.",
                row->observer, *condition ? ", " : "", condition);
    }
}
