#include "report/analysis_plot.h"

const char *analysis_get_file_stem(const Analysis *analysis)
{
    const char *protocol = trial_list_get(analysis->input.trials, 0)->protocol;
    if (analysis->spec.name)
        return analysis_format(analysis, "%s-%s", protocol, analysis->spec.name);
    g_autofree char *fields = g_strjoinv("-", (char **)analysis->spec.by);
    return analysis_format(analysis, "%s-%s%s%s", protocol,
                           analysis_measure_get_name(analysis->spec.measure), *fields ? "-" : "",
                           fields);
}

enum { MAX_TICKED_VALUES = 12 };
static constexpr double SERIES_SPACING_PT = 3;

typedef struct {
    const Analysis *analysis;
    const ResultQuantity *quantity;
    int quantity_index;
    int x_factor;
    double circular_center; /* circular values are drawn within half a period of it */
} QuantityPlot;

void analysis_add_figure(const Report *report, const Analysis *analysis, const Figure *figure,
                         const char *name, const char *observer, const char *caption)
{
    const char *stem = analysis_format(analysis, "%s-%s", analysis_get_file_stem(analysis), name);
    report_add_figure(report, figure, stem, observer ? observer : "Group", caption);
}

Series analysis_create_series(const char *label, int index)
{
    return (Series){.label = *label ? label : NULL,
                    .style = plot_cycle_marker(index),
                    .color = plot_cycle_color(index)};
}

/* A numeric one before any other; then the one with the most values. */
static int choose_x_factor(const Analysis *analysis)
{
    int best = 0;
    for (int i = 1; i < analysis->factor_count; i++) {
        const Factor *factor = &analysis->factors[i], *other = &analysis->factors[best];
        bool is_numeric = factor->is_numeric && factor->values->len > 1,
             is_other_numeric = other->is_numeric && other->values->len > 1;
        if (is_numeric != is_other_numeric ? is_numeric : factor->values->len > other->values->len)
            best = i;
    }
    return best;
}

static bool has_slope(const QuantityPlot *plot)
{
    const GArray *effects = plot->analysis->effects;
    for (unsigned i = 0; i < effects->len; i++)
        if (g_array_index(effects, Effect, i).kind == EFFECT_SLOPE &&
            g_array_index(effects, Effect, i).factor == plot->x_factor)
            return true;
    return false;
}

/* If the middle value is nearer the geometric mean of the ends than their arithmetic mean. A slope
 * is seen on a linear axis, unless that would crowd the values. */
static bool suits_log_axis(const QuantityPlot *plot, const double *values, int count)
{
    double min = values[0], max = values[count - 1];
    double middle = (values[count / 2] + values[(count - 1) / 2]) / 2;
    return count > 2 && min > 0 && max >= (has_slope(plot) ? 20 : 5) * min &&
           2 * middle < sqrt(min * max) + (min + max) / 2;
}

static void set_x_axis(Figure *figure, const QuantityPlot *plot)
{
    const Factor *factor = &plot->analysis->factors[plot->x_factor];
    int count = (int)factor->values->len;
    g_autofree const char **names = g_new0(const char *, (size_t)count + 1);
    g_autofree double *numbers = g_new0(double, count);
    for (int i = 0; i < count; i++) {
        names[i] = factor_get_value(factor, i)->text;
        numbers[i] = factor_get_value(factor, i)->number;
    }
    if (!factor->is_numeric) {
        figure_set_x_categories(figure, names);
        return;
    }
    if (suits_log_axis(plot, numbers, count))
        figure_set_log_x(figure);
    else
        figure_pad_x(figure, numbers[0], numbers[count - 1], count == 2 ? 0.2 : 0.02);
    if (!factor->is_binned && count <= MAX_TICKED_VALUES)
        figure_set_x_ticks(figure, numbers, count);
}

static Figure *create_figure(const QuantityPlot *plot, const char *x_label)
{
    const ResultQuantity *quantity = plot->quantity;
    Figure *figure =
        figure_new(x_label, analysis_format_label(plot->analysis, quantity->label, quantity->unit));
    if (quantity->scale == SCALE_LOGARITHMIC)
        figure_set_log_y(figure);
    if (quantity->has_zero_line)
        figure_set_reference_line(figure, 0);
    return figure;
}

static Estimate get_estimate(const QuantityPlot *plot, const ResultRow *row)
{
    ResultQuantity centered = *plot->quantity;
    centered.min = plot->circular_center - centered.period / 2;
    return quantity_wrap(&centered, row->estimates[plot->quantity_index]);
}

static const char *format_caption(const QuantityPlot *plot, const char *observer)
{
    const ResultQuantity *quantity = plot->quantity;
    if (observer)
        return analysis_format(plot->analysis, "%s. Each error bar is a 95%% %s.", quantity->label,
                               quantity->interval);
    static const char *const means[] = {[SCALE_LINEAR] = "mean",
                                        [SCALE_PROPORTION] = "mean",
                                        [SCALE_LOGARITHMIC] = "geometric mean",
                                        [SCALE_CIRCULAR] = "circular mean"};
    return analysis_format(plot->analysis,
                           "%s, as the %s of the observers. Its error bars are 95%% confidence "
                           "intervals across observers (Student's t).",
                           quantity->label, means[quantity->scale]);
}

