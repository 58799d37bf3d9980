#include "plot/figure_draw.h"

#include "plot/axis.h"
#include "plot/canvas.h"

#include <math.h>
#include <string.h>

/* In points: 89 mm, a journal's single column. The legend has rows of its own above the data. */
static constexpr double WIDTH = 252.0;
static constexpr double HEIGHT = 196.0;
static constexpr double LEFT = 42.0;
static constexpr double TICK = 3.0;
static constexpr double LEGEND_ROW = 10.0;

typedef struct Figure Figure;

typedef struct {
    cairo_t *cairo;
    const Figure *figure;
    Axis x, y;
    double right, top, bottom;
    bool has_slanted_labels;
} PlotArea;

static double convert_x(const PlotArea *area, double x)
{
    double offset = (area->figure->log_x ? log10(x) : x) - area->x.low;
    return LEFT + (area->right - LEFT) * offset / (area->x.high - area->x.low);
}

static double convert_y(const PlotArea *area, double y)
{
    double offset = (area->figure->log_y ? log10(y) : y) - area->y.low;
    return area->bottom + (area->top - area->bottom) * offset / (area->y.high - area->y.low);
}

static void draw_x_tick(const PlotArea *area, double value, const char *label)
{
    double x = convert_x(area, value);
    canvas_draw_segment(area->cairo, x, area->bottom, 0, TICK);
    if (area->has_slanted_labels)
        canvas_draw_rotated_text(area->cairo, label, x + 2, area->bottom + TICK + 4, 1, M_PI / 5,
                                 1);
    else
        canvas_draw_text(area->cairo, label, x, area->bottom + TICK + 6, 0.5);
}

static void draw_y_tick(const PlotArea *area, double value, const char *label)
{
    double y = convert_y(area, value);
    canvas_draw_segment(area->cairo, LEFT, y, -TICK, 0);
    canvas_draw_text(area->cairo, label, LEFT - TICK - 2, y, 1);
}

typedef void (*DrawTickFunc)(const PlotArea *area, double value, const char *label);

static void draw_linear_ticks(const PlotArea *area, const Axis *axis, DrawTickFunc draw_tick)
{
    for (long i = lround(ceil(axis->low / axis->step)); (double)i * axis->step <= axis->high; i++) {
        double value = (double)i * axis->step;
        g_autofree char *label =
            g_strdup_printf("%s%.*f", i < 0 ? "−" : "", axis->decimals, fabs(value));
        draw_tick(area, value, label);
    }
}

/* The fewer the decades, the more digits have room for a label. */
static bool is_digit_labeled(int digit, double decades)
{
    static const double max_decades[10] = {[1] = INFINITY, [2] = 3, [3] = 1.3, [5] = 3, [7] = 0.9};
    return decades < max_decades[digit];
}

/* Within a factor of 4 too few digits are in range, and the ticks are linear. */
static void draw_log_ticks(const PlotArea *area, const Axis *axis, DrawTickFunc draw_tick)
{
    double decades = axis->high - axis->low;
    if (decades < log10(4)) {
        Axis linear = axis_fit_exact(pow(10, axis->low), pow(10, axis->high));
        draw_linear_ticks(area, &linear, draw_tick);
        return;
    }
    for (int power = (int)floor(axis->low); power <= axis->high; power++)
        for (int digit = 1; digit < 10; digit++) {
            double value = digit * pow(10, power);
            g_autofree char *label = g_strdup_printf("%g", value);
            if (log10(value) >= axis->low && log10(value) <= axis->high)
                draw_tick(area, value, is_digit_labeled(digit, decades) ? label : "");
        }
}

static void draw_x_ticks(const PlotArea *area)
{
    const Figure *figure = area->figure;
    for (int i = 0; figure->categories && figure->categories[i]; i++)
        draw_x_tick(area, i, figure->categories[i]);
    double previous_end = -INFINITY;
    for (unsigned i = 0; figure->x_ticks && i < figure->x_ticks->len; i++) {
        double value = g_array_index(figure->x_ticks, double, i);
        g_autofree char *label = g_strdup_printf("%s%g", value < 0 ? "−" : "", fabs(value));
        double x = convert_x(area, value), half_width = canvas_measure_text(label) / 2 + 1.5;
        bool has_room = x - half_width > previous_end;
        draw_x_tick(area, value, has_room ? label : "");
        previous_end = has_room ? x + half_width : previous_end;
    }
    if (figure->categories || figure->x_ticks)
        return;
    if (figure->log_x)
        draw_log_ticks(area, &area->x, draw_x_tick);
    else
        draw_linear_ticks(area, &area->x, draw_x_tick);
}

