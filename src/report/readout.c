#include "report/readout.h"

#include "arcs/arc.h"
#include "arcs/readout_patterns.h"
#include "observer/fitted_model.h"
#include "report/cnn_kernels.h"
#include "report/readout_maps.h"

enum { ORIENTATIONS = FILTER_BANK_ORIENTATION_COUNT, CELL_WIDTH_PT = 56 };

static void draw_arcs(ImageGrid *grid, int cell, int location)
{
    enum { POINT_COUNT = 17 };
    for (int bend = ARC_MIN_BEND; bend <= ARC_MAX_BEND; bend++) {
        double x[POINT_COUNT], y[POINT_COUNT];
        for (int i = 0; i < POINT_COUNT; i++)
            arc_compute_point(location, bend, 2.0 * i / (POINT_COUNT - 1) - 1, &x[i], &y[i]);
        image_grid_add_line(grid, cell, x, y, POINT_COUNT);
    }
}

/* Each row is one template, [orientation][32][32], with the arcs of the location that its label
 * names, or else those of "left". `labels` ends with NULL. */
static void add_templates(const Report *report, const ReportObserver *observer,
                          const float *const *templates, const char *const *labels,
                          const char *name, const char *text)
{
    int row_count = (int)g_strv_length((char **)labels);
    g_autoptr(ImageGrid) grid = image_grid_new(&(ImageGridLayout){
        .columns = ORIENTATIONS,
        .rows = row_count,
        .width = ARC_IMAGE_SIZE,
        .height = ARC_IMAGE_SIZE,
        .channels = 1,
        .cell_width_pt = CELL_WIDTH_PT,
        .colormap = COLORMAP_DIVERGING,
        .column_labels = READOUT_ORIENTATION_LABELS,
        .row_labels = labels,
    });
    for (int cell = 0; cell < row_count * ORIENTATIONS; cell++) {
        int row = cell / ORIENTATIONS;
        image_grid_set_cell(grid, cell,
                            templates[row] + (ptrdiff_t)(cell % ORIENTATIONS) * ARC_IMAGE_AREA);
        draw_arcs(grid, cell, MAX(ARC_LEFT, arc_find_location(labels[row])));
    }
    report_add_image_grid(report, grid, name, observer->code, text);
}

static void add_weights(const Report *report, const ReportObserver *observer, const Model *model)
{
    const float *templates[ARC_LOCATION_COUNT];
    const char *labels[ARC_LOCATION_COUNT + 1] = ARC_LOCATION_NAMES;
    for (int i = 0; i < ARC_LOCATION_COUNT; i++)
        templates[i] = model->readout.weights + (ptrdiff_t)i * ARC_FEATURE_COUNT;
    g_autofree char *text = g_strdup_printf(
        "read-out weights of %s, by response and orientation, with that response's arcs.",
        model_kind_get_name(model->kind));
    add_templates(report, observer, templates, labels, "weights", text);
}

static void add_patterns(const Report *report, const ReportObserver *observer,
                         const SimplifiedReadout *simplified)
{
    if (simplified->pattern_count != PATTERN_KIND_COUNT)
        return;
    size_t weight_count = (size_t)ARC_LOCATION_COUNT * ARC_FEATURE_COUNT;
    g_autofree float *weights = g_new0(float, weight_count *PATTERN_KIND_COUNT);
    const float *templates[PATTERN_KIND_COUNT];
    for (PatternKind kind = 0; kind < PATTERN_KIND_COUNT; kind++) {
        readout_patterns_add(weights + kind * weight_count, kind,
                             simplified->patterns[kind].values);
        templates[kind] = weights + kind * weight_count;
    }
    add_templates(report, observer, templates, (const char *[]){"ρ1", "ρ2", "ρ3", NULL}, "patterns",
                  "the simplified read-outs for “left”, fitted to those weights.");
}

/* The most elaborate filter bank model that was fitted, or NULL. */
static const FitResult *find_filter_bank_fit(const ReportObserver *observer)
{
    for (int kind = MODEL_FEATURE_NORM; observer->fits && kind >= 0; kind--)
        if (observer->fits->results[kind])
            return observer->fits->results[kind];
    return NULL;
}

static bool has_cnn_fit(const ReportObserver *observer)
{
    return observer->fits && observer->fits->results[MODEL_CNN];
}

bool report_add_readouts(const Report *report, GError **error)
{
    bool has_heading = false;
    for (int i = 0; i < report->observer_count; i++) {
        const ReportObserver *observer = &report->observers[i];
        const FitResult *fit = find_filter_bank_fit(observer);
        if (!has_heading && (fit || has_cnn_fit(observer))) {
            html_add_text(report->document, HTML_HEADING, "What the models weigh");
            has_heading = true;
        }
        if (!fit)
            continue;
        if (!observer_task_is_default(&fit->task)) {
            if (!report_add_readout_maps(report, observer, error))
                return false;
            continue;
        }
        g_autoptr(FittedModel) fitted = fitted_model_load(report->study, observer->code, fit->kind,
                                                          (NetworkOptions){}, NO_GRAD, error);
        if (!fitted)
            return false;
        add_weights(report, observer, fitted->model);
        add_patterns(report, observer, &fit->simplified);
    }
    return report_add_cnn_kernels(report, error);
}
