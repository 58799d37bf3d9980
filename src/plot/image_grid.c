#include "plot/image_grid.h"

#include "formats/csv_writer.h"
#include "plot/canvas.h"

#include <math.h>

enum { GAP = 2, COLORBAR_WIDTH = 52, MAX_LABEL_WIDTH = 110 };

typedef struct {
    bool starts_line;
    double x, y;
} Point;

struct ImageGrid {
    ImageGridLayout layout; /* its labels are those below */
    GPtrArray *column_labels, *row_labels, *images;
    GArray *points;
    double max_magnitude, text_scale;
    double left, top, pitch_x,
        pitch_y; /* the first cell's corner, and the distance between cells */
};

static GPtrArray *copy_labels(const char *const *labels, int count)
{
    GPtrArray *copies = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < count; i++)
        g_ptr_array_add(copies, labels ? g_strdup(labels[i]) : NULL);
    return copies;
}

ImageGrid *image_grid_new(const ImageGridLayout *layout)
{
    ImageGrid *grid = g_new(ImageGrid, 1);
    *grid = (ImageGrid){
        .layout = *layout,
        .column_labels = copy_labels(layout->column_labels, layout->columns),
        .row_labels = copy_labels(layout->row_labels, layout->rows),
        .images = copy_labels(NULL, layout->columns * layout->rows),
        .points = g_array_new(false, false, sizeof(Point)),
        .text_scale = layout->cell_width_pt > 80 ? 1.6 : 1,
        .left = GAP,
        .pitch_x = layout->cell_width_pt + GAP,
        .pitch_y = layout->cell_width_pt * layout->height / layout->width + GAP,
    };
    grid->layout.channels = MAX(layout->channels, 1);
    grid->top = layout->column_labels ? ceil(13 * grid->text_scale) : GAP;
    for (int row = 0; layout->row_labels && row < layout->rows; row++)
        if (layout->row_labels[row]) {
            double width = fmin(canvas_measure_text(layout->row_labels[row]), MAX_LABEL_WIDTH);
            grid->left = fmax(grid->left, ceil(width * grid->text_scale) + 4 * GAP);
        }
    return grid;
}

void image_grid_free(ImageGrid *grid)
{
    if (!grid)
        return;
    g_ptr_array_unref(grid->column_labels);
    g_ptr_array_unref(grid->row_labels);
    g_ptr_array_unref(grid->images);
    g_array_unref(grid->points);
    g_free(grid);
}

