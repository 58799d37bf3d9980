#include "image/font.h"

#include <pango/pangocairo.h>
#include <pango/pangofc-fontmap.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct Font {
    char *name;
    PangoFontMap *map;
    PangoFontDescription *description;
    GBytes *file; /* NULL for a family */
};

static GSList *loaded_fonts;

static const Font *find_loaded_font(const char *name, GBytes *file)
{
    for (const GSList *link = loaded_fonts; link; link = link->next) {
        const Font *font = link->data;
        if (g_str_equal(font->name, name) && !font->file == !file &&
            (font->file == file || g_bytes_equal(font->file, file)))
            return font;
    }
    return NULL;
}

static const Font *add_loaded_font(Font font)
{
    loaded_fonts = g_slist_prepend(loaded_fonts, g_memdup2(&font, sizeof font));
    return loaded_fonts->data;
}

bool font_is_file_name(const char *name)
{
    return g_regex_match_simple("\\.(ttf|otf|ttc|woff2?|pfb)$", name, G_REGEX_CASELESS, 0);
}

static bool has_family(PangoFontMap *map, const char *name)
{
    g_autofree PangoFontFamily **families = NULL;
    int count = 0;
    pango_font_map_list_families(map, &families, &count);
    for (int i = 0; i < count && name; i++)
        if (g_ascii_strcasecmp(pango_font_family_get_name(families[i]), name) == 0)
            return true;
    return false;
}

/* A family's name may end in the word for a style, as "Times New Roman" does, so the longest
 * installed prefix is the family. NULL if there is none. */
static PangoFontDescription *parse_description(PangoFontMap *map, const char *name)
{
    for (size_t length = strlen(name); length > 0; length--) {
        g_autofree char *family = g_strndup(name, length);
        if ((name[length] && name[length] != ' ') || !has_family(map, family))
            continue;
        g_autoptr(PangoFontDescription) description =
            pango_font_description_from_string(name + length);
        if (pango_font_description_get_set_fields(description) &
            (PANGO_FONT_MASK_FAMILY | PANGO_FONT_MASK_SIZE))
            return NULL;
        pango_font_description_set_family(description, family);
        return g_steal_pointer(&description);
    }
    return NULL;
}

const Font *font_find_family(const char *name, GError **error)
{
    const Font *loaded = find_loaded_font(name, NULL);
    if (loaded)
        return loaded;
    PangoFontMap *map = pango_cairo_font_map_get_default();
    PangoFontDescription *description =
        parse_description(map, g_ascii_strcasecmp(name, "sans-serif") == 0 ? "sans" : name);
    if (description)
        return add_loaded_font(
            (Font){.name = g_strdup(name), .map = map, .description = description});
    fail(error,
         "the font family '%s' is not installed. 'fc-list : family' lists those that are; or name "
         "a .ttf or .otf file beside the protocol",
         name);
    return NULL;
}

/* Fontconfig reads only files. Cairo caches faces by path, so the descriptor is never closed. */
static char *create_memory_file(GBytes *bytes, GError **error)
{
    size_t size = 0;
    const void *data = g_bytes_get_data(bytes, &size);
    int descriptor = memfd_create("font", MFD_CLOEXEC);
    if (descriptor >= 0 && write(descriptor, data, size) == (ssize_t)size)
        return g_strdup_printf("/proc/self/fd/%d", descriptor);
    fail_errno(error, "cannot hold a font file in memory");
    return NULL;
}

const Font *font_load_bytes(const char *name, GBytes *bytes, GError **error)
{
    const Font *loaded = find_loaded_font(name, bytes);
    if (loaded)
        return loaded;
    g_autofree char *path = create_memory_file(bytes, error);
    if (!path)
        return NULL;
    FcConfig *config = FcConfigCreate();
    FcConfigAppFontAddFile(config, (const FcChar8 *)path);
    const FcFontSet *faces = FcConfigGetFonts(config, FcSetApplication);
    if (!faces || faces->nfont == 0) {
        FcConfigDestroy(config);
        fail(error, "'%s' is not a TrueType or OpenType font", name);
        return NULL;
    }
    Font font = {.name = g_strdup(name),
                 .map = pango_cairo_font_map_new_for_font_type(CAIRO_FONT_TYPE_FT),
                 .description = pango_fc_font_description_from_pattern(faces->fonts[0], false),
                 .file = g_bytes_ref(bytes)};
    pango_fc_font_map_set_config(PANGO_FC_FONT_MAP(font.map), config);
    FcConfigDestroy(config);
    return add_loaded_font(font);
}

PangoLayout *font_create_layout(const Font *font, double em_size)
{
    PangoContext *context =
        pango_font_map_create_context(font ? font->map : pango_cairo_font_map_get_default());
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    pango_cairo_context_set_font_options(context, options);
    cairo_font_options_destroy(options);
    pango_context_set_round_glyph_positions(context, false);
    PangoLayout *layout = pango_layout_new(context);
    g_object_unref(context);

    g_autoptr(PangoFontDescription) description =
        font ? pango_font_description_copy(font->description)
             : pango_font_description_from_string("sans");
    pango_font_description_set_absolute_size(description, em_size);
    pango_layout_set_font_description(layout, description);
    g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
    pango_attr_list_insert(attributes, pango_attr_insert_hyphens_new(false));
    if (font)
        pango_attr_list_insert(attributes, pango_attr_fallback_new(false));
    pango_layout_set_attributes(layout, attributes);
    return layout;
}

const char *font_get_name(const Font *font)
{
    return font ? font->name : NULL;
}
