/* One self-contained HTML file. All text is escaped, so users' text stays text. */
#pragma once

#include "base/error.h"
#include "plot/figure.h"
#include "plot/image_grid.h"

typedef struct HtmlDocument HtmlDocument;

HtmlDocument *html_new(const char *title);
void html_free(HtmlDocument *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HtmlDocument, html_free)

typedef enum { HTML_HEADING, HTML_PARAGRAPH, HTML_ALERT, HTML_SUBHEADING } HtmlTextKind;

void html_add_text(HtmlDocument *document, HtmlTextKind kind, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Marks where a table of the headings and subheadings goes. */
void html_add_contents(HtmlDocument *document);

/* Consecutive rows make one table, until anything else is added. */
typedef enum {
    HTML_HEADER_CELL,
    HTML_DATA_CELL,
    HTML_WIDE_CELL, /* takes the rest of the row */
} HtmlCellKind;

void html_add_row(HtmlDocument *document);
void html_add_cell(HtmlDocument *document, HtmlCellKind kind, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* A row of headers, which `names` separates with '|'. */
void html_add_header_row(HtmlDocument *document, const char *names);

/* Each shows the figure, and offers it for download as SVG, PDF and CSV under a file name made of
 * `name`. */
void html_add_figure(HtmlDocument *document, const Figure *figure, const char *name,
                     const char *caption);
void html_add_image_grid(HtmlDocument *document, const ImageGrid *grid, const char *name,
                         const char *caption);

/* Offers a table for download, under a file name made of `name`. Takes over `csv`. */
void html_add_csv(HtmlDocument *document, GBytes *csv, const char *name);

/* Has a browser load the file again at that interval. */
void html_add_reloading(HtmlDocument *document, int interval_ms);

/* The whole page, as a new text. */
char *html_format(HtmlDocument *document);
bool html_write(HtmlDocument *document, const char *path, GError **error);

/* Writes each figure's SVG, PDF and CSV into a directory. */
bool html_write_figures(const HtmlDocument *document, const char *directory, bool force,
                        GError **error);
