#include "preview/label.h"

#include <pango/pangocairo.h>

int label_draw(cairo_t *cairo, const char *text, LabelStyle style, int x, int y)
{
    if (!*text)
        return 0;
    PangoContext *context = pango_font_map_create_context(pango_cairo_font_map_get_default());
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    pango_cairo_context_set_font_options(context, options);
    cairo_font_options_destroy(options);
    g_autoptr(PangoFontDescription) font = pango_font_description_from_string("DejaVu Sans, sans");
    pango_font_description_set_absolute_size(font, style.size_px * PANGO_SCALE);
    pango_font_description_set_weight(font,
                                      style.is_bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
    g_autoptr(PangoLayout) layout = pango_layout_new(context);
    g_object_unref(context);
    pango_layout_set_font_description(layout, font);
    pango_layout_set_width(layout, style.max_width_px * PANGO_SCALE);
    pango_layout_set_wrap(layout, PANGO_WRAP_WORD_CHAR);
    pango_layout_set_height(layout, -style.max_line_count);
    pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
    g_autofree char *valid_text = g_utf8_make_valid(text, -1);
    pango_layout_set_text(layout, valid_text, -1);
    if (cairo) {
        cairo_move_to(cairo, x, y);
        pango_cairo_show_layout(cairo, layout);
        cairo_new_path(cairo);
    }
    int height_px = 0;
    pango_layout_get_pixel_size(layout, NULL, &height_px);
    return height_px;
}