/* An analysis without fields has one point for each observer, and one for the group. */
static void plot_observers(const Report *report, const QuantityPlot *plot, const char *observer)
{
    const ResultTable *table = plot->analysis->table;
    unsigned count = table->rows->len;
    g_autofree const char **names = g_new0(const char *, count + 1);
    g_autofree double *x = g_new0(double, count);
    g_autofree Estimate *estimates = g_new0(Estimate, count);
    for (unsigned i = 0; i < count; i++) {
        const ResultRow *row = result_table_get_row(table, i);
        names[i] = row->observer ? row->observer : "Group";
        x[i] = i;
        estimates[i] = get_estimate(plot, row);
    }
    g_autoptr(Figure) figure = create_figure(plot, "Observer");
    figure_set_x_categories(figure, names);
    int observer_count = (int)count - (observer == NULL);
    Series series = {.label = "Observer",
                     .is_unlisted = true,
                     .style = SERIES_CIRCLES,
                     .color = PLOT_BLUE,
                     .count = observer_count,
                     .x = x};
    report_plot_estimates(figure, series, estimates);
    series = (Series){.label = "Group",
                      .is_unlisted = true,
                      .style = SERIES_OPEN_SQUARES,
                      .count = (int)count - observer_count,
                      .x = x + observer_count};
    report_plot_estimates(figure, series, estimates + observer_count);
    const char *caption = format_caption(plot, observer);
    if (!observer)
        caption = analysis_format(plot->analysis, "%s An observer's is a 95%% %s.", caption,
                                  plot->quantity->interval);
    analysis_add_figure(report, plot->analysis, figure, plot->quantity->key, observer, caption);
}

static Condition get_series_condition(const QuantityPlot *plot, const ResultRow *row)
{
    Condition condition = row->condition;
    condition.values[plot->x_factor] = CONDITION_ANY_VALUE;
    return condition;
}

/* Every combination of the other factors in the whole table, so that styles agree between figures.
 */
static GArray *list_series(const QuantityPlot *plot)
{
    GArray *conditions = g_array_new(false, false, sizeof(Condition));
    for (unsigned i = 0; i < plot->analysis->table->rows->len; i++) {
        Condition condition =
            get_series_condition(plot, result_table_get_row(plot->analysis->table, i));
        g_array_append_val(conditions, condition);
    }
    conditions_sort_distinct(conditions);
    return conditions;
}

static void plot_series(Figure *figure, const QuantityPlot *plot, const GPtrArray *rows,
                        const Condition *condition, Series series)
{
    const Factor *factor = &plot->analysis->factors[plot->x_factor];
    g_autofree double *x = g_new0(double, rows->len);
    g_autofree Estimate *estimates = g_new0(Estimate, rows->len);
    for (unsigned i = 0; i < rows->len; i++) {
        const ResultRow *row = rows->pdata[i];
        Condition own = get_series_condition(plot, row);
        if (condition_compare(&own, condition) != 0)
            continue;
        int index = row->condition.values[plot->x_factor];
        x[series.count] = factor->is_numeric ? factor_get_value(factor, index)->number : index;
        estimates[series.count++] = get_estimate(plot, row);
    }
    series.x = x;
    series.is_connected = factor->is_numeric;
    report_plot_estimates(figure, series, estimates);
}

static void plot_conditions(const Report *report, const QuantityPlot *plot, const GPtrArray *rows,
                            const char *observer)
{
    const Analysis *analysis = plot->analysis;
    const Factor *factor = &analysis->factors[plot->x_factor];
    g_autoptr(GArray) conditions = list_series(plot);
    for (int first = 0; first < (int)conditions->len; first += ANALYSIS_SERIES_PER_FIGURE) {
        g_autoptr(Figure) figure =
            create_figure(plot, analysis_format_label(analysis, factor->label, factor->unit));
        set_x_axis(figure, plot);
        int count = MIN((int)conditions->len - first, ANALYSIS_SERIES_PER_FIGURE);
        for (int i = 0; i < count; i++) {
            const Condition *condition = &g_array_index(conditions, Condition, first + i);
            Series series =
                analysis_create_series(analysis_format_condition(analysis, condition), i);
            series.x_offset_pt =
                (i - (count - 1) / 2.0) * SERIES_SPACING_PT * (factor->is_numeric ? 1 : 2);
            if (!series.label)
                series = (Series){.label = observer ? observer : "Group",
                                  .is_unlisted = true,
                                  .style = SERIES_CIRCLES};
            plot_series(figure, plot, rows, condition, series);
        }
        analysis_add_figure(report, analysis, figure, plot->quantity->key, observer,
                            format_caption(plot, observer));
    }
}

void analysis_plot_quantity(const Report *report, const Analysis *analysis, int quantity,
                            const char *observer)
{
    g_autoptr(GPtrArray) rows = result_table_select_observer(analysis->table, observer);
    g_autofree double *values = g_new0(double, rows->len + 1);
    for (unsigned i = 0; i < rows->len; i++)
        values[i] = ((const ResultRow *)rows->pdata[i])->estimates[quantity].value;
    QuantityPlot plot = {.analysis = analysis,
                         .quantity = &analysis->table->quantities[quantity],
                         .quantity_index = quantity,
                         .x_factor = choose_x_factor(analysis)};
    plot.circular_center = quantity_estimate_mean(plot.quantity, values, (int)rows->len).value;
    if (isnan(plot.circular_center))
        return;
    if (analysis->factor_count == 0)
        plot_observers(report, &plot, observer);
    else
        plot_conditions(report, &plot, rows, observer);
}