/* Shrinks a text that is longer than `max_length`. */
static void draw_axis_label(cairo_t *cairo, const char *text, double x, double y, double angle,
                            double max_length)
{
    canvas_draw_rotated_text(cairo, text, x, y, 0.5, angle,
                             fmin(1, max_length / canvas_measure_text(text)));
}

static void draw_axes(const PlotArea *area)
{
    cairo_t *cairo = area->cairo;
    const Figure *figure = area->figure;
    cairo_set_line_width(cairo, 0.6);
    cairo_set_dash(cairo, NULL, 0, 0);
    if (!isnan(figure->band_low)) {
        double top = convert_y(area, figure->band_high);
        cairo_set_source_rgb(cairo, 0.92, 0.92, 0.92);
        cairo_rectangle(cairo, LEFT, top, area->right - LEFT,
                        convert_y(area, figure->band_low) - top);
        cairo_fill(cairo);
    }
    canvas_set_color(cairo, PLOT_GRAY, 1);
    if (!isnan(figure->reference_y))
        canvas_draw_segment(cairo, LEFT, convert_y(area, figure->reference_y), area->right - LEFT,
                            0);
    if (figure->is_square)
        canvas_draw_segment(cairo, LEFT, area->bottom, area->right - LEFT,
                            area->top - area->bottom);
    canvas_set_color(cairo, PLOT_BLACK, 1);
    cairo_move_to(cairo, LEFT, area->top);
    cairo_line_to(cairo, LEFT, area->bottom);
    cairo_line_to(cairo, area->right, area->bottom);
    cairo_stroke(cairo);
    draw_x_ticks(area);
    if (figure->log_y)
        draw_log_ticks(area, &area->y, draw_y_tick);
    else
        draw_linear_ticks(area, &area->y, draw_y_tick);
    draw_axis_label(cairo, figure->x_label, (LEFT + area->right) / 2, HEIGHT - 9, 0,
                    area->right - LEFT);
    draw_axis_label(
        cairo, figure->y_label, 8, (area->top + area->bottom) / 2, M_PI / 2,
        2 * fmin((area->top + area->bottom) / 2, HEIGHT - (area->top + area->bottom) / 2) - 4);
}

static bool is_line(const Series *series)
{
    return series->style == SERIES_LINE || series->style == SERIES_DASHED_LINE;
}

static void set_style(cairo_t *cairo, const Series *series)
{
    canvas_set_color(cairo, series->color, 1);
    cairo_set_line_width(cairo, is_line(series) && series->count < 500 ? 0.9 : 0.5);
    cairo_set_dash(cairo, (const double[]){3, 2}, series->style == SERIES_DASHED_LINE ? 2 : 0, 0);
}

static void draw_mark(cairo_t *cairo, SeriesStyle style, double x, double y, double radius)
{
    if (style == SERIES_CIRCLES) {
        cairo_arc(cairo, x, y, radius, 0, 2 * M_PI);
    } else {
        int corner_count = style == SERIES_TRIANGLES ? 3 : 4;
        bool has_top_corner = style == SERIES_TRIANGLES || style == SERIES_OPEN_DIAMONDS;
        for (int i = 0; i < corner_count; i++) {
            double angle = 2 * M_PI * (i + (has_top_corner ? 0 : 0.5)) / corner_count;
            cairo_line_to(cairo, x + M_SQRT2 * radius * sin(angle),
                          y - M_SQRT2 * radius * cos(angle));
        }
    }
    cairo_close_path(cairo);
    if (style == SERIES_OPEN_SQUARES || style == SERIES_OPEN_DIAMONDS)
        cairo_stroke(cairo);
    else
        cairo_fill(cairo);
}

static void trace_path(const PlotArea *area, const Series *series, const double *heights, int step)
{
    for (int i = step > 0 ? 0 : series->count - 1; i >= 0 && i < series->count; i += step)
        if (isfinite(series->x[i] + heights[i]))
            cairo_line_to(area->cairo, convert_x(area, series->x[i]) + series->x_offset_pt,
                          convert_y(area, heights[i]));
}

