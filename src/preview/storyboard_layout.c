#include "preview/storyboard_layout.h"

#include "base/file.h"
#include "image/png_encoder.h"

enum {
    MARGIN_PX = 12,
    GAP_PX = 10,
    MIN_WIDTH_PX = 480,
    MIN_CELL_WIDTH_PX = 130,
    WRAP_WIDTH_PX = 1900,
};

typedef struct {
    const char *heading, *details;
    unsigned first_panel, end_panel;
} Row;

struct StoryboardLayout {
    const char *title, *subtitle;
    GArray *rows;        /* Row */
    GArray *panels;      /* PanelPlacement */
    GPtrArray *surfaces; /* one for each panel */
};

StoryboardLayout *storyboard_layout_new(const char *title, const char *subtitle)
{
    StoryboardLayout *self = g_new(StoryboardLayout, 1);
    *self = (StoryboardLayout){
        .title = g_intern_string(title),
        .subtitle = g_intern_string(subtitle),
        .rows = g_array_new(false, false, sizeof(Row)),
        .panels = g_array_new(false, false, sizeof(PanelPlacement)),
        .surfaces = g_ptr_array_new_with_free_func((GDestroyNotify)cairo_surface_destroy)};
    return self;
}

void storyboard_layout_free(StoryboardLayout *layout)
{
    g_ptr_array_unref(layout->surfaces);
    g_array_unref(layout->panels);
    g_array_unref(layout->rows);
    g_free(layout);
}

void storyboard_layout_add_row(StoryboardLayout *layout, const char *heading, const char *details)
{
    Row row = {.heading = g_intern_string(heading),
               .details = g_intern_string(details),
               .first_panel = layout->panels->len,
               .end_panel = layout->panels->len};
    g_array_append_val(layout->rows, row);
}

void storyboard_layout_add_panel(StoryboardLayout *layout, cairo_surface_t *surface,
                                 const char *title, const char *caption)
{
    Row *row = &g_array_index(layout->rows, Row, layout->rows->len - 1);
    PanelPlacement panel = {.heading = row->details,
                            .title = g_intern_string(title),
                            .caption = g_intern_string(caption)};
    g_array_append_val(layout->panels, panel);
    g_ptr_array_add(layout->surfaces, surface);
    row->end_panel++;
}

static int get_cell_width(const StoryboardLayout *self, unsigned panel)
{
    return MAX(cairo_image_surface_get_width(self->surfaces->pdata[panel]), MIN_CELL_WIDTH_PX);
}

/* The panel after the last of the line that starts with `first`. Sets *width to the line's. */
static unsigned find_line_end(const StoryboardLayout *self, const Row *row, unsigned first,
                              int *width)
{
    *width = get_cell_width(self, first);
    unsigned end = first + 1;
    for (; end < row->end_panel && *width + GAP_PX + get_cell_width(self, end) <= WRAP_WIDTH_PX;
         end++)
        *width += GAP_PX + get_cell_width(self, end);
    return end;
}

static int measure_width(const StoryboardLayout *self)
{
    int max_width = MIN_WIDTH_PX;
    for (unsigned i = 0; i < self->rows->len; i++) {
        const Row *row = &g_array_index(self->rows, Row, i);
        for (unsigned panel = row->first_panel; panel < row->end_panel;) {
            int width = 0;
            panel = find_line_end(self, row, panel, &width);
            max_width = MAX(max_width, width);
        }
    }
    return max_width;
}

/* Like the functions below it, it only measures if `cairo` is NULL, and returns the bottom. */
static int draw_panel(const StoryboardLayout *self, cairo_t *cairo, unsigned index, int x, int y)
{
    PanelPlacement *panel = &g_array_index(self->panels, PanelPlacement, index);
    cairo_surface_t *surface = self->surfaces->pdata[index];
    int width = cairo_image_surface_get_width(surface);
    int height = cairo_image_surface_get_height(surface);
    panel->box = (PixelRect){.left = x, .top = y, .right = x + width, .bottom = y + height};
    if (cairo) {
        /* A border, for a white background. */
        cairo_rectangle(cairo, x - 1, y - 1, width + 2, height + 2);
        cairo_fill(cairo);
        cairo_save(cairo);
        cairo_set_source_surface(cairo, surface, x, y);
        cairo_paint(cairo);
        cairo_restore(cairo);
    }
    LabelStyle style = {.size_px = 12,
                        .max_width_px = get_cell_width(self, index),
                        .max_line_count = 3,
                        .is_bold = true};
    y += height + 4;
    y += label_draw(cairo, panel->title, style, x, y);
    style.size_px = 11;
    style.is_bold = false;
    return y + label_draw(cairo, panel->caption, style, x, y);
}

static int draw_row(const StoryboardLayout *self, cairo_t *cairo, const Row *row, int width, int y)
{
    LabelStyle style = {.size_px = 14, .max_width_px = width, .max_line_count = 3, .is_bold = true};
    y += *row->heading || !*row->details ? GAP_PX / 2 : 0;
    y += label_draw(cairo, row->heading, style, MARGIN_PX, y);
    style.size_px = 12;
    style.is_bold = false;
    y += label_draw(cairo, row->details, style, MARGIN_PX, y) + 4;
    for (unsigned panel = row->first_panel; panel < row->end_panel;) {
        int line_width = 0;
        unsigned end = find_line_end(self, row, panel, &line_width);
        int bottom = y;
        for (int x = MARGIN_PX; panel < end; x += get_cell_width(self, panel++) + GAP_PX) {
            int panel_bottom = draw_panel(self, cairo, panel, x, y);
            bottom = MAX(bottom, panel_bottom);
        }
        y = bottom + GAP_PX;
    }
    return y;
}

static int draw_storyboard(const StoryboardLayout *self, cairo_t *cairo, int width)
{
    LabelStyle style = {.size_px = 18, .max_width_px = width, .max_line_count = 2, .is_bold = true};
    int y = MARGIN_PX + label_draw(cairo, self->title, style, MARGIN_PX, MARGIN_PX);
    style.size_px = 12;
    style.is_bold = false;
    y += label_draw(cairo, self->subtitle, style, MARGIN_PX, y);
    for (unsigned i = 0; i < self->rows->len; i++)
        y = draw_row(self, cairo, &g_array_index(self->rows, Row, i), width, y);
    return y;
}

GArray *storyboard_layout_write(StoryboardLayout *layout, const char *path, GError **error)
{
    int width = measure_width(layout);
    int height = draw_storyboard(layout, NULL, width);
    if (MAX(width + 2 * MARGIN_PX, height) > IMAGE_MAX_SIZE) {
        fail_with_code(error, ERROR_LIMIT,
                       "the storyboard would be %d x %d px, and the limit is %d px; reduce "
                       "--trials or --width, or pass --session",
                       width, height, IMAGE_MAX_SIZE);
        return NULL;
    }
    g_autoptr(cairo_surface_t) surface =
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, width + 2 * MARGIN_PX, height);
    g_autoptr(cairo_t) cairo = cairo_create(surface);
    cairo_set_source_rgb(cairo, 1, 1, 1);
    cairo_paint(cairo);
    cairo_set_source_rgb(cairo, 0.1, 0.1, 0.1);
    draw_storyboard(layout, cairo, width);
    cairo_surface_flush(surface);
    g_autoptr(GBytes) png = png_encode_xrgb((const uint32_t *)cairo_image_surface_get_data(surface),
                                            width + 2 * MARGIN_PX, height, error);
    return png && file_write_bytes(path, png, error) ? g_array_ref(layout->panels) : NULL;
}