void image_grid_set_cell(ImageGrid *grid, int cell, const float *values)
{
    const ImageGridLayout *layout = &grid->layout;
    size_t count = (size_t)layout->width * (size_t)layout->height * (size_t)layout->channels;
    g_free(grid->images->pdata[cell]);
    grid->images->pdata[cell] = g_memdup2(values, count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        grid->max_magnitude = fmax(grid->max_magnitude, fabsf(values[i]));
}

void image_grid_add_line(ImageGrid *grid, int cell, const double *x, const double *y, int count)
{
    const ImageGridLayout *layout = &grid->layout;
    double zoom = layout->cell_width_pt / layout->width;
    int column = cell % layout->columns, row = cell / layout->columns;
    for (int i = 0; i < count; i++) {
        Point point = {.starts_line = i == 0,
                       .x = grid->left + column * grid->pitch_x + zoom * x[i],
                       .y = grid->top + row * grid->pitch_y + zoom * y[i]};
        g_array_append_val(grid->points, point);
    }
}

static void draw_labels(cairo_t *cairo, const ImageGrid *grid)
{
    for (int i = 0; i < grid->layout.columns; i++)
        if (grid->column_labels->pdata[i])
            canvas_draw_rotated_text(cairo, grid->column_labels->pdata[i],
                                     grid->left + (i + 0.5) * grid->pitch_x - GAP / 2.0,
                                     grid->top / 2, 0.5, 0, grid->text_scale);
    for (int i = 0; i < grid->layout.rows; i++)
        if (grid->row_labels->pdata[i])
            canvas_draw_rotated_text(cairo, grid->row_labels->pdata[i], grid->left - 2 * GAP,
                                     grid->top + (i + 0.5) * grid->pitch_y, 1, 0, grid->text_scale);
}

static void draw_grid(cairo_t *cairo, const void *context)
{
    const ImageGrid *grid = context;
    const ImageGridLayout *layout = &grid->layout;
    double limit = layout->limit > 0 ? layout->limit : fmax(grid->max_magnitude, 1e-30);
    draw_labels(cairo, grid);
    cairo_set_line_width(cairo, 0.3);
    for (int cell = 0; cell < layout->columns * layout->rows; cell++) {
        Raster raster = {.values = grid->images->pdata[cell],
                         .width = layout->width,
                         .height = layout->height,
                         .channels = layout->channels,
                         .colormap = layout->colormap,
                         .limit = limit};
        int column = cell % layout->columns, row = cell / layout->columns;
        double x = grid->left + column * grid->pitch_x, y = grid->top + row * grid->pitch_y;
        if (raster.values)
            canvas_draw_raster(cairo, &raster, x, y, grid->pitch_x - GAP, grid->pitch_y - GAP);
        if (layout->colormap != COLORMAP_GRAY) {
            canvas_set_color(cairo, PLOT_GRAY, 1);
            cairo_rectangle(cairo, x, y, grid->pitch_x - GAP, grid->pitch_y - GAP);
            cairo_stroke(cairo);
        }
    }
    for (unsigned i = 0; i < grid->points->len; i++) {
        Point point = g_array_index(grid->points, Point, i);
        if (point.starts_line)
            cairo_move_to(cairo, point.x, point.y);
        else
            cairo_line_to(cairo, point.x, point.y);
    }
    canvas_set_color(cairo, PLOT_BLACK, 0.6);
    cairo_set_line_width(cairo, 0.25);
    cairo_stroke(cairo);
    if (layout->colormap != COLORMAP_GRAY)
        canvas_draw_colorbar(cairo, layout->colormap, limit,
                             grid->left + layout->columns * grid->pitch_x + GAP, grid->top,
                             fmin(80, layout->rows * grid->pitch_y - GAP));
}

static void append_label(GString *csv, const GPtrArray *labels, int index)
{
    if (labels->pdata[index])
        csv_add_text(csv, labels->pdata[index]);
    else
        csv_add_number(csv, index + 1);
}

static GBytes *format_csv(const ImageGrid *grid)
{
    const ImageGridLayout *layout = &grid->layout;
    int length = layout->width * layout->channels;
    GString *csv = g_string_new("row,column,y,");
    for (int x = 1; x <= length; x++)
        g_string_append_printf(csv, "x%d,", x);
    csv_end_row(csv);
    for (int cell = 0; cell < layout->columns * layout->rows; cell++) {
        const float *values = grid->images->pdata[cell];
        for (int y = 1; values && y <= layout->height; y++) {
            append_label(csv, grid->row_labels, cell / layout->columns);
            append_label(csv, grid->column_labels, cell % layout->columns);
            csv_add_number(csv, y);
            for (int x = 0; x < length; x++)
                g_string_append_printf(csv, "%.5g,", *values++);
            csv_end_row(csv);
        }
    }
    return g_string_free_to_bytes(csv);
}

GBytes *image_grid_render(const ImageGrid *grid, FigureFormat format)
{
    const ImageGridLayout *layout = &grid->layout;
    double width = grid->left + layout->columns * grid->pitch_x +
                   (layout->colormap == COLORMAP_GRAY ? 0 : COLORBAR_WIDTH);
    if (format == FIGURE_CSV)
        return format_csv(grid);
    return canvas_render(draw_grid, grid, width, grid->top + layout->rows * grid->pitch_y, format);
}