static void draw_line(const PlotArea *area, const Series *series)
{
    if (series->low) {
        trace_path(area, series, series->low, 1);
        trace_path(area, series, series->high, -1);
        canvas_set_color(area->cairo, series->color, 0.22);
        cairo_fill(area->cairo);
    }
    set_style(area->cairo, series);
    trace_path(area, series, series->y, 1);
    cairo_stroke(area->cairo);
}

static void draw_points(const PlotArea *area, const Series *series)
{
    cairo_t *cairo = area->cairo;
    if (series->is_connected) {
        set_style(cairo, series);
        cairo_set_line_width(cairo, 0.9);
        trace_path(area, series, series->y, 1);
        cairo_stroke(cairo);
    }
    for (int i = 0; i < series->count; i++) {
        double x = convert_x(area, series->x[i]) + series->x_offset_pt,
               y = convert_y(area, series->y[i]);
        if (!isfinite(x + y))
            continue;
        if (series->style == SERIES_BARS) {
            double width = series->count > 1
                               ? convert_x(area, series->x[1]) - convert_x(area, series->x[0])
                               : 9;
            canvas_set_color(cairo, series->color, 0.4);
            cairo_rectangle(cairo, x - 0.46 * width, y, 0.92 * width, convert_y(area, 0) - y);
            cairo_fill(cairo);
        }
        set_style(cairo, series);
        if (series->low && series->high[i] > series->low[i]) {
            double top = convert_y(area, series->high[i]);
            canvas_draw_segment(cairo, x, top, 0, convert_y(area, series->low[i]) - top);
        }
        if (series->style != SERIES_BARS)
            draw_mark(cairo, series->style, x, y, series->count > 80 ? 0.9 : 1.7);
    }
}

typedef struct {
    double x, y;
} LegendCursor;

/* Draws an entry's label, and returns where its sample goes. */
static LegendCursor add_legend_entry(cairo_t *cairo, LegendCursor *cursor, const char *label,
                                     double sample_width)
{
    if (cursor->x > LEFT && cursor->x + sample_width + 4 + canvas_measure_text(label) > WIDTH)
        *cursor = (LegendCursor){.x = LEFT, .y = cursor->y + LEGEND_ROW};
    LegendCursor sample = *cursor;
    cursor->x += sample_width + 4;
    cursor->x += canvas_draw_text(cairo, label, cursor->x, cursor->y, 0) + 9;
    return sample;
}

static bool is_listed(const Series *series)
{
    return series->label && !series->is_unlisted;
}

/* The start that all of the legend's labels share, up to a colon, as a new text; or "". */
static char *find_legend_title(const Figure *figure)
{
    char *title = NULL;
    for (unsigned s = 0; s < figure->series->len; s++) {
        const Series *series = &g_array_index(figure->series, Series, s);
        if (!is_listed(series))
            continue;
        const char *colon = strstr(series->label, ": ");
        if (!title)
            title = g_strndup(series->label, colon ? (size_t)(colon + 2 - series->label) : 0);
        if (!g_str_has_prefix(series->label, title))
            *title = '\0';
    }
    return title ? title : g_strdup("");
}

/* Returns the height that it takes. */
static double draw_legend(cairo_t *cairo, const Figure *figure)
{
    LegendCursor cursor = {.x = LEFT, .y = LEGEND_ROW - 1};
    g_autofree char *title = find_legend_title(figure);
    if (*title)
        cursor.x += canvas_draw_text(cairo, title, cursor.x, cursor.y, 0) + 3;
    for (unsigned s = 0; s < figure->series->len; s++) {
        const Series *series = &g_array_index(figure->series, Series, s);
        if (!is_listed(series))
            continue;
        double sample_width = is_line(series) ? 13 : 4;
        LegendCursor sample =
            add_legend_entry(cairo, &cursor, series->label + strlen(title), sample_width);
        set_style(cairo, series);
        if (is_line(series))
            canvas_draw_segment(cairo, sample.x, sample.y, sample_width, 0);
        else
            draw_mark(cairo, series->style, sample.x + 2, sample.y, 1.7);
    }
    if (figure->interval_name) {
        LegendCursor sample = add_legend_entry(cairo, &cursor, figure->interval_name, 4);
        set_style(cairo, &(Series){.style = SERIES_CIRCLES});
        canvas_draw_segment(cairo, sample.x + 3, sample.y - 3.5, 0, 7);
    }
    return fmin(cursor.y + LEGEND_ROW + 1, HEIGHT / 2);
}

