#include "ica/report/scale_figures.h"

#include "ica/report/figures.h"

/* As in the paper, finer scales have too few binocular components for disparities. */
enum { MIN_DISPARITY_SCALE = 3 };

typedef enum { UNIT_UNCHANGED, UNIT_ARCMIN, UNIT_PER_ARCMIN } Unit;

/* A histogram for each scale. */
typedef struct {
    const char *name, *caption, *label;
    Quantity quantity;
    HistogramBins bins;
    Unit unit;
} Panel;

static const Panel BINOCULARITY_PANEL = {.name = "13a",
                                         .caption = "13A. Binocularity.",
                                         .label = "Weaker eye over the stronger",
                                         .quantity = {.measure = MEASURE_BINOCULARITY},
                                         .bins = {.count = 20, .low = 0, .high = 1}};

static const Panel DISPARITY_PANELS[] = {
    {.name = "14a",
     .caption = "14A. Frequency on the sampling grid.",
     .label = "Frequency (cycles a pixel)",
     .quantity = {.measure = MEASURE_LEFT_FREQUENCY},
     .bins = {.count = 30, .low = 0, .high = 0.3}},
    {.name = "14b",
     .caption = "14B. Frequency in the visual field.",
     .label = "Frequency (cycles an arcmin)",
     .quantity = {.measure = MEASURE_LEFT_FREQUENCY},
     .bins = {.count = 50, .low = 0, .high = 0.1},
     .unit = UNIT_PER_ARCMIN},
    {.name = "15a",
     .caption = "15A. Size of the shift.",
     .label = "Shift (pixels)",
     .quantity = {.measure = MEASURE_SHIFT_LENGTH},
     .bins = {.count = 24, .low = 0, .high = 4}},
    {.name = "15b",
     .caption = "15B. The same, in the visual field.",
     .label = "Shift (arcmin)",
     .quantity = {.measure = MEASURE_SHIFT_LENGTH},
     .bins = {.count = 24, .low = 0, .high = 24},
     .unit = UNIT_ARCMIN},
    {.name = "15c",
     .caption = "15C. Horizontal shift.",
     .label = "Shift (pixels)",
     .quantity = {.measure = MEASURE_SHIFT_X},
     .bins = {.count = 25, .low = -3, .high = 3}},
    {.name = "15d",
     .caption = "15D. The same, in the visual field.",
     .label = "Shift (arcmin)",
     .quantity = {.measure = MEASURE_SHIFT_X},
     .bins = {.count = 25, .low = -15, .high = 15},
     .unit = UNIT_ARCMIN},
    {.name = "15e",
     .caption = "15E. Vertical shift.",
     .label = "Shift (pixels)",
     .quantity = {.measure = MEASURE_SHIFT_Y},
     .bins = {.count = 25, .low = -3, .high = 3}},
    {.name = "15f",
     .caption = "15F. The same, in the visual field.",
     .label = "Shift (arcmin)",
     .quantity = {.measure = MEASURE_SHIFT_Y},
     .bins = {.count = 25, .low = -15, .high = 15},
     .unit = UNIT_ARCMIN},
    {.name = "16",
     .caption = "16. Phase disparity.",
     .label = "Size of the difference (°)",
     .quantity = {.measure = MEASURE_PHASE_DISPARITY,
                  .absolute = true,
                  .factor = DEGREES_PER_RADIAN},
     .bins = {.count = 12, .low = 0, .high = 180}},
};

Estimate scale_figures_estimate_monocular_fraction(const IcaAnalysis *analysis)
{
    Quantity ratio = {.measure = MEASURE_BINOCULARITY};
    return ica_analysis_estimate_fraction(analysis, ratio, 0,
                                          analysis->measures.criteria->max_monocular_ratio);
}

static bool is_shown(const Panel *panel, const IcaAnalysis *analysis, int scale)
{
    if (panel == &BINOCULARITY_PANEL)
        return !ica_analysis_is_empty(analysis);
    return scale >= MIN_DISPARITY_SCALE && ica_analysis_has_disparities(analysis);
}

