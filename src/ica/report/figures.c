/* The paper's rose plots are histograms here, and its scatter plots are heat maps, which stay
 * legible with 40,000 points. */
#include "ica/report/figures.h"

#include "ica/pair_set.h"

enum { MAX_BINS = 100, MAX_SHOWN_COMPONENTS = 200, COMPONENTS_PER_ROW = 10 };

/* Without a bin count there is a bin for each pixel of a patch. Without a range, the bins are
 * symmetric about 0 and cover 97.5% of the values. */
typedef struct {
    const char *label;
    Quantity quantity;
    HistogramBins bins;
} PanelAxis;

/* A histogram or, with a y axis, a heat map. */
typedef struct {
    const char *heading; /* of a section that starts with this panel, or NULL */
    const char *name, *caption;
    PanelAxis x, y;
} Panel;

static const Panel BINOCULARITY_PANELS[] = {
    {.name = "2a",
     .caption = "Binocularity.",
     .x = {.label = "Weaker eye over the stronger",
           .quantity = {.measure = MEASURE_BINOCULARITY},
           .bins = {.count = 50, .low = 0, .high = 1}}},
    {.name = "2b",
     .caption = "Components up to a ratio.",
     .x = {.label = "Weaker eye over the stronger",
           .quantity = {.measure = MEASURE_BINOCULARITY},
           .bins = {.count = 100, .low = 0, .high = 1, .cumulative = true}}},
};

static const Panel CONTROL_PANELS[] = {
    {.name = "2c",
     .caption = "The control, with unrelated left and right patches.",
     .x = {.label = "Weaker eye over the stronger",
           .quantity = {.measure = MEASURE_BINOCULARITY},
           .bins = {.count = 50, .low = 0, .high = 1}}},
    {.name = "2d",
     .caption = "Its components up to a ratio.",
     .x = {.label = "Weaker eye over the stronger",
           .quantity = {.measure = MEASURE_BINOCULARITY},
           .bins = {.count = 100, .low = 0, .high = 1, .cumulative = true}}},
};

static const Panel GABOR_PANELS[] = {
    {.name = "3a",
     .caption = "Centres of the Gabors.",
     .x = {.label = "Column (pixels)", .quantity = {.measure = MEASURE_EYE_X}},
     .y = {.label = "Row (pixels)", .quantity = {.measure = MEASURE_EYE_Y}}},
    {.name = "3b",
     .caption = "SDs of their windows: along the axis nearer to the wave, and along the other.",
     .x = {.label = "Across the bars (cycles)",
           .quantity = {.measure = MEASURE_EYE_WIDTH},
           .bins = {.count = 40, .low = 0, .high = 2}},
     .y = {.label = "Along the bars (cycles)",
           .quantity = {.measure = MEASURE_EYE_HEIGHT},
           .bins = {.count = 40, .low = 0, .high = 2}}},
    {.name = "3c",
     .caption = "Orientation. At 0° the bars are vertical.",
     .x = {.label = "Direction of the wave (°)",
           .quantity = {.measure = MEASURE_EYE_THETA, .factor = DEGREES_PER_RADIAN},
           .bins = {.count = 36, .low = 0, .high = 180}}},
    {.name = "3d",
     .caption = "Phase.",
     .x = {.label = "Phase (°)",
           .quantity = {.measure = MEASURE_EYE_PHASE, .factor = DEGREES_PER_RADIAN},
           .bins = {.count = 36, .low = -180, .high = 180}}},
    {.name = "3e",
     .caption = "Frequency, in true units; the paper's axis is twice too large.",
     .x = {.label = "Frequency (cycles a pixel)",
           .quantity = {.measure = MEASURE_EYE_FREQUENCY},
           .bins = {.count = 50, .low = 0, .high = 0.5}}},
    {.name = "3f",
     .caption = "Bandwidth, at half height.",
     .x = {.label = "Bandwidth (octaves)",
           .quantity = {.measure = MEASURE_EYE_BANDWIDTH},
           .bins = {.count = 50, .low = 0, .high = 2.5}}},
    {.name = "3g",
     .caption = "What each function misses of the amplitude spectrum.",
     .x = {.label = "Gabor (share of squares)",
           .quantity = {.measure = MEASURE_EYE_GABOR_ERROR},
           .bins = {.count = 40, .low = 0, .high = 0.3}},
     .y = {.label = "Log-Gabor (share of squares)",
           .quantity = {.measure = MEASURE_EYE_LOG_GABOR_ERROR},
           .bins = {.count = 40, .low = 0, .high = 0.3}}},
};

