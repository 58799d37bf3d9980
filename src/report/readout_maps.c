#include "report/readout_maps.h"

#include "linalg/vector.h"
#include "nn/bilinear.h"
#include "observer/fitted_model.h"

enum {
    ORIENTATIONS = FILTER_BANK_ORIENTATION_COUNT,
    MAX_SHOWN_RESPONSES = 8,
    MAX_TEMPLATE_COLUMNS = 4,
    CELL_HEIGHT_PT = 56,
    MAX_ROW_WIDTH_PT = 440,
};

const char *const READOUT_ORIENTATION_LABELS[] = {"edges |", "edges \\", "edges —", "edges /"};

/* Of two responses, each is the other's negative. */
static int count_shown_responses(const ObserverTask *task)
{
    return task->response_count == 2 ? 1 : MIN(task->response_count, MAX_SHOWN_RESPONSES);
}

/* A contrast is a response against the mean of the others. Of two, it is the second against the
 * first, as in "yes" against "no". */
static int get_response(const ObserverTask *task, int index)
{
    return task->response_count == 2 ? 1 : index;
}

static void set_contrast(Logits contrast, const ObserverTask *task, int index)
{
    for (int i = 0; i < task->response_count; i++)
        contrast[i] = i == get_response(task, index) ? 1 : -1 / (float)(task->response_count - 1);
}

/* The caller frees it. */
static char *describe_contrast(const ObserverTask *task, int index)
{
    const char *name = task->response_names[get_response(task, index)];
    if (task->response_count == 2)
        return g_strdup_printf("“%s” rather than “%s”", name, task->response_names[0]);
    return g_strdup_printf("“%s” rather than the others", name);
}

static double get_cell_width_pt(PlaneSize size, int column_count, double height_pt)
{
    return fmin(height_pt * size.width / size.height, (double)MAX_ROW_WIDTH_PT / column_count);
}

/* The linear model's logit is the dot product of the image with its gradient. */
static void add_templates(const Report *report, const ReportObserver *observer, const Model *model)
{
    const ObserverTask *task = &model->task;
    int count = count_shown_responses(task);
    bool is_row = count <= MAX_TEMPLATE_COLUMNS;
    const char *const *labels = task->response_names + get_response(task, 0);
    g_autoptr(ImageGrid) grid = image_grid_new(&(ImageGridLayout){
        .columns = is_row ? count : 1,
        .rows = is_row ? 1 : count,
        .width = task->image_size.width,
        .height = task->image_size.height,
        .cell_width_pt = get_cell_width_pt(task->image_size, is_row ? count : 1,
                                           is_row ? 2.0 * CELL_HEIGHT_PT : CELL_HEIGHT_PT),
        .colormap = COLORMAP_DIVERGING,
        .column_labels = is_row ? labels : NULL,
        .row_labels = is_row ? NULL : labels,
    });
    Matrix images = matrix_new(2, observer_task_count_pixels(task));
    Matrix blank = matrix_slice_rows(images, 0, 1), gradient = matrix_slice_rows(images, 1, 1);
    for (int i = 0; i < count; i++) {
        Logits contrast;
        set_contrast(contrast, task, i);
        model_backward(gradient, &contrast, blank, model);
        image_grid_set_cell(grid, i, gradient.data);
    }
    g_aligned_free(images.data);
    g_autofree char *caption = g_strdup_printf(
        "the linear model's template%s. Where it is positive, a lighter pixel favours that "
        "response.%s",
        count > 1 ? " for each response" : "",
        task->response_count > MAX_SHOWN_RESPONSES ? " Only the first responses are shown." : "");
    report_add_image_grid(report, grid, "templates", observer->code, caption);
}

/* Each scale's wavelength, in screen pixels if the trials were replayed. */
static GPtrArray *list_scale_labels(const ObserverTask *task)
{
    GPtrArray *labels = g_ptr_array_new_with_free_func(g_free);
    int wavelength = FILTER_BANK_WAVELENGTH_PX * MAX(task->view.reduction, 1);
    for (int scale = 0; scale < task->scale_count; scale++)
        g_ptr_array_add(labels, g_strdup_printf("%d px", wavelength << scale));
    return labels;
}

static void add_weight_maps(const Report *report, const ReportObserver *observer,
                            const Model *model, int index)
{
    const ObserverTask *task = &model->task;
    FilterBank bank = model_get_filter_bank(model->kind, task);
    Logits contrast;
    set_contrast(contrast, task, index);
    g_autofree float *weights = g_new(float, model->readout.feature_count);
    readout_backward_input(weights, contrast, model->readout);

    PlaneSize size = filter_bank_get_grid_size(bank, 0);
    g_autofree float *cell = g_new(float, plane_size_get_area(size));
    g_autoptr(GPtrArray) labels = list_scale_labels(task);
    g_autoptr(ImageGrid) grid = image_grid_new(&(ImageGridLayout){
        .columns = ORIENTATIONS,
        .rows = task->scale_count,
        .width = size.width,
        .height = size.height,
        .cell_width_pt = get_cell_width_pt(size, ORIENTATIONS, CELL_HEIGHT_PT),
        .colormap = COLORMAP_DIVERGING,
        .column_labels = READOUT_ORIENTATION_LABELS,
        .row_labels = (const char *const *)labels->pdata,
    });
    const float *map = weights;
    for (int i = 0; i < task->scale_count * ORIENTATIONS; i++) {
        PlaneSize map_size = filter_bank_get_grid_size(bank, i / ORIENTATIONS);
        bilinear_forward(plane_size_view_dense(size, cell), plane_size_view_dense(map_size, map));
        vector_scale(cell, 1 / filter_bank_get_scale_gain(bank, i / ORIENTATIONS),
                     (size_t)plane_size_get_area(size));
        image_grid_set_cell(grid, i, cell);
        map += plane_size_get_area(map_size);
    }
    g_autofree char *stem = g_strdup_printf("weights-%d", get_response(task, index) + 1);
    g_autofree char *description = describe_contrast(task, index);
    g_autofree char *caption = g_strdup_printf(
        "read-out weights of %s for %s, by the filters' wavelength and orientation.",
        model_kind_get_name(model->kind), description);
    report_add_image_grid(report, grid, stem, observer->code, caption);
}

/* Of the models whose signal is energy, the one with the lowest test loss; or NULL. */
static const FitResult *find_energy_fit(const ObserverFits *fits)
{
    static const ModelKind KINDS[] = {MODEL_ENERGY, MODEL_SPATIAL_NORM, MODEL_FEATURE_NORM};
    const FitResult *best = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++) {
        const FitResult *fit = fits->results[KINDS[i]];
        if (fit && (!best || fit->test_loss < best->test_loss))
            best = fit;
    }
    return best;
}

bool report_add_readout_maps(const Report *report, const ReportObserver *observer, GError **error)
{
    const FitResult *fits[] = {observer->fits->results[MODEL_LINEAR],
                               find_energy_fit(observer->fits)};
    for (size_t i = 0; i < G_N_ELEMENTS(fits); i++) {
        if (!fits[i])
            continue;
        g_autoptr(FittedModel) fitted = fitted_model_load(
            report->study, observer->code, fits[i]->kind, (NetworkOptions){}, NO_GRAD, error);
        if (!fitted)
            return false;
        const Model *model = fitted->model;
        if (model->kind == MODEL_LINEAR)
            add_templates(report, observer, model);
        else
            for (int index = 0; index < count_shown_responses(&model->task); index++)
                add_weight_maps(report, observer, model, index);
    }
    return true;
}
