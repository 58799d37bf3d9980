#include "protocol/glyph_text.h"

#include <math.h>

/* Indices into the characters. */
typedef struct {
    int first, end;
    int next; /* the first of the following line */
    float width;
} Line;

static float get_advance(const GlyphTextStyle *style, gunichar character)
{
    const Glyph *glyph = glyph_atlas_find(style->atlas, character);
    return glyph ? glyph->advance : 0;
}

static Line break_line(const GlyphTextStyle *style, const gunichar *characters, int count,
                       int first)
{
    Line line = {.first = first, .end = first};
    Line before_space = {};
    for (; line.end < count && characters[line.end] != '\n'; line.end++) {
        if (characters[line.end] == ' ') {
            before_space = line;
            before_space.next = line.end + 1;
        }
        float advance = get_advance(style, characters[line.end]);
        if (line.width + advance > style->max_width_px && line.end > first) {
            line.next = line.end;
            return before_space.next ? before_space : line;
        }
        line.width += advance;
    }
    line.next = line.end + 1;
    return line;
}

static bool is_right_to_left(gunichar character)
{
    GUnicodeScript script = g_unichar_get_script(character);
    return g_unichar_isalpha(character) &&
           (script == G_UNICODE_SCRIPT_HEBREW || script == G_UNICODE_SCRIPT_ARABIC);
}

static void reverse_characters(gunichar *characters, int count)
{
    for (int i = 0; i < count / 2; i++) {
        gunichar kept = characters[i];
        characters[i] = characters[count - 1 - i];
        characters[count - 1 - i] = kept;
    }
}

/* Puts right-to-left text in visual order. Numbers and Latin words within it keep theirs. */
static void reorder_run(gunichar *characters, int count)
{
    reverse_characters(characters, count);
    for (int first = 0, end = 0; first < count; first = end + 1) {
        bool keeps_order = true;
        for (end = first; end < count && characters[end] != ' '; end++)
            keeps_order &= !is_right_to_left(characters[end]);
        if (keeps_order)
            reverse_characters(characters + first, end - first);
    }
}

static bool starts_right_to_left(const gunichar *characters, int count)
{
    for (int i = 0; i < count; i++)
        if (g_unichar_isalpha(characters[i]))
            return is_right_to_left(characters[i]);
    return false;
}

/* Returns whether the whole line runs from right to left. */
static bool reorder_line(gunichar *characters, int count)
{
    if (starts_right_to_left(characters, count)) {
        reorder_run(characters, count);
        return true;
    }
    for (int first = 0; first < count; first++) {
        if (!is_right_to_left(characters[first]))
            continue;
        int last = first;
        while (starts_right_to_left(characters + last + 1, count - last - 1))
            last++;
        reorder_run(characters + first, last + 1 - first);
        first = last;
    }
    return false;
}

static void draw_line(Scene *scene, const GlyphTextStyle *style, const gunichar *characters,
                      Line line, float y)
{
    float pen_x = style->center.x - line.width / 2;
    for (int i = line.first; i < line.end; i++) {
        const Glyph *glyph = glyph_atlas_find(style->atlas, characters[i]);
        if (glyph && glyph->width > 0) {
            Shape shape = style->ink;
            shape.box = rect_from_pixels((int)lroundf(pen_x) + glyph->left,
                                         (int)lroundf(y) + glyph->top, glyph->width, glyph->height);
            shape.is_atlas_region = true;
            shape.atlas_origin = (Vector2){.x = (float)glyph->atlas_x, .y = (float)glyph->atlas_y};
            scene_add_shape(scene, shape);
        }
        pen_x += glyph ? glyph->advance : 0;
    }
}

static void draw_cursor(Scene *scene, const GlyphTextStyle *style, float x, float y)
{
    int height = (int)lroundf(style->atlas->line_height);
    int width = MAX(height / 14, 1);
    Shape cursor = style->ink;
    cursor.kind = SHAPE_BOX;
    cursor.box =
        rect_from_pixels((int)lroundf(x) - width / 2, (int)lroundf(y) - height / 2, width, height);
    scene_add_shape(scene, cursor);
}

void glyph_text_draw(Scene *scene, const GlyphTextStyle *style, const char *text, size_t size)
{
    gunichar characters[GLYPH_TEXT_MAX_LENGTH];
    int count = 0;
    for (const char *next = text; next < text + size && count < GLYPH_TEXT_MAX_LENGTH;
         next = g_utf8_next_char(next))
        characters[count++] = g_utf8_get_char(next);
    int line_count = 0;
    for (int first = 0; first <= count; first = break_line(style, characters, count, first).next)
        line_count++;
    bool is_reversed = false;
    float line_height = style->atlas->line_height;
    float y = style->center.y - line_height * (float)(line_count + 1) / 2;
    Line line = {};
    for (int i = 0; i < line_count; i++) {
        line = break_line(style, characters, count, line.next);
        y += line_height;
        is_reversed = reorder_line(characters + line.first, line.end - line.first);
        draw_line(scene, style, characters, line, y);
    }
    float offset = line.width / 2 + (count > 0 ? line_height / 10 : 0);
    if (style->has_cursor)
        draw_cursor(scene, style, style->center.x + (is_reversed ? -offset : offset), y);
}