static const Panel DISPARITY_PANELS[] = {
    {.heading = "Orientation, frequency and phase disparity",
     .name = "4a",
     .caption = "Orientation in the two eyes.",
     .x = {.label = "Left (°)",
           .quantity = {.measure = MEASURE_LEFT_THETA, .factor = DEGREES_PER_RADIAN},
           .bins = {.count = 60, .low = 0, .high = 180}},
     .y = {.label = "Right (°)",
           .quantity = {.measure = MEASURE_RIGHT_THETA, .factor = DEGREES_PER_RADIAN},
           .bins = {.count = 60, .low = 0, .high = 180}}},
    {.name = "4b",
     .caption = "Orientation disparity.",
     .x = {.label = "Size of the difference (°)",
           .quantity = {.measure = MEASURE_THETA_DISPARITY,
                        .absolute = true,
                        .factor = DEGREES_PER_RADIAN},
           .bins = {.count = 45, .low = 0, .high = 90}}},
    {.name = "4c",
     .caption = "The same, near 0.",
     .x = {.label = "Right less left (°)",
           .quantity = {.measure = MEASURE_THETA_DISPARITY, .factor = DEGREES_PER_RADIAN},
           .bins = {.count = 45, .low = -11.25, .high = 11.25}}},
    {.name = "5a",
     .caption = "Frequency in the two eyes.",
     .x = {.label = "Left (cycles a pixel)",
           .quantity = {.measure = MEASURE_LEFT_FREQUENCY},
           .bins = {.count = 60, .low = 0, .high = 0.36}},
     .y = {.label = "Right (cycles a pixel)",
           .quantity = {.measure = MEASURE_RIGHT_FREQUENCY},
           .bins = {.count = 60, .low = 0, .high = 0.36}}},
    {.name = "5b",
     .caption = "Frequency disparity.",
     .x = {.label = "Lower frequency over higher",
           .quantity = {.measure = MEASURE_FREQUENCY_RATIO},
           .bins = {.count = 50, .low = 0.5, .high = 1}}},
    {.name = "6a",
     .caption = "Phase disparity.",
     .x = {.label = "Right less left (°)",
           .quantity = {.measure = MEASURE_PHASE_DISPARITY, .factor = DEGREES_PER_RADIAN},
           .bins = {.count = 48, .low = -180, .high = 180}}},
    {.name = "6b",
     .caption = "Its size.",
     .x = {.label = "Size of the difference (°)",
           .quantity = {.measure = MEASURE_PHASE_DISPARITY,
                        .absolute = true,
                        .factor = DEGREES_PER_RADIAN},
           .bins = {.count = 36, .low = 0, .high = 180}}},
    {.heading = "Position disparity",
     .name = "7a",
     .caption = "Horizontal shift, of the right eye's centre from the left's.",
     .x = {.label = "Shift to the right (pixels)",
           .quantity = {.measure = MEASURE_SHIFT_X},
           .bins = {.count = 100}}},
    {.name = "7d",
     .caption = "Vertical shift.",
     .x = {.label = "Shift upwards (pixels)",
           .quantity = {.measure = MEASURE_SHIFT_Y},
           .bins = {.count = 100}}},
    {.name = "7b",
     .caption = "Horizontal shift, in wavelengths.",
     .x = {.label = "Shift to the right (cycles)",
           .quantity = {.measure = MEASURE_CYCLES_X},
           .bins = {.count = 100}}},
    {.name = "7e",
     .caption = "Vertical shift, in wavelengths.",
     .x = {.label = "Shift upwards (cycles)",
           .quantity = {.measure = MEASURE_CYCLES_Y},
           .bins = {.count = 100}}},
    {.name = "7c",
     .caption = "Horizontal shifts up to a size.",
     .x = {.label = "Size of the shift (cycles)",
           .quantity = {.measure = MEASURE_CYCLES_X, .absolute = true},
           .bins = {.count = 100, .low = 0, .high = 1.25, .cumulative = true}}},
    {.name = "7f",
     .caption = "Vertical shifts up to a size.",
     .x = {.label = "Size of the shift (cycles)",
           .quantity = {.measure = MEASURE_CYCLES_Y, .absolute = true},
           .bins = {.count = 100, .low = 0, .high = 1.25, .cumulative = true}}},
    {.name = "8",
     .caption = "Both shifts together.",
     .x = {.label = "Shift to the right (cycles)",
           .quantity = {.measure = MEASURE_CYCLES_X},
           .bins = {.count = 61, .low = -1, .high = 1}},
     .y = {.label = "Shift upwards (cycles)",
           .quantity = {.measure = MEASURE_CYCLES_Y},
           .bins = {.count = 61, .low = -1, .high = 1}}},
    {.name = "9a",
     .caption = "Shift orthogonal to the bars.",
     .x = {.label = "Shift (cycles)",
           .quantity = {.measure = MEASURE_CYCLES_ORTHOGONAL},
           .bins = {.count = 100}}},
    {.name = "9b",
     .caption = "Those up to a size.",
     .x = {.label = "Size of the shift (cycles)",
           .quantity = {.measure = MEASURE_CYCLES_ORTHOGONAL, .absolute = true},
           .bins = {.count = 100, .low = 0, .high = 1.25, .cumulative = true}}},
    {.name = "9c",
     .caption = "Shift parallel to the bars.",
     .x = {.label = "Shift (cycles)",
           .quantity = {.measure = MEASURE_CYCLES_PARALLEL},
           .bins = {.count = 100}}},
    {.name = "9d",
     .caption = "Those up to a size.",
     .x = {.label = "Size of the shift (cycles)",
           .quantity = {.measure = MEASURE_CYCLES_PARALLEL, .absolute = true},
           .bins = {.count = 100, .low = 0, .high = 1.25, .cumulative = true}}},
    {.name = "10a",
     .caption = "Direction of the shift. 0° is to the right, and 90° up.",
     .x = {.label = "Direction (°)",
           .quantity = {.measure = MEASURE_SHIFT_DIRECTION, .factor = DEGREES_PER_RADIAN},
           .bins = {.count = 48, .low = -180, .high = 180}}},
    {.name = "10b",
     .caption = "That direction and the orientation.",
     .x = {.label = "Direction of the wave (°)",
           .quantity = {.measure = MEASURE_LEFT_THETA, .factor = DEGREES_PER_RADIAN},
           .bins = {.count = 36, .low = 0, .high = 180}},
     .y = {.label = "Direction of the shift (°)",
           .quantity = {.measure = MEASURE_SHIFT_DIRECTION, .factor = DEGREES_PER_RADIAN},
           .bins = {.count = 36, .low = -180, .high = 180}}},
    {.heading = "Phase and position together",
     .name = "11",
     .caption = "Phase disparity and the shift along the wave.",
     .x = {.label = "Phase disparity (°)",
           .quantity = {.measure = MEASURE_PHASE_DISPARITY, .factor = DEGREES_PER_RADIAN},
           .bins = {.count = 72, .low = -180, .high = 180}},
     .y = {.label = "Shift (cycles)",
           .quantity = {.measure = MEASURE_CYCLES_ORTHOGONAL},
           .bins = {.count = 72, .low = -1, .high = 1}}},
    {.name = "12a",
     .caption = "Combined disparity.",
     .x = {.label = "Combined disparity (pixels)",
           .quantity = {.measure = MEASURE_COMBINED_PIXELS},
           .bins = {.count = 100}}},
    {.name = "12b",
     .caption =
         "The same, in wavelengths. At whole cycles the eyes' waves agree, and at halves they are "
         "opposed.",
     .x = {.label = "Combined disparity (cycles)",
           .quantity = {.measure = MEASURE_COMBINED_CYCLES},
           .bins = {.count = 100, .low = -1.25, .high = 1.25}}},
};