static void add_panel(HtmlDocument *document, const IcaAnalysis *scales, const Panel *panel)
{
    g_autoptr(Figure) figure = figure_new(panel->label, "Share");
    for (int i = 0; i < ICA_SCALE_COUNT; i++) {
        const IcaAnalysis *analysis = &scales[i];
        if (!is_shown(panel, analysis, i + 1))
            continue;
        Quantity quantity = panel->quantity;
        if (panel->unit == UNIT_ARCMIN)
            quantity.factor = analysis->arcmin_per_pixel;
        else if (panel->unit == UNIT_PER_ARCMIN)
            quantity.factor = 1 / analysis->arcmin_per_pixel;
        g_autofree char *label = g_strdup_printf("%g′", analysis->arcmin_per_pixel);
        Series series = {
            .label = label,
            .style = i < ICA_SCALE_COUNT / 2 ? SERIES_DASHED_LINE : SERIES_LINE,
            .color = plot_cycle_color(i % (ICA_SCALE_COUNT / 2)),
        };
        ica_figures_add_histogram(figure, analysis, quantity, panel->bins, series);
    }
    g_autofree char *name = g_strconcat("figure-", panel->name, NULL);
    if (!figure_is_empty(figure))
        html_add_figure(document, figure, name, panel->caption);
}

static void add_table_row(HtmlDocument *document, const IcaAnalysis *analysis,
                          double monocular_fraction)
{
    html_add_row(document);
    html_add_cell(document, HTML_HEADER_CELL, "%g", analysis->arcmin_per_pixel);
    html_add_cell(document, HTML_DATA_CELL, "%d", analysis->runs.count);
    html_add_cell(document, HTML_DATA_CELL, "%d",
                  run_set_summarize(&analysis->runs).converged_count);
    html_add_cell(document, HTML_DATA_CELL, "%d", analysis->measures.component_count);
    html_add_cell(document, HTML_DATA_CELL, "%.1f%%", 100 * monocular_fraction);
    html_add_cell(document, HTML_DATA_CELL, "%d",
                  analysis->measures.exclusion_counts[EXCLUSION_NONE]);
}

void scale_figures_add(HtmlDocument *document, const IcaAnalysis scales[ICA_SCALE_COUNT])
{
    html_add_text(document, HTML_HEADING, "Scales");
    double x[ICA_SCALE_COUNT], y[ICA_SCALE_COUNT], low[ICA_SCALE_COUNT], high[ICA_SCALE_COUNT];
    int count = 0;
    for (const IcaAnalysis *analysis = scales; analysis < scales + ICA_SCALE_COUNT; analysis++) {
        if (ica_analysis_is_empty(analysis))
            continue;
        if (count == 0)
            html_add_header_row(document,
                                "Arcmin a pixel|Runs|Converged|Components|Monocular|Kept");
        Estimate monocular = scale_figures_estimate_monocular_fraction(analysis);
        add_table_row(document, analysis, monocular.value);
        x[count] = analysis->arcmin_per_pixel;
        y[count] = monocular.value;
        low[count] = monocular.low;
        high[count] = monocular.high;
        count++;
    }
    if (count == 0) {
        html_add_text(document, HTML_PARAGRAPH,
                      "Figures 13 to 16 need the sweep: add --sweep N to 'ica learn'.");
        return;
    }
    html_add_text(document, HTML_PARAGRAPH,
                  "Each line is one scale, in arcmin a pixel, and its band the 95%% interval.");
    add_panel(document, scales, &BINOCULARITY_PANEL);
    g_autoptr(Figure) figure = figure_new("Scale (arcmin a pixel)", "Share monocular");
    Series series = {.style = SERIES_BARS,
                     .color = PLOT_BLUE,
                     .count = count,
                     .x = x,
                     .y = y,
                     .low = low,
                     .high = high};
    figure_add_series(figure, &series);
    html_add_figure(document, figure, "figure-13b", "13B. Monocular components.");
    for (size_t i = 0; i < G_N_ELEMENTS(DISPARITY_PANELS); i++)
        add_panel(document, scales, &DISPARITY_PANELS[i]);
}
