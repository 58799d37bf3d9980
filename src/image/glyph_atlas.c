#include "image/glyph_atlas.h"

#include "image/text_outline.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The smallest limit of a texture in OpenGL drivers that are still in use. */
enum { MAX_ATLAS_SIZE = 4096, ROW_WIDTH_EM = 32 };

static const struct {
    gunichar first, last;
} KEYBOARD_SCRIPTS[] = {
    {.first = 0xA0, .last = 0x17F},    /* Latin */
    {.first = 0x218, .last = 0x21B},   /* Romanian */
    {.first = 0x386, .last = 0x3CE},   /* Greek */
    {.first = 0x400, .last = 0x45F},   /* Cyrillic */
    {.first = 0x490, .last = 0x491},   /* Ukrainian */
    {.first = 0x5D0, .last = 0x5EA},   /* Hebrew */
    {.first = 0x621, .last = 0x64A},   /* Arabic */
    {.first = 0x2013, .last = 0x201E}, /* dashes and quotation marks */
    {.first = 0x20AC, .last = 0x20AC}, /* the euro sign */
};

static int compare_characters(const void *first, const void *second)
{
    return (int)((const Glyph *)first)->character - (int)((const Glyph *)second)->character;
}

static void add_range(GArray *glyphs, gunichar first, gunichar last)
{
    for (gunichar character = first; character <= last; character++)
        if (g_unichar_isprint(character))
            g_array_append_val(glyphs, (Glyph){.character = character});
}

/* Sorted, with repetitions. */
static GArray *list_characters(const GlyphAtlasConfig *config)
{
    GArray *glyphs = g_array_new(false, false, sizeof(Glyph));
    add_range(glyphs, ' ', '~');
    for (const char *next = config->characters; *next; next = g_utf8_next_char(next))
        add_range(glyphs, g_utf8_get_char(next), g_utf8_get_char(next));
    for (size_t i = 0; i < G_N_ELEMENTS(KEYBOARD_SCRIPTS) && config->has_keyboard_scripts; i++)
        add_range(glyphs, KEYBOARD_SCRIPTS[i].first, KEYBOARD_SCRIPTS[i].last);
    g_array_sort(glyphs, compare_characters);
    return glyphs;
}

/* Sets the glyph's metrics, and returns a new image of its ink; NULL if no font has it. */
static Image *render_glyph(const GlyphAtlasConfig *config, Glyph *glyph, float *line_height)
{
    char text[8] = "";
    g_unichar_to_utf8(glyph->character, text);
    g_autoptr(TextOutline) outline = text_outline_new(text, config->font, INFINITY, NULL);
    if (!outline)
        return NULL;
    TextExtents box = text_outline_get_layout_box(outline);
    TextExtents ink = text_outline_get_ink(outline);
    if (*line_height == 0)
        *line_height = (float)((box.bottom - box.top) * config->em_height_px);
    glyph->advance = (float)((box.right - box.left) * config->em_width_px);
    glyph->left = (int)floor((ink.left - box.left) * config->em_width_px) - 1;
    glyph->top = (int)floor(ink.top * config->em_height_px) - 1;
    TextPlacement placement = {.width = (int)ceil((ink.right - ink.left) * config->em_width_px) + 3,
                               .height =
                                   (int)ceil((ink.bottom - ink.top) * config->em_height_px) + 3,
                               .center_x = glyph->advance / 2.0 - glyph->left,
                               .center_y = -glyph->top,
                               .em_width_px = config->em_width_px,
                               .em_height_px = config->em_height_px};
    if (ink.right > ink.left) {
        glyph->width = placement.width;
        glyph->height = placement.height;
    }
    return text_outline_rasterize(outline, &placement);
}

static void copy_ink(Image *atlas, const Glyph *glyph, const Image *ink)
{
    for (int y = 0; y < glyph->height; y++)
        memcpy(atlas->pixels + (ptrdiff_t)(glyph->atlas_y + y) * atlas->width + glyph->atlas_x,
               ink->pixels + (ptrdiff_t)y * ink->width, (size_t)glyph->width * sizeof *ink->pixels);
}

GlyphAtlas *glyph_atlas_new(const GlyphAtlasConfig *config, GError **error)
{
    GlyphAtlas *atlas = g_new0(GlyphAtlas, 1);
    atlas->glyphs = g_array_new(false, false, sizeof(Glyph));
    g_autoptr(GArray) candidates = list_characters(config);
    g_autoptr(GPtrArray) inks = g_ptr_array_new_with_free_func(g_free);
    int width = (int)fmin(ROW_WIDTH_EM * config->em_width_px + 64, MAX_ATLAS_SIZE);
    int x = 0;
    int row_top = 0;
    int height = 1;
    for (unsigned i = 0; i < candidates->len && height <= MAX_ATLAS_SIZE; i++) {
        Glyph *glyph = &g_array_index(candidates, Glyph, i);
        bool is_repeated = i > 0 && glyph[-1].character == glyph->character;
        Image *ink = is_repeated ? NULL : render_glyph(config, glyph, &atlas->line_height);
        if (!ink)
            continue;
        glyph->width = MIN(glyph->width, width);
        if (x + glyph->width > width) {
            x = 0;
            row_top = height;
        }
        glyph->atlas_x = x;
        glyph->atlas_y = row_top;
        x += glyph->width;
        height = MAX(height, row_top + glyph->height);
        g_array_append_vals(atlas->glyphs, glyph, 1);
        g_ptr_array_add(inks, ink);
    }
    if (height > MAX_ATLAS_SIZE) {
        glyph_atlas_free(atlas);
        fail_with_code(error, ERROR_LIMIT, "size is %.0f px, too large for text that changes",
                       config->em_height_px);
        return NULL;
    }
    atlas->image = image_new(width, height);
    for (unsigned i = 0; i < inks->len; i++)
        copy_ink(atlas->image, &g_array_index(atlas->glyphs, Glyph, i), inks->pdata[i]);
    return atlas;
}

void glyph_atlas_free(GlyphAtlas *atlas)
{
    if (!atlas)
        return;
    g_array_unref(atlas->glyphs);
    g_free(atlas->image);
    g_free(atlas);
}

const Glyph *glyph_atlas_find(const GlyphAtlas *atlas, gunichar character)
{
    if (atlas->glyphs->len == 0)
        return NULL;
    const Glyph *glyph = bsearch(&(Glyph){.character = character}, atlas->glyphs->data,
                                 atlas->glyphs->len, sizeof(Glyph), compare_characters);
    if (!glyph && character != '?')
        glyph = bsearch(&(Glyph){.character = '?'}, atlas->glyphs->data, atlas->glyphs->len,
                        sizeof(Glyph), compare_characters);
    return glyph;
}
