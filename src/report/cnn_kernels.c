/* A kernel that has not moved shows only its random start, so the start is subtracted. */
#include "report/cnn_kernels.h"

#include "math/statistics.h"
#include "observer/fitted_model.h"

enum {
    KERNEL_AREA = CNN_KERNEL_SIZE * CNN_KERNEL_SIZE,
    WEIGHT_COUNT = CNN_CHANNEL_COUNT * KERNEL_AREA,
    CELL_WIDTH_PT = 36,
};

typedef struct {
    float change[WEIGHT_COUNT]; /* fitted minus initial weights */
    double correlation;         /* of those two */
} KernelChange;

static KernelChange compute_change(const Model *fitted, uint64_t initial_seed)
{
    g_autoptr(Model) initial = model_new(MODEL_CNN, &fitted->task, initial_seed);
    size_t offset = fitted->cnn.offsets[0].conv_weight;
    double initial_weights[WEIGHT_COUNT], fitted_weights[WEIGHT_COUNT];
    KernelChange kernels = {};
    for (size_t i = 0; i < WEIGHT_COUNT; i++) {
        initial_weights[i] = initial->parameters[offset + i];
        fitted_weights[i] = fitted->parameters[offset + i];
        kernels.change[i] = (float)(fitted_weights[i] - initial_weights[i]);
    }
    kernels.correlation =
        statistics_fit_line(initial_weights, fitted_weights, WEIGHT_COUNT).correlation;
    return kernels;
}

static void add_figure(const Report *report, const GArray *changes, const GPtrArray *labels)
{
    g_autoptr(ImageGrid) grid = image_grid_new(&(ImageGridLayout){
        .columns = CNN_CHANNEL_COUNT,
        .rows = (int)changes->len,
        .width = CNN_KERNEL_SIZE,
        .height = CNN_KERNEL_SIZE,
        .cell_width_pt = CELL_WIDTH_PT,
        .colormap = COLORMAP_DIVERGING,
        .row_labels = (const char *const *)labels->pdata,
    });
    for (int cell = 0; cell < (int)changes->len * CNN_CHANNEL_COUNT; cell++) {
        const KernelChange *kernels =
            &g_array_index(changes, KernelChange, cell / CNN_CHANNEL_COUNT);
        image_grid_set_cell(grid, cell,
                            kernels->change + (ptrdiff_t)(cell % CNN_CHANNEL_COUNT) * KERNEL_AREA);
    }
    html_add_image_grid(report->document, grid, "kernels",
                        "What the CNN's first layer learnt: its four kernels minus their random "
                        "start. r is the correlation of the fitted kernels with that start, and "
                        "near 1 they have hardly moved. The order of the kernels is arbitrary.");
}

bool report_add_cnn_kernels(const Report *report, GError **error)
{
    g_autoptr(GArray) changes = g_array_new(false, false, sizeof(KernelChange));
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < report->observer_count; i++) {
        const ReportObserver *observer = &report->observers[i];
        const FitResult *fit = observer->fits ? observer->fits->results[MODEL_CNN] : NULL;
        if (!fit)
            continue;
        g_autoptr(FittedModel) fitted = fitted_model_load(report->study, observer->code, MODEL_CNN,
                                                          (NetworkOptions){}, NO_GRAD, error);
        if (!fitted)
            return false;
        KernelChange kernels = compute_change(fitted->model, fit->initial_seed);
        g_array_append_val(changes, kernels);
        g_ptr_array_add(labels,
                        g_strdup_printf("%s, r = %.2f", observer->code, kernels.correlation));
        json_object_set_new(observer->summary, "cnn_kernels",
                            json_pack("{so}", "r_initial", json_real_or_null(kernels.correlation)));
    }
    if (changes->len > 0)
        add_figure(report, changes, labels);
    return true;
}
