/* Drawing primitives of figures and image grids. Private to src/plot. */
#pragma once

#include "plot/style.h"

#include <cairo.h>
#include <glib.h>
#include <stdint.h>

enum { FONT_SIZE = 8 };

typedef void (*CanvasDrawFunc)(cairo_t *cairo, const void *context);

/* Sizes are in points, which a PNG takes as pixels. */
GBytes *canvas_render(CanvasDrawFunc draw, const void *context, double width, double height,
                      FigureFormat format);

void canvas_set_color(cairo_t *cairo, PlotColor color, double opacity);

/* Centers the text on y, with the fraction `anchor` of its width left of x. Returns that width. */
double canvas_draw_text(cairo_t *cairo, const char *text, double x, double y, double anchor);

double canvas_measure_text(const char *text);

/* As canvas_draw_text, rotated counterclockwise about (x, y) by `angle` radians, and scaled. */
void canvas_draw_rotated_text(cairo_t *cairo, const char *text, double x, double y, double anchor,
                              double angle, double scale);

void canvas_draw_segment(cairo_t *cairo, double x, double y, double dx, double dy);

typedef struct {
    const float *values; /* [height][width][channels], top row first; NAN is left blank */
    int width, height, channels;
    Colormap colormap;
    double limit;
} Raster;

/* With sharp edges, into the box at (x, y). */
void canvas_draw_raster(cairo_t *cairo, const Raster *raster, double x, double y, double width,
                        double height);

/* A bar that is 6 points wide, with its values to the right. */
void canvas_draw_colorbar(cairo_t *cairo, Colormap colormap, double limit, double x, double y,
                          double height);