static void draw_heatmap(PlotArea *area, const Heatmap *heatmap)
{
    area->right = WIDTH - 42;
    if (heatmap->is_image) {
        double cell = fmin((area->right - LEFT) / heatmap->columns,
                           (area->bottom - area->top) / heatmap->rows);
        area->right = LEFT + cell * heatmap->columns;
        area->top = area->bottom - cell * heatmap->rows;
    }
    Colormap colormap = heatmap->is_image ? COLORMAP_GRAY : COLORMAP_SEQUENTIAL;
    area->x = axis_fit_exact(heatmap->left, heatmap->right);
    area->y = axis_fit_exact(heatmap->bottom, heatmap->top);
    g_autofree float *values = g_new0(float, (size_t)heatmap->columns *(size_t)heatmap->rows);
    double limit = 1e-30, height = area->bottom - area->top;
    for (int i = 0; i < heatmap->columns * heatmap->rows; i++) {
        values[(heatmap->rows - 1 - i / heatmap->columns) * heatmap->columns +
               i % heatmap->columns] = (float)heatmap->values[i];
        limit = fmax(limit, fabs(heatmap->values[i]));
    }
    Raster raster = {.values = values,
                     .width = heatmap->columns,
                     .height = heatmap->rows,
                     .channels = 1,
                     .colormap = colormap,
                     .limit = limit};
    canvas_draw_raster(area->cairo, &raster, LEFT, area->top, area->right - LEFT, height);
    canvas_draw_colorbar(area->cairo, colormap, limit, area->right + 5, area->top, height);
    canvas_draw_text(area->cairo, heatmap->label, area->right + 39, area->top - 9, 1);
}

static Axis fit_axis(double min, double max, bool logarithmic)
{
    return logarithmic ? axis_fit_with_margin(log10(min), log10(max))
                       : axis_fit_with_margin(min, max);
}

/* Widens a logarithmic axis to the 1, 2 or 5 at or beyond each end, so that labels enclose the
 * data. */
static Axis fit_enclosing_log_axis(double min, double max)
{
    if (!(max >= 3 * min))
        return fit_axis(min, max, true);
    return fit_axis(1 / axis_round_up(1 / min), axis_round_up(max), true);
}

static bool has_crowded_categories(const Figure *figure)
{
    unsigned count = figure->categories ? g_strv_length(figure->categories) : 0;
    for (unsigned i = 0; i < count; i++)
        if (canvas_measure_text(figure->categories[i]) > (WIDTH - LEFT - 20) / count - 3)
            return true;
    return false;
}

static void draw_figure(cairo_t *cairo, const void *context)
{
    const Figure *figure = context;
    PlotArea area = {
        .cairo = cairo,
        .figure = figure,
        .x = fit_axis(figure->min_x, figure->max_x, figure->log_x),
        .y = figure->log_y ? fit_enclosing_log_axis(figure->min_y, figure->max_y)
                           : axis_fit_with_margin(figure->min_y, figure->max_y),
        .right = WIDTH - 10,
        .has_slanted_labels = has_crowded_categories(figure),
    };
    area.bottom = HEIGHT - 32;
    if (area.has_slanted_labels)
        area.bottom -= *figure->x_label ? 24 : 16;
    area.top = draw_legend(cairo, figure);
    if (figure->is_square)
        area.right = LEFT + area.bottom - area.top;
    if (figure->heatmap.values)
        draw_heatmap(&area, &figure->heatmap);
    draw_axes(&area);
    for (unsigned s = 0; s < figure->series->len; s++) {
        const Series *series = &g_array_index(figure->series, Series, s);
        if (is_line(series))
            draw_line(&area, series);
        else
            draw_points(&area, series);
    }
}

GBytes *figure_draw(const Figure *figure, FigureFormat format)
{
    return canvas_render(draw_figure, figure, WIDTH, HEIGHT, format);
}
