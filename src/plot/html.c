#include "plot/html.h"

#include "base/file.h"

struct HtmlDocument {
    GString *html;
    bool in_table;
    GHashTable *files; /* GBytes by name */
    GString *contents; /* list items; NULL without a table of contents */
    size_t contents_offset;
    int heading_count;
};

static const char STYLE[] =
    "body{font:15px/1.5 system-ui,sans-serif;color:#111;background:#fff;max-width:62rem;"
    "margin:2rem auto;padding:0 1rem}"
    "h2{margin-top:2rem;border-bottom:1px solid #ccc}"
    "table{border-collapse:collapse;font-size:13px;margin:1rem 0}"
    "th,td{padding:.2rem 1.2rem .2rem 0;text-align:left;border-bottom:1px solid #e4e4e4}"
    "figure{display:inline-block;vertical-align:top;width:28rem;max-width:100%;"
    "margin:1rem 2rem 1rem 0}"
    "figure img{width:100%}h3{margin-bottom:0}figcaption{font-size:13px;color:#444}"
    "nav ul{columns:20rem;list-style:none;padding:0}nav .sub{margin-left:1.2rem;font-size:13px}"
    "td{font-variant-numeric:tabular-nums}.download{font-size:13px}"
    ".alert{padding:.6rem 1rem;background:#fdeee3;border-left:4px solid #d55e00}";

static char *escape_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return g_markup_escape_text(valid, -1);
}

static void append_element(HtmlDocument *document, const char *open, const char *text,
                           const char *close)
{
    g_autofree char *escaped = escape_text(text);
    g_string_append_printf(document->html, "%s%s%s\n", open, escaped, close);
}

static void end_table(HtmlDocument *document)
{
    if (document->in_table)
        g_string_append(document->html, "</table>\n");
    document->in_table = false;
}

HtmlDocument *html_new(const char *title)
{
    HtmlDocument *document = g_new0(HtmlDocument, 1);
    document->files =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    document->html = g_string_new("<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                                  "<meta name=\"viewport\" content=\"width=device-width\">\n");
    append_element(document, "<title>", title, "</title>");
    g_string_append_printf(document->html, "<style>%s</style>\n", STYLE);
    append_element(document, "<h1>", title, "</h1>");
    return document;
}

void html_free(HtmlDocument *document)
{
    if (!document)
        return;
    g_string_free(document->html, true);
    if (document->contents)
        g_string_free(document->contents, true);
    g_hash_table_unref(document->files);
    g_free(document);
}

void html_add_contents(HtmlDocument *document)
{
    end_table(document);
    document->contents = g_string_new(NULL);
    document->contents_offset = document->html->len;
}

static void add_to_contents(HtmlDocument *document, HtmlTextKind kind, const char *text)
{
    g_autofree char *escaped = escape_text(text);
    int number = ++document->heading_count;
    g_string_append_printf(document->html, "<div id=\"section-%d\"></div>", number);
    g_string_append_printf(document->contents, "<li%s><a href=\"#section-%d\">%s</a>\n",
                           kind == HTML_SUBHEADING ? " class=\"sub\"" : "", number, escaped);
}

void html_add_text(HtmlDocument *document, HtmlTextKind kind, const char *format, ...)
{
    static const char *const tags[][2] = {
        {"<h2>", "</h2>"}, {"<p>", "</p>"}, {"<p class=\"alert\">", "</p>"}, {"<h3>", "</h3>"}};
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    end_table(document);
    if (document->contents && (kind == HTML_HEADING || kind == HTML_SUBHEADING))
        add_to_contents(document, kind, text);
    append_element(document, tags[kind][0], text, tags[kind][1]);
}

void html_add_row(HtmlDocument *document)
{
    g_string_append(document->html, document->in_table ? "<tr>" : "<table>\n<tr>");
    document->in_table = true;
}

void html_add_cell(HtmlDocument *document, HtmlCellKind kind, const char *format, ...)
{
    static const char *const tags[] = {[HTML_HEADER_CELL] = "<th>",
                                       [HTML_DATA_CELL] = "<td>",
                                       [HTML_WIDE_CELL] = "<td colspan=\"20\">"};
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    append_element(document, tags[kind], text, "");
}

void html_add_header_row(HtmlDocument *document, const char *names)
{
    g_auto(GStrv) list = g_strsplit(names, "|", -1);
    end_table(document);
    html_add_row(document);
    for (char **name = list; *name; name++)
        html_add_cell(document, HTML_HEADER_CELL, "%s", *name);
}

