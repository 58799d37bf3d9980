#include "image/text_outline.h"

#include <math.h>
#include <pango/pangocairo.h>

/* Text is laid out at this size and then scaled, so that its shape does not depend on its size. */
static constexpr double REFERENCE_EM_PX = 512;
static constexpr double UNITS_PER_EM = REFERENCE_EM_PX * PANGO_SCALE;

struct TextOutline {
    PangoLayout *layout;
    double center_x, center_y; /* of the layout box, in pixels at the reference size */
    TextExtents ink, layout_box;
};

static PangoLayout *create_layout(const char *text, const Font *font, double max_width_em)
{
    PangoLayout *layout = font_create_layout(font, UNITS_PER_EM);
    pango_layout_set_alignment(layout, PANGO_ALIGN_CENTER);
    pango_layout_set_wrap(layout, PANGO_WRAP_WORD);
    if (isfinite(max_width_em))
        pango_layout_set_width(layout, (int)fmin(max_width_em * UNITS_PER_EM, G_MAXINT / 2.0));
    pango_layout_set_text(layout, text, -1);
    return layout;
}

/* The first character of the run that would be a box of hexadecimal digits or, as a color bitmap,
 * have no outline; 0 if there is none. */
static gunichar find_missing_character(const PangoLayoutRun *run, const char *text)
{
    const PangoGlyphString *glyphs = run->glyphs;
    for (int i = 0; i < glyphs->num_glyphs; i++) {
        PangoGlyph glyph = glyphs->glyphs[i].glyph;
        if (glyph == PANGO_GLYPH_EMPTY)
            continue;
        if (glyph & PANGO_GLYPH_UNKNOWN_FLAG)
            return glyph & ~PANGO_GLYPH_UNKNOWN_FLAG;
        if (glyphs->glyphs[i].attr.is_color)
            return g_utf8_get_char(text + run->item->offset + glyphs->log_clusters[i]);
    }
    return 0;
}

static bool check_glyphs(PangoLayout *layout, const Font *font, GError **error)
{
    g_autoptr(PangoLayoutIter) iterator = pango_layout_get_iter(layout);
    do {
        const PangoLayoutRun *run = pango_layout_iter_get_run_readonly(iterator);
        gunichar missing = run ? find_missing_character(run, pango_layout_get_text(layout)) : 0;
        if (missing) {
            char character[8] = "";
            g_unichar_to_utf8(g_unichar_isprint(missing) ? missing : '?', character);
            if (font)
                return fail(error, "the font '%s' has no outline for the character '%s' (U+%04X)",
                            font_get_name(font), character, missing);
            return fail(error,
                        "no installed font has an outline for the character '%s' (U+%04X). Install "
                        "a font that does, such as fonts-noto-core or fonts-noto-cjk",
                        character, missing);
        }
    } while (pango_layout_iter_next_run(iterator));
    return true;
}

bool text_check_glyphs(const char *text, GError **error)
{
    enum { LINE_WIDTH_EM = 1000 };
    g_autoptr(PangoLayout) layout = create_layout(text, NULL, LINE_WIDTH_EM);
    return check_glyphs(layout, NULL, error);
}

static TextExtents convert_extents(const TextOutline *self, PangoRectangle rect)
{
    double left = rect.x / UNITS_PER_EM - self->center_x / REFERENCE_EM_PX;
    double top = rect.y / UNITS_PER_EM - self->center_y / REFERENCE_EM_PX;
    return (TextExtents){.left = left,
                         .top = top,
                         .right = left + rect.width / UNITS_PER_EM,
                         .bottom = top + rect.height / UNITS_PER_EM};
}