void ica_figures_add_histogram(Figure *figure, const IcaAnalysis *analysis, Quantity quantity,
                               HistogramBins bins, Series series)
{
    g_autofree double *values = ica_analysis_copy_values(analysis, quantity);
    Estimate fractions[MAX_BINS];
    BootstrapColumn column = {.values = values, .width = measure_get_width(quantity.measure)};
    bootstrap_estimate_histogram(fractions, analysis->bootstrap, column, bins);
    double position_in_bin = bins.cumulative ? 1 : 0.5;
    double x[MAX_BINS], y[MAX_BINS], low[MAX_BINS], high[MAX_BINS];
    for (int i = 0; i < bins.count; i++) {
        x[i] = bins.low + (bins.high - bins.low) * (i + position_in_bin) / bins.count;
        y[i] = fractions[i].value;
        low[i] = fractions[i].low;
        high[i] = fractions[i].high;
    }
    series.count = bins.count;
    series.x = x;
    series.y = y;
    series.low = low;
    series.high = high;
    figure_add_series(figure, &series);
}

static HistogramBins resolve_bins(const IcaAnalysis *analysis, const PanelAxis *axis)
{
    if (axis->bins.count == 0)
        return (HistogramBins){
            .count = analysis->patch_size, .low = -0.5, .high = analysis->patch_size - 0.5};
    if (axis->bins.low < axis->bins.high)
        return axis->bins;
    Quantity magnitude = {.measure = axis->quantity.measure, .absolute = true};
    double limit = fmax(1e-6, ica_analysis_compute_quantile(analysis, magnitude, 0.975));
    return (HistogramBins){.count = axis->bins.count, .low = -limit, .high = limit};
}