/* Names hold users' text, which must neither leave the directory nor collide. */
static char *choose_file_stem(const HtmlDocument *document, const char *name)
{
    g_autofree char *safe_name = g_strndup(name, 80);
    g_strcanon(safe_name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-", '_');
    for (int number = 1;; number++) {
        g_autofree char *stem = g_strdup_printf(number > 1 ? "%s-%d" : "%s", safe_name, number);
        g_autofree char *file = g_strconcat(stem, ".csv", NULL);
        if (!g_hash_table_contains(document->files, file))
            return g_steal_pointer(&stem);
    }
}

static const struct {
    const char *label, *extension, *media_type;
} FORMATS[] = {[FIGURE_SVG] = {"SVG", "svg", "image/svg+xml"},
               [FIGURE_PDF] = {"PDF", "pdf", "application/pdf"},
               [FIGURE_CSV] = {"CSV", "csv", "text/csv"}};

static char *format_data_uri(GBytes *bytes, FigureFormat format)
{
    g_autofree char *encoded =
        g_base64_encode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    return g_strdup_printf("data:%s;base64,%s", FORMATS[format].media_type, encoded);
}

/* Takes over `bytes`. */
static void add_download(HtmlDocument *document, GBytes *bytes, const char *stem,
                         FigureFormat format)
{
    g_autofree char *uri = format_data_uri(bytes, format);
    char *file = g_strjoin(".", stem, FORMATS[format].extension, NULL);
    g_string_append_printf(document->html, " <a download=\"%s\" href=\"%s\">%s</a>", file, uri,
                           FORMATS[format].label);
    g_hash_table_insert(document->files, file, bytes);
}

void html_add_csv(HtmlDocument *document, GBytes *csv, const char *name)
{
    g_autofree char *stem = choose_file_stem(document, name);
    end_table(document);
    g_string_append(document->html, "<p class=\"download\">This table as");
    add_download(document, csv, stem, FIGURE_CSV);
    g_string_append(document->html, "</p>\n");
}

/* Takes over the SVG, the PDF and the CSV. */
static void add_renderings(HtmlDocument *document, GBytes *const renderings[3], const char *name,
                           const char *caption)
{
    g_autofree char *stem = choose_file_stem(document, name);
    g_autofree char *text = escape_text(caption);
    g_autofree char *uri = format_data_uri(renderings[FIGURE_SVG], FIGURE_SVG);
    end_table(document);
    /* As an image, because inline SVGs from Cairo would share the names of their glyphs. */
    g_string_append_printf(document->html, "<figure><img src=\"%s\" alt=\"%s\"><figcaption>%s", uri,
                           stem, text);
    for (FigureFormat format = FIGURE_SVG; format <= FIGURE_CSV; format++)
        add_download(document, renderings[format], stem, format);
    g_string_append(document->html, "</figcaption></figure>\n");
}

void html_add_figure(HtmlDocument *document, const Figure *figure, const char *name,
                     const char *caption)
{
    GBytes *renderings[] = {figure_render(figure, FIGURE_SVG), figure_render(figure, FIGURE_PDF),
                            figure_render(figure, FIGURE_CSV)};
    add_renderings(document, renderings, name, caption);
}

void html_add_image_grid(HtmlDocument *document, const ImageGrid *grid, const char *name,
                         const char *caption)
{
    GBytes *renderings[] = {image_grid_render(grid, FIGURE_SVG),
                            image_grid_render(grid, FIGURE_PDF),
                            image_grid_render(grid, FIGURE_CSV)};
    add_renderings(document, renderings, name, caption);
}

bool html_write_figures(const HtmlDocument *document, const char *directory, bool force,
                        GError **error)
{
    /* All are checked first, so that a refusal writes nothing. */
    g_autoptr(GList) names = g_hash_table_get_keys(document->files);
    for (const GList *name = names; name; name = name->next) {
        g_autofree char *path = g_build_filename(directory, name->data, NULL);
        if (!file_check_output_path(path, force, error))
            return false;
    }
    if (!file_make_directory(directory, error))
        return false;
    for (const GList *name = names; name; name = name->next) {
        g_autofree char *path = g_build_filename(directory, name->data, NULL);
        if (!file_write_bytes(path, g_hash_table_lookup(document->files, name->data), error))
            return false;
    }
    return true;
}

void html_add_reloading(HtmlDocument *document, int interval_ms)
{
    /* Unlike a refresh header, this keeps the scroll position. */
    end_table(document);
    g_string_append_printf(
        document->html, "<script>setTimeout(() => location.reload(), %d)</script>\n", interval_ms);
}

char *html_format(HtmlDocument *document)
{
    end_table(document);
    GString *page = g_string_new_len(document->html->str, (gssize)document->html->len);
    if (document->contents) {
        g_autofree char *contents = g_strdup_printf(
            "<nav aria-label=\"Contents\"><ul>\n%s</ul></nav>\n", document->contents->str);
        g_string_insert(page, (gssize)document->contents_offset, contents);
    }
    return g_string_free(page, false);
}

bool html_write(HtmlDocument *document, const char *path, GError **error)
{
    g_autofree char *page = html_format(document);
    return file_write_durably(path, page, strlen(page), error);
}