TextOutline *text_outline_new(const char *text, const Font *font, double max_width_em,
                              GError **error)
{
    /* Beyond this, a line's width overflows Pango's integers. */
    enum { MAX_CHARACTERS = 2000 };
    if (g_utf8_strlen(text, -1) > MAX_CHARACTERS) {
        fail(error, "the text has more than %d characters", MAX_CHARACTERS);
        return NULL;
    }
    g_autoptr(PangoLayout) layout = create_layout(text, font, max_width_em);
    if (!check_glyphs(layout, font, error))
        return NULL;
    PangoRectangle ink;
    PangoRectangle box;
    pango_layout_get_extents(layout, &ink, &box);
    TextOutline *self = g_new(TextOutline, 1);
    *self = (TextOutline){.layout = g_steal_pointer(&layout),
                          .center_x = (box.x + box.width / 2.0) / PANGO_SCALE,
                          .center_y = (box.y + box.height / 2.0) / PANGO_SCALE};
    self->layout_box = convert_extents(self, box);
    if (ink.width > 0 && ink.height > 0)
        self->ink = convert_extents(self, ink);
    return self;
}

void text_outline_free(TextOutline *outline)
{
    if (!outline)
        return;
    g_object_unref(outline->layout);
    g_free(outline);
}

TextExtents text_outline_get_ink(const TextOutline *outline)
{
    return outline->ink;
}

TextExtents text_outline_get_layout_box(const TextOutline *outline)
{
    return outline->layout_box;
}

/* Taken before scaling, since FreeType rounds outlines to 1/64 of a device pixel. The surface is
 * unbounded, since Cairo drops glyphs that are far outside one. */
static cairo_path_t *copy_reference_path(const TextOutline *outline)
{
    cairo_surface_t *surface = cairo_recording_surface_create(CAIRO_CONTENT_ALPHA, NULL);
    cairo_t *cairo = cairo_create(surface);
    pango_cairo_layout_path(cairo, outline->layout);
    cairo_path_t *path = cairo_copy_path(cairo);
    cairo_destroy(cairo);
    cairo_surface_destroy(surface);
    return path;
}

Image *text_outline_rasterize(const TextOutline *outline, const TextPlacement *placement)
{
    /* Cairo's own antialiasing misplaces a curved edge by up to 1% of its pixel. */
    enum { MAX_OVERSAMPLING = 4, MAX_SURFACE_SIZE = 4096 };
    int factor =
        CLAMP(MAX_SURFACE_SIZE / MAX(placement->width, placement->height), 1, MAX_OVERSAMPLING);
    cairo_surface_t *surface = cairo_image_surface_create(
        CAIRO_FORMAT_A8, placement->width * factor, placement->height * factor);
    cairo_t *cairo = cairo_create(surface);
    cairo_path_t *path = copy_reference_path(outline);
    cairo_set_tolerance(cairo, 0.002);
    cairo_scale(cairo, factor, factor);
    cairo_translate(cairo, placement->center_x, placement->center_y);
    cairo_scale(cairo, placement->em_width_px / REFERENCE_EM_PX,
                placement->em_height_px / REFERENCE_EM_PX);
    cairo_rotate(cairo, placement->rotation);
    cairo_translate(cairo, -outline->center_x, -outline->center_y);
    cairo_append_path(cairo, path);
    cairo_path_destroy(path);
    cairo_fill(cairo);
    cairo_surface_flush(surface);

    const uint8_t *rows = cairo_image_surface_get_data(surface);
    ptrdiff_t stride = cairo_image_surface_get_stride(surface);
    Image *image = image_new(placement->width, placement->height);
    uint16_t *pixel = image->pixels;
    for (int y = 0; y < image->height; y++, rows += factor * stride) {
        for (int x = 0; x < image->width; x++) {
            int sum = 0;
            for (int i = 0; i < factor * factor; i++)
                sum += rows[i / factor * stride + (ptrdiff_t)x * factor + i % factor];
            *pixel++ = (uint16_t)(sum * (IMAGE_WHITE / UINT8_MAX) / (factor * factor));
        }
    }
    cairo_destroy(cairo);
    cairo_surface_destroy(surface);
    return image;
}
