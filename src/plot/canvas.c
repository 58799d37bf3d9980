#include "plot/canvas.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <math.h>
#include <pango/pangocairo.h>

static cairo_status_t append_bytes(void *bytes, const unsigned char *data, unsigned count)
{
    g_byte_array_append(bytes, data, count);
    return CAIRO_STATUS_SUCCESS;
}

/* An SVG or PDF surface writes to `bytes` as it is finished. */
static cairo_surface_t *create_surface(GByteArray *bytes, double width, double height,
                                       FigureFormat format)
{
    if (format == FIGURE_PNG)
        return cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)width, (int)height);
    if (format == FIGURE_PDF)
        return cairo_pdf_surface_create_for_stream(append_bytes, bytes, width, height);
    cairo_surface_t *surface =
        cairo_svg_surface_create_for_stream(append_bytes, bytes, width, height);
    cairo_svg_surface_set_document_unit(surface, CAIRO_SVG_UNIT_PT);
    return surface;
}

GBytes *canvas_render(CanvasDrawFunc draw, const void *context, double width, double height,
                      FigureFormat format)
{
    GByteArray *bytes = g_byte_array_new();
    cairo_surface_t *surface = create_surface(bytes, width, height, format);
    cairo_t *cairo = cairo_create(surface);
    if (format == FIGURE_PNG) {
        cairo_set_source_rgb(cairo, 1, 1, 1);
        cairo_paint(cairo);
    }
    draw(cairo, context);
    cairo_destroy(cairo);
    if (format == FIGURE_PNG)
        cairo_surface_write_to_png_stream(surface, append_bytes, bytes);
    cairo_surface_finish(surface);
    cairo_surface_destroy(surface);
    return g_byte_array_free_to_bytes(bytes);
}

static const double PALETTE[PLOT_COLOR_COUNT][3] = {
    {0, 0, 0},           {0, 0.447, 0.698}, {0.835, 0.369, 0}, {0, 0.62, 0.451},
    {0.8, 0.475, 0.655}, {0.902, 0.624, 0}, {0.5, 0.5, 0.5}};

void canvas_set_color(cairo_t *cairo, PlotColor color, double opacity)
{
    cairo_set_source_rgba(cairo, PALETTE[color][0], PALETTE[color][1], PALETTE[color][2], opacity);
}

static PangoLayout *create_layout(cairo_t *cairo, const char *text, double *width, double *height)
{
    PangoLayout *layout = pango_cairo_create_layout(cairo);
    pango_context_set_round_glyph_positions(pango_layout_get_context(layout), false);
    PangoFontDescription *font = pango_font_description_from_string("Helvetica, Arial, sans");
    pango_font_description_set_absolute_size(font, FONT_SIZE * PANGO_SCALE);
    pango_layout_set_font_description(layout, font);
    pango_font_description_free(font);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    pango_layout_set_text(layout, valid, -1);
    PangoRectangle box;
    pango_layout_get_extents(layout, NULL, &box);
    *width = pango_units_to_double(box.width);
    *height = pango_units_to_double(box.height);
    return layout;
}

double canvas_measure_text(const char *text)
{
    cairo_surface_t *surface = cairo_recording_surface_create(CAIRO_CONTENT_COLOR, NULL);
    cairo_t *cairo = cairo_create(surface);
    double width = 0, height = 0;
    g_object_unref(create_layout(cairo, text, &width, &height));
    cairo_destroy(cairo);
    cairo_surface_destroy(surface);
    return width;
}

double canvas_draw_text(cairo_t *cairo, const char *text, double x, double y, double anchor)
{
    double width = 0, height = 0;
    PangoLayout *layout = create_layout(cairo, text, &width, &height);
    canvas_set_color(cairo, PLOT_BLACK, 1);
    cairo_move_to(cairo, x - anchor * width, y - height / 2);
    pango_cairo_show_layout(cairo, layout);
    cairo_new_path(cairo);
    g_object_unref(layout);
    return width;
}

void canvas_draw_rotated_text(cairo_t *cairo, const char *text, double x, double y, double anchor,
                              double angle, double scale)
{
    cairo_save(cairo);
    cairo_translate(cairo, x, y);
    cairo_rotate(cairo, -angle);
    cairo_scale(cairo, scale, scale);
    canvas_draw_text(cairo, text, 0, 0, anchor);
    cairo_restore(cairo);
}

void canvas_draw_segment(cairo_t *cairo, double x, double y, double dx, double dy)
{
    cairo_move_to(cairo, x, y);
    cairo_rel_line_to(cairo, dx, dy);
    cairo_stroke(cairo);
}

static uint32_t map_color(const Raster *raster, const float *value)
{
    uint32_t rgb = 0;
    for (int c = 0; c < 3; c++) {
        double fraction = fmin(fmax(value[c % raster->channels] / raster->limit, -1), 1);
        PlotColor color =
            raster->colormap == COLORMAP_DIVERGING && fraction > 0 ? PLOT_VERMILION : PLOT_BLUE;
        double level = raster->colormap == COLORMAP_GRAY
                           ? (fraction + 1) / 2
                           : 1 - fabs(fraction) * (1 - 0.75 * PALETTE[color][c]);
        rgb = rgb << 8 | (isnan(*value) ? 255 : (uint32_t)lrint(255 * level));
    }
    return rgb;
}

void canvas_draw_raster(cairo_t *cairo, const Raster *raster, double x, double y, double width,
                        double height)
{
    /* Viewers blur the images in an SVG or PDF, so each cell is made several pixels. */
    int zoom = MAX(1, 128 / MAX(raster->width, raster->height));
    int columns = raster->width * zoom, rows = raster->height * zoom;
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, columns, rows);
    uint32_t *pixels = (uint32_t *)cairo_image_surface_get_data(image);
    for (int i = 0; i < raster->width * raster->height; i++) {
        uint32_t rgb = map_color(raster, raster->values + (ptrdiff_t)i * raster->channels);
        for (int n = 0; n < zoom * zoom; n++)
            pixels[(i / raster->width * zoom + n / zoom) * columns + i % raster->width * zoom +
                   n % zoom] = rgb;
    }
    cairo_surface_mark_dirty(image);
    cairo_save(cairo);
    cairo_translate(cairo, x, y);
    cairo_scale(cairo, width / columns, height / rows);
    cairo_set_source_surface(cairo, image, 0, 0);
    cairo_pattern_set_filter(cairo_get_source(cairo), CAIRO_FILTER_NEAREST);
    cairo_paint(cairo);
    cairo_restore(cairo);
    cairo_surface_destroy(image);
}

void canvas_draw_colorbar(cairo_t *cairo, Colormap colormap, double limit, double x, double y,
                          double height)
{
    enum { STEPS = 64 };
    double lowest = colormap == COLORMAP_SEQUENTIAL ? 0 : -limit;
    float ramp[STEPS];
    for (int i = 0; i < STEPS; i++)
        ramp[i] = (float)(limit + (lowest - limit) * i / (STEPS - 1));
    Raster raster = {.values = ramp,
                     .width = 1,
                     .height = STEPS,
                     .channels = 1,
                     .colormap = colormap,
                     .limit = limit};
    canvas_draw_raster(cairo, &raster, x, y, 6, height);
    for (int i = 0; i <= 2; i++) {
        double value = limit + (lowest - limit) * i / 2;
        g_autofree char *label = g_strdup_printf("%s%.2g", value < 0 ? "−" : "", fabs(value));
        canvas_draw_text(cairo, label, x + 8, y + 4 + (height - 8) * i / 2, 0);
    }
}
