#include "report/accuracy_figure.h"

void report_add_accuracy_figure(const Report *report, const AccuracyFigure *content)
{
    int count = (int)g_strv_length((char **)content->names);
    g_autofree double *x = g_new(double, count);
    for (int i = 0; i < count; i++)
        x[i] = i;
    g_autoptr(Figure) figure = figure_new("Model", content->y_label);
    figure_set_x_categories(figure, content->names);
    figure_set_reference_line(figure, content->baseline);
    figure_include_point(figure, NAN, 1);
    bool has_ceiling = !isnan(content->ceiling.high);
    if (has_ceiling)
        figure_set_band(figure, content->ceiling.low, content->ceiling.high);
    Series series = {.style = SERIES_CIRCLES, .color = PLOT_BLUE, .count = count, .x = x};
    report_plot_estimates(figure, series, content->accuracies);
    g_autofree char *caption =
        g_strdup_printf("%s The line is the baseline%s.", content->text,
                        has_ceiling ? ", and the band is the best possible prediction" : "");
    report_add_figure(report, figure, content->stem, content->observer, caption);
}
