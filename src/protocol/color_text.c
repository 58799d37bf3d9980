#include "protocol/color_text.h"

#include "formats/cell.h"

#include <pango/pango.h>
#include <string.h>

int color_text_find_space(const char *name)
{
    for (ColorSpace space = 0; space < COLOR_SPACE_COUNT; space++)
        if (g_ascii_strcasecmp(name, color_space_get_name(space)) == 0)
            return (int)space;
    return -1;
}

int color_space_count_coordinates(ColorSpace space)
{
    return space == COLOR_HUE ? 1 : 3;
}

static bool parse_css(const char *text, ColorValue *color)
{
    PangoColor parsed;
    /* Pango also takes nine or twelve hexadecimal digits, which CSS does not. */
    if ((*text == '#' && strlen(text) > strlen("#rrggbb")) || !pango_color_parse(&parsed, text))
        return false;
    *color = (ColorValue){
        .space = COLOR_SRGB,
        .coordinates = {{parsed.red / 257.0, parsed.green / 257.0, parsed.blue / 257.0}}};
    return true;
}

static bool parse_coordinates(const char *text, ColorValue *color)
{
    /* Beside semicolons, commas are decimal marks. */
    g_auto(GStrv) words = g_strsplit_set(text, strchr(text, ';') ? "{}[]():; " : "{}[]():, \t", -1);
    *color = (ColorValue){.space = COLOR_RGB};
    bool has_name = false;
    int count = 0;
    for (char **word = words; *word; word++) {
        int space = color_text_find_space(*word);
        if (space >= 0 && !has_name && count == 0) {
            color->space = (ColorSpace)space;
            has_name = true;
        } else if (**word) {
            if (count == 3 ||
                !cell_parse_number(*word, DECIMAL_MARK_UNKNOWN, &color->coordinates.v[count], NULL))
                return false;
            count++;
        }
    }
    if (g_ascii_strncasecmp(text, "rgb(", strlen("rgb(")) == 0)
        color->space = COLOR_SRGB;
    return count == color_space_count_coordinates(color->space);
}

bool color_text_parse(const char *text, ColorValue *color, GError **error)
{
    double luminance = 0;
    bool is_list = strchr(text, ' ') || strchr(text, ',') != strrchr(text, ',');
    if (!is_list && cell_parse_number(text, DECIMAL_MARK_UNKNOWN, &luminance, NULL)) {
        *color = (ColorValue){.coordinates = {{luminance, luminance, luminance}}};
        return true;
    }
    if (parse_css(text, color) || parse_coordinates(text, color))
        return true;
    g_autofree char *spaces = g_strjoinv(", ", (char **)COLOR_SPACE_NAMES);
    return fail(error,
                "unknown color '%s'; expected a CSS name, \"#rrggbb\", a luminance, [r, g, b], or "
                "{SPACE: [...]} with one of %s",
                text, spaces);
}