static Figure *create_heatmap(const IcaAnalysis *analysis, const Panel *panel)
{
    HistogramBins x_bins = resolve_bins(analysis, &panel->x);
    HistogramBins y_bins = resolve_bins(analysis, &panel->y);
    g_autofree double *counts = ica_analysis_compute_joint_histogram(
        analysis, panel->x.quantity, x_bins, panel->y.quantity, y_bins);
    for (int i = 0; i < x_bins.count * y_bins.count; i++)
        counts[i] = log10(1 + counts[i]);
    Heatmap heatmap = {
        .label = "log₁₀(1 + count)",
        .values = counts,
        .columns = x_bins.count,
        .rows = y_bins.count,
        .left = x_bins.low,
        .right = x_bins.high,
        .bottom = y_bins.low,
        .top = y_bins.high,
    };
    Figure *figure = figure_new(panel->x.label, panel->y.label);
    figure_set_heatmap(figure, &heatmap);
    return figure;
}

static Figure *create_histogram(const IcaAnalysis *analysis, const Panel *panel)
{
    HistogramBins bins = resolve_bins(analysis, &panel->x);
    Figure *figure = figure_new(panel->x.label, bins.cumulative ? "Cumulative share" : "Share");
    Series series = {.style = bins.cumulative ? SERIES_LINE : SERIES_BARS, .color = PLOT_BLUE};
    ica_figures_add_histogram(figure, analysis, panel->x.quantity, bins, series);
    return figure;
}

static void add_panels(HtmlDocument *document, const IcaAnalysis *analysis, const Panel *panels,
                       size_t count)
{
    for (const Panel *panel = panels; panel < panels + count; panel++) {
        if (panel->heading)
            html_add_text(document, HTML_HEADING, "%s", panel->heading);
        g_autoptr(Figure) figure =
            panel->y.label ? create_heatmap(analysis, panel) : create_histogram(analysis, panel);
        g_autofree char *name = g_strconcat("figure-", panel->name, NULL);
        g_autofree char *number = g_ascii_strup(panel->name, -1);
        g_autofree char *caption = g_strdup_printf("%s. %s", number, panel->caption);
        html_add_figure(document, figure, name, caption);
    }
}

/* Draws the two eyes side by side, scaled to their peak, with a light column between them. */
static void draw_component(float *pixels, const float *component, int size)
{
    float peak = 1e-30F;
    for (int i = 0; i < EYE_COUNT * size * size; i++)
        peak = fmaxf(peak, fabsf(component[i]));
    for (int y = 0; y < size; y++) {
        float *row = pixels + (ptrdiff_t)y * (2 * size + 1);
        row[size] = 0.5F;
        for (int x = 0; x < size; x++) {
            row[x] = component[y * size + x] / peak;
            row[size + 1 + x] = component[(size + y) * size + x] / peak;
        }
    }
}

static void add_component_grid(HtmlDocument *document, const IcaAnalysis *analysis)
{
    int size = analysis->patch_size, width = 2 * size + 1;
    int count =
        MIN(MAX_SHOWN_COMPONENTS, analysis->measures.component_count / analysis->runs.count);
    g_autoptr(ImageGrid) grid = image_grid_new(&(ImageGridLayout){
        .columns = COMPONENTS_PER_ROW,
        .rows = (count + COMPONENTS_PER_ROW - 1) / COMPONENTS_PER_ROW,
        .width = width,
        .height = size,
        .channels = 1,
        .cell_width_pt = 50,
        .colormap = COLORMAP_GRAY,
        .limit = 1,
    });
    g_autofree float *pixels = g_new0(float, (size_t)width *(size_t)size);
    for (int cell = 0; cell < count; cell++) {
        draw_component(pixels, analysis->components + (ptrdiff_t)cell * EYE_COUNT * size * size,
                       size);
        image_grid_set_cell(grid, cell, pixels);
    }
    html_add_image_grid(
        document, grid, "figure-1",
        "1. The first run's components: left eye, then right, each scaled to its peak.");
}

void ica_figures_add(HtmlDocument *document, const IcaAnalysis *analysis,
                     const IcaAnalysis *control)
{
    html_add_text(document, HTML_HEADING, "Components");
    add_component_grid(document, analysis);
    add_panels(document, analysis, BINOCULARITY_PANELS, G_N_ELEMENTS(BINOCULARITY_PANELS));
    if (ica_analysis_is_empty(control))
        html_add_text(document, HTML_PARAGRAPH,
                      "Figures 2C and 2D need the control: add --control N to 'ica learn'.");
    else
        add_panels(document, control, CONTROL_PANELS, G_N_ELEMENTS(CONTROL_PANELS));
    add_panels(document, analysis, GABOR_PANELS, G_N_ELEMENTS(GABOR_PANELS));
    if (ica_analysis_has_disparities(analysis))
        add_panels(document, analysis, DISPARITY_PANELS, G_N_ELEMENTS(DISPARITY_PANELS));
}
