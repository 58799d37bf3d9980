/* Lays out text from a glyph atlas, on each refresh; private to this directory. */
#pragma once

#include "image/glyph_atlas.h"
#include "scene/scene.h"

enum { GLYPH_TEXT_MAX_LENGTH = 2000 }; /* characters; the rest are not drawn */

typedef struct {
    const GlyphAtlas *atlas;
    Shape ink;      /* a SHAPE_TEXT with the atlas's slot, from which each glyph's shape is made */
    Vector2 center; /* of the lines, in pixels from the top left */
    float max_width_px; /* lines break between words, or else between characters */
    bool has_cursor;
} GlyphTextStyle;

/* Adds centered lines: a shape for each character of the `size` bytes at most, and one for the
 * cursor. Does not allocate if the scene has room. */
void glyph_text_draw(Scene *scene, const GlyphTextStyle *style, const char *text, size_t size);
