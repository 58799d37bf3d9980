#include "plot/figure.h"

#include "formats/csv_writer.h"
#include "plot/figure_draw.h"

#include <math.h>

static void clear_series(void *pointer)
{
    Series *series = pointer;
    g_free((char *)series->label);
    g_free((double *)series->x);
    g_free((double *)series->y);
    g_free((double *)series->low);
    g_free((double *)series->high);
}

Figure *figure_new(const char *x_label, const char *y_label)
{
    Figure *figure = g_new(Figure, 1);
    *figure = (Figure){
        .x_label = g_strdup(x_label),
        .y_label = g_strdup(y_label),
        .series = g_array_new(false, false, sizeof(Series)),
        .band_low = NAN,
        .band_high = NAN,
        .reference_y = NAN,
        .min_x = NAN,
        .max_x = NAN,
        .min_y = NAN,
        .max_y = NAN,
    };
    g_array_set_clear_func(figure->series, clear_series);
    return figure;
}

void figure_free(Figure *figure)
{
    if (!figure)
        return;
    g_free(figure->x_label);
    g_free(figure->y_label);
    g_array_unref(figure->series);
    g_strfreev(figure->categories);
    g_clear_pointer(&figure->x_ticks, g_array_unref);
    g_free(figure->interval_name);
    g_free((char *)figure->heatmap.label);
    g_free((double *)figure->heatmap.values);
    g_free(figure);
}

void figure_include_point(Figure *figure, double x, double y)
{
    figure->min_x = fmin(figure->min_x, x);
    figure->max_x = fmax(figure->max_x, x);
    figure->min_y = fmin(figure->min_y, y);
    figure->max_y = fmax(figure->max_y, y);
}

void figure_add_series(Figure *figure, const Series *series)
{
    size_t size = sizeof(double) * (size_t)series->count;
    double *low = g_memdup2(series->error ? series->y : series->low, size);
    double *high = g_memdup2(series->error ? series->y : series->high, size);
    double half_bar =
        series->style == SERIES_BARS && series->count > 1 ? (series->x[1] - series->x[0]) / 2 : 0;
    for (int i = 0; i < series->count; i++) {
        if (series->error) {
            low[i] -= series->error[i];
            high[i] += series->error[i];
        }
        if (!isfinite(series->x[i] + series->y[i]))
            continue;
        figure_include_point(figure, series->x[i] - half_bar, series->y[i]);
        figure_include_point(figure, series->x[i] + half_bar, half_bar > 0 ? 0 : NAN);
        figure_include_point(figure, NAN, low ? low[i] : NAN);
        figure_include_point(figure, NAN, high ? high[i] : NAN);
    }
    Series copy = *series;
    copy.label = g_strdup(series->label);
    copy.x = g_memdup2(series->x, size);
    copy.y = g_memdup2(series->y, size);
    copy.error = NULL;
    copy.low = low;
    copy.high = high;
    g_array_append_val(figure->series, copy);
}

bool figure_is_empty(const Figure *figure)
{
    return figure->series->len == 0;
}

void figure_set_band(Figure *figure, double low, double high)
{
    figure->band_low = low;
    figure->band_high = high;
    figure_include_point(figure, NAN, low);
    figure_include_point(figure, NAN, high);
}

void figure_set_reference_line(Figure *figure, double y)
{
    figure->reference_y = y;
    figure_include_point(figure, NAN, y);
}

void figure_set_x_categories(Figure *figure, const char *const *names)
{
    figure->categories = g_strdupv((char **)names);
    figure_include_point(figure, -0.4, NAN);
    figure_include_point(figure, g_strv_length(figure->categories) - 0.6, NAN);
}

void figure_pad_x(Figure *figure, double min, double max, double fraction)
{
    figure_include_point(figure, min - fraction * (max - min), NAN);
    figure_include_point(figure, max + fraction * (max - min), NAN);
}

void figure_set_x_ticks(Figure *figure, const double *values, int count)
{
    figure->x_ticks = g_array_new(false, false, sizeof(double));
    g_array_append_vals(figure->x_ticks, values, (unsigned)count);
}

void figure_set_interval_name(Figure *figure, const char *name)
{
    g_free(figure->interval_name);
    figure->interval_name = g_strdup(name);
}

void figure_set_square(Figure *figure)
{
    figure->is_square = true;
}

void figure_set_log_x(Figure *figure)
{
    figure->log_x = true;
}

void figure_set_log_y(Figure *figure)
{
    figure->log_y = true;
}

void figure_set_heatmap(Figure *figure, const Heatmap *heatmap)
{
    figure->heatmap = *heatmap;
    figure->heatmap.label = g_strdup(heatmap->label);
    figure->heatmap.values = g_memdup2(heatmap->values, sizeof(double) * (size_t)heatmap->columns *
                                                            (size_t)heatmap->rows);
}

static void append_heatmap_csv(GString *csv, const Heatmap *heatmap)
{
    csv_add_text(csv, heatmap->label);
    csv_end_row(csv);
    for (int row = 0; row < heatmap->rows; row++)
        for (int column = 0; column < heatmap->columns; column++) {
            csv_add_number(csv, heatmap->left + (heatmap->right - heatmap->left) * (column + 0.5) /
                                                    heatmap->columns);
            csv_add_number(csv, heatmap->bottom +
                                    (heatmap->top - heatmap->bottom) * (row + 0.5) / heatmap->rows);
            csv_add_number(csv, heatmap->values[row * heatmap->columns + column]);
            csv_end_row(csv);
        }
}

static void append_series_csv(GString *csv, const Figure *figure)
{
    static const char *const ends[] = {"low", "high"};
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        g_autofree char *name = figure->interval_name
                                    ? g_strjoin(" ", figure->interval_name, ends[i], NULL)
                                    : g_strdup(ends[i]);
        csv_add_text(csv, name);
    }
    g_string_append(csv, "series\n");
    for (unsigned s = 0; s < figure->series->len; s++) {
        const Series *series = &g_array_index(figure->series, Series, s);
        for (int i = 0; i < series->count; i++) {
            if (!isfinite(series->x[i] + series->y[i]))
                continue;
            if (figure->categories)
                csv_add_text(csv, figure->categories[(int)series->x[i]]);
            else
                csv_add_number(csv, series->x[i]);
            csv_add_number(csv, series->y[i]);
            csv_add_number(csv, series->low ? series->low[i] : NAN);
            csv_add_number(csv, series->high ? series->high[i] : NAN);
            g_autofree char *default_label = g_strdup_printf("series %u", s + 1);
            csv_add_text(csv, series->label ? series->label : default_label);
            csv_end_row(csv);
        }
    }
}

GBytes *figure_render(const Figure *figure, FigureFormat format)
{
    if (format != FIGURE_CSV)
        return figure_draw(figure, format);
    GString *csv = g_string_new(NULL);
    csv_add_text(csv, *figure->x_label ? figure->x_label : "x");
    csv_add_text(csv, figure->y_label);
    if (figure->heatmap.values)
        append_heatmap_csv(csv, &figure->heatmap);
    else
        append_series_csv(csv, figure);
    return g_string_free_to_bytes(csv);
}
